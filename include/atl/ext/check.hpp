#pragma once

/// @file
/// Checks that your own policies keep the promises that a concept cannot express.

#include <atl/campaign.hpp>

#include <algorithm>
#include <cmath>
#include <exception>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace atl {

/// The rules that a strategy broke, one sentence each. Empty if it broke none.
using policy_faults = std::vector<std::string>;

namespace detail {

inline space checking_space() {
  return product_space{factor::one_hot("base", {"a", "b", "c", "d"}),
                       factor::numeric("temperature", {20, 40, 60, 80, 100}),
                       factor::fingerprints("ligand", {}, 8, {0x03, 0x06, 0x0d, 0x38, 0x71, 0xe0})};
}

// A simulated outcome from 0 to 100, in which each level has an effect of its own.
inline double checking_outcome(reaction_view row) {
  double sum = 0;
  for (std::size_t f = 0; f < row.size(); ++f) sum += random_engine(derive_seed(f, row[f])).uniform();
  return 100 * sum / static_cast<double>(row.size());
}

// Results in three batches: of this screen, or the first two of an earlier one.
template <class Outcome>
observations checking_results(reaction_span rows, Outcome outcome, bool with_source = false) {
  observations data;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto batch = static_cast<batch_number>(1 + 3 * row / rows.size());
    const bool earlier = with_source && batch < 3;
    data.add(rows[row], {outcome(rows[row]), 1, earlier ? 0 : batch, earlier ? 1U : 0U});
  }
  return data.canonical();
}

template <class Strategy>
class policy_checker {
 public:
  policy_checker(const Strategy& plan, const space& where)
      : plan_(plan), where_(where), rows_(pool(where).sample(48, 1)), probes_(pool(where).sample(100, 2)) {
    require(rows_.size() == 48, "check_strategy needs a space of at least 48 candidates");
  }

  policy_faults run() && {
    attempt("the acquisition", [&] { check_acquisition(plan_.policies()[family::acquisition]); });
    const reaction first(rows_[0].begin(), rows_[0].end());
    const auto yes_or_no = [](reaction_view row) { return checking_outcome(row) > 50 ? 1.0 : 0.0; };
    const std::vector<std::pair<std::string, observations>> cases{
        {"one result", checking_results(rows_.view().slice(0, 1), simulated)},
        {"replicates of one reaction", checking_results(reaction_list{first, first, first}, simulated)},
        {"equal outcomes", checking_results(rows_, [](reaction_view) { return 0.0; })},
        {"0/1 outcomes", checking_results(rows_, yes_or_no)},
        {"negative outcomes", checking_results(rows_, [](reaction_view row) { return -simulated(row); })},
        {"an earlier screen", checking_results(rows_, simulated, true)},
        {"only an earlier screen", source_rows(checking_results(rows_, simulated, true))}};
    for (const auto& each : cases) attempt("the model of " + each.first, [&] { check_model(each.second); });
    attempt("the first batch", [&] { check_batches(nullptr); });
    attempt("the model", [&] {
      const model_type fitted = check_model(checking_results(rows_, simulated));
      check_learning(fitted);
      attempt("the batch", [&] { check_batches(&fitted); });
    });
    return std::move(faults_);
  }

 private:
  using model_type = typename Strategy::model_type;
  using cache_type = typename Strategy::cache_type;

  // The simulated outcome; a classifier gets it as three classes.
  static double simulated(reaction_view row) {
    return class_model<model_type> ? std::floor(checking_outcome(row) / 34) : checking_outcome(row);
  }

  void expect(bool holds, const std::string& otherwise) {
    const std::string fault = subject_ + " " + otherwise;
    if (!holds && std::ranges::find(faults_, fault) == faults_.end()) faults_.push_back(fault);
  }

  void attempt(const std::string& subject, const std::function<void()>& checks) {
    subject_ = subject;
    try {
      checks();
    } catch (const std::exception& problem) {
      expect(false, std::string("threw: ") + problem.what());
    }
  }

  template <class_acquisition A>
  void check_acquisition(const A& scorer) {
    for (const std::vector<double>& chances : {std::vector{1.0, 0.0}, {0.5, 0.5}, {0.0, 0.25, 0.75}}) {
      const double score = scorer(std::span(chances));
      expect(score >= 0, "gives NaN or a score below 0");
      expect(!(score >= 0) || scorer(std::span(chances)) == score,
             "gives different scores for the same arguments");
    }
  }

  template <acquisition A>
  void check_acquisition(const A& scorer) {
    const acquisition_traits claims = traits_of(scorer);
    for (const acquisition_context context : {acquisition_context{}, acquisition_context{1}}) {
      for (const double mean : {-50.0, 0.0, 0.5, 1.0, 80.0}) {
        for (const double sd : {0.0, 0.1, 20.0}) {
          const double score = acquire(scorer, mean, sd, context, rows_[0]);
          expect(!std::isnan(score), sd == 0 ? "gives NaN when the sd is 0" : "gives NaN");
          if (std::isnan(score)) continue;
          const auto gives = [&](double m, double s, reaction_view row) {
            return acquire(scorer, m, s, context, row);
          };
          expect(gives(mean, sd, rows_[0]) == score, "gives different scores for the same arguments");
          expect(claims.needs_sd || gives(mean, 0, rows_[0]) == score,
                 "uses the sd, but its traits say that it does not");
          if (!claims.monotone) continue;
          expect(gives(mean + 1, sd, rows_[0]) >= score && gives(mean, sd + 1, rows_[0]) >= score,
                 "falls as the mean or sd rises, but its traits say that it is monotone");
          expect(std::ranges::all_of(rows_, [&](reaction_view row) { return gives(mean, sd, row) == score; }),
                 "depends on the reaction, but its traits say that it is monotone");
        }
      }
    }
  }

  [[nodiscard]] std::vector<prediction> probe(const model_type& fitted) const {
    return predict(fitted, where_, probes_);
  }

  model_type check_model(const observations& data) {
    cache_type none;
    model_type fitted = plan_.fit(where_, data, {3, {.threads = 1}}, none);
    const auto expected = probe(fitted);
    const bool sound = std::ranges::all_of(expected, [](const prediction& each) {
      return std::isfinite(each.mean + each.sd + each.uncertainty) && each.sd >= 0 && each.uncertainty >= 0;
    });
    expect(sound, "predicts NaN, infinity or a negative sd");
    if (!sound) return fitted;

    cache_type cache;
    const observations earlier = data.where([](const result& each) { return each.batch < 3; });
    const observations changed =
        earlier.transformed([](result& each) { each.weight = each.batch == 2 ? 2 : 1; });
    (void)plan_.fit(where_, changed, {3}, cache);
    expect(probe(plan_.fit(where_, data, {3, {.threads = 2}}, cache)) == expected,
           "depends on more than the results and the seed: on threads, earlier fits or hidden state");

    // Kernels that are chosen by the size of the job may round differently.
    const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-3 * (1 + std::abs(a)); };
    for (std::size_t row = 0; row < probes_.size(); row += 20) {
      const prediction alone = predict(fitted, where_, probes_.view().slice(row, 1))[0];
      expect(close(alone.mean, expected[row].mean) && close(alone.sd, expected[row].sd),
             "predicts differently for a reaction alone than in a block");
    }
    return fitted;
  }

  void check_learning(const model_type& fitted) {
    const auto predictions = predict(fitted, where_, rows_);
    double agreement = 0;
    for (std::size_t a = 0; a < rows_.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b)
        agreement += (predictions[a].mean - predictions[b].mean) *
                     (checking_outcome(rows_[a]) - checking_outcome(rows_[b]));
    }
    expect(agreement > 0, "does not predict higher means for the reactions that gave higher outcomes");
    [[maybe_unused]] const bool has_doubt =
        std::ranges::any_of(probe(fitted), [](const prediction& each) { return each.sd > 0; });
    if constexpr (acquisition<typename Strategy::acquisition_type>) {
      expect(has_doubt || !traits_of(plan_.policies()[family::acquisition]).needs_sd,
             "has an sd of 0 everywhere, though the acquisition asks for it");
    }
  }

  void check_batches(const model_type* fitted) {
    const listed_space few(where_.factors(), probes_.view().slice(0, 5));
    const reaction_span pending = rows_.view().slice(0, 3);
    for (const pool& candidates : {pool(where_, pending), pool(few)}) {
      for (const std::size_t count : {std::size_t{1}, std::size_t{8}}) {
        batch_request request{candidates, count, pending, {}, {50}, 4, {}, {.threads = 1}};
        const reaction_list picks = plan_.select(fitted, request).reactions;
        where_.check(picks);
        expect(picks.size() == candidates.count_up_to(count), "has the wrong number of wells");
        for (std::size_t well = 0; well < picks.size(); ++well) {
          expect(candidates.without(picks.view().slice(0, well)).admits(picks[well]),
                 "has a well twice, or one that is not a candidate");
        }
        request.run.threads = 2;
        expect(plan_.select(fitted, request).reactions == picks,
               "depends on more than the request: on threads or hidden state");
      }
    }
  }

  const Strategy& plan_;
  const space& where_;
  reaction_list rows_, probes_;
  std::string subject_;
  policy_faults faults_;
};

}  // namespace detail

/// Tries each policy of a strategy on simulated results, awkward ones included, and lists the rules broken.
///
/// Scores and predictions must be numbers and repeatable at any thread count, an acquisition's traits true,
/// the model able to learn a simple trend, and a batch made of the right number of distinct candidates. Give
/// `where`, with at least 48 candidates, if a policy is tied to your own factors.
template <class... Policies>
[[nodiscard]] policy_faults check_strategy(const strategy<Policies...>& plan,
                                           const space& where = detail::checking_space()) {
  return detail::policy_checker(plan, where).run();
}

}  // namespace atl
