#pragma once

#include <atl/learner/concepts.hpp>
#include <atl/model/predict.hpp>
#include <atl/random.hpp>

#include <boost/hana/for_each.hpp>
#include <boost/hana/transform.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace atl {

/// The models of a `committee`. With the members' shares as weights, `mean` and `uncertainty` are the
/// means of theirs. `sd` is their geometric mean, so it is high only where all of them have doubts.
/// In that, no member counts as under 1/16 of the lead, since trees that all agree claim an sd of 0.
template <model Lead, model... Others>
class committee_model {
 public:
  /// The other members are absent while the lead knows only earlier screens.
  committee_model(double lead_share, Lead lead, std::optional<boost::hana::tuple<Others...>> others)
      : lead_share_(lead_share), lead_(std::move(lead)), others_(std::move(others)) {}

  [[nodiscard]] const Lead& lead() const { return lead_; }      ///< The first member.
  [[nodiscard]] const auto& others() const { return others_; }  ///< The other members, if fitted.

  /// About the nanoseconds per reaction.
  [[nodiscard]] double cost(bool with_sd) const {
    double total = cost_of(lead_, with_sd);
    if (others_)
      boost::hana::for_each(*others_, [&](const auto& member) { total += 5 * cost_of(member, with_sd); });
    return total;
  }

  /// A predictor over the members' predictors.
  [[nodiscard]] auto prepare(const scan_plan& plan) const {
    const auto prepare_others = [&] {
      return boost::hana::transform(*others_, [&](const auto& member) { return atl::prepare(member, plan); });
    };
    auto others = others_ ? std::optional(prepare_others()) : std::nullopt;
    return [lead_share = lead_share_, lead = atl::prepare(lead_, plan), others = std::move(others)](
               reaction_span rows, estimates out) {
      lead(rows, out);
      if (!others) return;
      const double share = (1 - lead_share) / std::max<double>(sizeof...(Others), 1);
      estimate_buffer buffer;
      const estimates one = buffer.resize_like(rows.size(), out);
      const std::vector<double> lead_sd(out.sd.begin(), out.sd.end());
      for (double& value : out.mean) value *= lead_share;
      for (double& value : out.sd) value = std::pow(value, lead_share);
      for (double& value : out.uncertainty) value *= lead_share;
      boost::hana::for_each(*others, [&](const auto& predictor) {
        predictor(rows, one);
        for (std::size_t row = 0; row < rows.size(); ++row) out.mean[row] += share * one.mean[row];
        for (std::size_t row = 0; row < out.sd.size(); ++row)
          out.sd[row] *= std::pow(std::max(one.sd[row], lead_sd[row] / 16), share);
        for (std::size_t row = 0; row < out.uncertainty.size(); ++row)
          out.uncertainty[row] += share * one.uncertainty[row];
      });
    };
  }

  /// The lead's covariance.
  [[nodiscard]] auto covariance(const space& where, reaction_span rows, const execution& run) const
    requires covariance_model<Lead>
  {
    return lead_.covariance(where, rows, run);
  }

  /// The lead's view of the earlier screens.
  [[nodiscard]] std::vector<source_effect> source_effects() const
    requires requires(const Lead& lead) { lead.source_effects(); }
  {
    return lead_.source_effects();
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const { return std::tie(lead_share_, lead_, others_); }

 private:
  double lead_share_;
  Lead lead_;
  std::optional<boost::hana::tuple<Others...>> others_;
};

/// Learners of different types that vote. The first leads: covariance and transfer come
/// from it alone.
template <learner Lead, learner... Others>
class committee {
 public:
  using model_type = committee_model<model_of<Lead>, model_of<Others>...>;  ///< What `fit` returns.
  static constexpr bool gives_sd = true;                                    ///< For `posterior`.

  /// Members with equal shares of the vote. Each should give an sd.
  explicit committee(Lead lead, Others... others)
      : committee(1.0 / (1 + sizeof...(Others)), std::move(lead), std::move(others)...) {}

  /// The lead gets `lead_share` of the vote, above 0 and up to 1, and the others split the rest.
  committee(double lead_share, Lead lead, Others... others)
      : lead_share_(sizeof...(Others) > 0 ? lead_share : 1),
        lead_(std::move(lead)),
        others_(std::move(others)...) {
    detail::require(lead_share > 0 && lead_share <= 1, "committee: lead_share must be above 0 and at most 1");
  }

  [[nodiscard]] const Lead& lead() const { return lead_; }      ///< The first member.
  [[nodiscard]] const auto& others() const { return others_; }  ///< The other members.

  /// The committee with its lead guided by the leads of `sources`.
  [[nodiscard]] committee guided_by(const std::vector<model_type>& sources, source_effect prior) const
    requires guidable_learner<Lead>
  {
    std::vector<model_of<Lead>> leads;
    leads.reserve(sources.size());
    for (const auto& source : sources) leads.push_back(source.lead());
    committee guided = *this;
    guided.lead_ = lead_.guided_by(leads, prior);
    return guided;
  }

  /// Fits each member in turn.
  [[nodiscard]] model_type fit(const space& where, const observations& data,
                               const fit_context& context) const {
    auto lead = lead_.fit(where, data, context);
    if (data.empty()) return {lead_share_, std::move(lead), std::nullopt};
    // Arguments are evaluated in no fixed order, so all get one seed; learners of different types draw
    // differently anyway.
    const fit_context own{derive_seed(context.seed, 1), context.run};
    return {lead_share_, std::move(lead), boost::hana::transform(others_, [&](const auto& member) {
              return member.fit(where, data, own);
            })};
  }

  /// The constructor's arguments, for `save`.
  [[nodiscard]] auto parts() const {
    return boost::hana::unpack(
        others_, [&](const auto&... others) { return std::tie(lead_share_, lead_, others...); });
  }

 private:
  double lead_share_;
  Lead lead_;
  boost::hana::tuple<Others...> others_;
};

}  // namespace atl
