#pragma once

#include <atl/batch/top_k.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <vector>

namespace atl {

/// Picks one well at a time from a shortlist. After each pick, and for each pending well, every candidate's
/// sd shrinks by what that result will reveal, so a plate does not ask one question many times.
struct conditional {
  /// The shortlist has this many of the best candidates, times the request's `share`, or 16 per well if that
  /// is more.
  std::size_t shortlist = 1024;

  /// Throws if `shortlist` is 0.
  void validate() const { detail::require(shortlist >= 1, "conditional: shortlist must be at least 1"); }

  /// Picks `request.count` wells. Time grows with the shortlist times the square of the wells, pending ones
  /// included.
  template <covariance_model M, acquisition A>
  [[nodiscard]] selection select(const M& fitted, const A& scorer, const batch_request& request) const {
    if (!traits_of(scorer).needs_sd) return top_k().select(fitted, scorer, request);
    batch_request wider = request;
    const auto own = static_cast<std::size_t>(request.share * static_cast<double>(shortlist));
    wider.count = std::max({own, request.count, std::min<std::size_t>(16 * request.count, 16'384)});
    const selection listed = top_k().select(fitted, scorer, wider);
    const std::size_t size = listed.reactions.size();
    const std::size_t count = std::min(request.count, size);
    if (count == size || (count == 1 && request.pending.empty()))
      return {reaction_list(listed.reactions.view().slice(0, count)), listed.proven};

    const space& where = request.candidates.space();
    const auto predictions = predict(fitted, where, listed.reactions, request.run);
    reaction_list rows = listed.reactions;
    rows.append(request.pending);
    shrinkage remaining(fitted.covariance(where, rows, request.run), rows.size(),
                        request.pending.size() + count);
    for (std::size_t row = size; row < rows.size(); ++row) remaining.observe(row);

    std::vector<std::size_t> picks;
    std::vector<bool> picked(size);
    while (picks.size() < count) {
      // The shortlist is in seeded order among ties, so the first of equals wins.
      std::size_t best = size;
      double best_score = 0;
      for (std::size_t row = 0; row < size; ++row) {
        if (picked[row]) continue;
        const double score = acquire(scorer, predictions[row].mean,
                                     predictions[row].sd * remaining.ratio(row), request.context, rows[row]);
        if (best == size || score > best_score) std::tie(best, best_score) = std::pair(row, score);
      }
      picked[best] = true;
      picks.push_back(best);
      remaining.observe(best);
      request.run.report("wells", picks.size(), count);
    }
    return {rows.select(picks), listed.proven};
  }

  /// Fails to compile, saying why, if the policy does not go with the model `M`.
  template <class M>
  static constexpr bool explain_model() {
    static_assert(covariance_model<M>,
                  "atl: conditional batches need a model with a covariance (gaussian_process or committee)");
    return covariance_model<M>;
  }

 private:
  // A partial Cholesky factor of the covariance, one column per well that will be run.
  template <class Covariance, class Real = float>
  class shrinkage {
   public:
    shrinkage(Covariance covariance, std::size_t rows, std::size_t wells)
        : covariance_(std::move(covariance)), before_(rows), factor_(rows, std::min(wells, most_wells)) {
      for (Eigen::Index row = 0; row < before_.size(); ++row)
        before_[row] = static_cast<Real>(covariance_.variance(static_cast<std::size_t>(row)));
      after_ = before_;
    }

    // The sd that is left, as a share of the sd at the start.
    [[nodiscard]] double ratio(std::size_t row) const {
      const auto i = static_cast<Eigen::Index>(row);
      return before_[i] > 0 ? std::sqrt(after_[i] / before_[i]) : 1;
    }

    void observe(std::size_t row) {
      const auto i = static_cast<Eigen::Index>(row);
      const double spread = after_[i] + covariance_.noise(row);
      if (!(spread > 1e-6 * before_[i]) || used_ == factor_.cols()) return;
      auto column = factor_.col(used_);
      covariance_.column(row, {column.data(), static_cast<std::size_t>(column.size())});
      const vector weights = factor_.row(i).head(used_).transpose();
      column.noalias() -= factor_.leftCols(used_) * weights;
      column *= static_cast<Real>(1 / std::sqrt(spread));
      after_ = (after_ - column.cwiseAbs2()).cwiseMax(0);
      ++used_;
    }

   private:
    using vector = Eigen::Matrix<Real, Eigen::Dynamic, 1>;
    static constexpr std::size_t most_wells = 3072;  // two of the largest plates; later wells shrink nothing

    Covariance covariance_;
    vector before_, after_;
    Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic> factor_;
    Eigen::Index used_ = 0;
  };
};

}  // namespace atl
