#pragma once

#include <atl/ledger.hpp>
#include <atl/model/predict.hpp>
#include <atl/outcome/learnt.hpp>
#include <atl/outcome/proposal.hpp>
#include <atl/plate/planner.hpp>
#include <atl/review.hpp>
#include <atl/strategy.hpp>

#include <array>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace atl {

/// The settings of a `campaign`.
struct campaign_options {
  std::uint64_t seed = 0;  ///< With the results, it decides every model and pick.
  bool minimize = false;   ///< Short for `outcome.minimize`.
  /// Whether a plate of 24 or more wells tries each offered level that no earlier well of this screen has. If
  /// a factor has more such levels than the plate has wells, as a compound library does, only those from
  /// `add_level` are owed a well.
  bool try_new_levels = true;
  search_options search{};  ///< The work budget for huge spaces.
  atl::outcome outcome{};   ///< What is measured, as far as it is known.
  /// Whether results that look like accidents are set aside; see `campaign::review`. A simulator has none.
  bool review = true;
};

/// The settings of one `campaign::ask`.
struct ask_options {
  plate_limits limits{};  ///< What the plate can hold.
  /// Wells that are on the plate anyway, such as controls. They count towards the limits and become pending
  /// with the plate, but are not part of the count or of the returned wells.
  reaction_list fixed{};
  std::optional<batch_number> number{};  ///< The plate's number; by default one more than the highest so far.
  execution run{};                       ///< Threads, progress and cancellation.
};

/// An active-learning loop that the caller drives: `ask` for reactions, run them, `tell` the outcomes.
///
/// The model follows from the results and the seed, whatever the order in which they were told, and is fitted
/// when it is next needed. A call that throws changes nothing. Const members may be called from several
/// threads at once.
template <strategy_like Strategy>
class campaign {
 public:
  using model_type = typename Strategy::model_type;  ///< The fitted model.

  /// A campaign with no results.
  campaign(const atl::space& where, Strategy plan, const campaign_options& options = {})
      : campaign(opening(where), std::move(plan), options) {}

  /// A campaign that carries on from `records`.
  campaign(ledger records, Strategy plan, const campaign_options& options)
      : records_(std::move(records)), strategy_(std::move(plan)), options_(options) {
    records_.check();
    detail::require(options.search.scan_budget >= 0 && options.search.proof_budget >= 0,
                    "scan_budget and proof_budget must be at least 0");
    options_.minimize = options_.outcome.minimize = options.minimize || options.outcome.minimize;
    options_.outcome.validate();
    settle_classes();
    check_outcomes(results());
    earlier_ = plain_learnt(source_rows(records_.results));
  }

  [[nodiscard]] const atl::space& space() const { return records_.space; }  ///< The current space.
  [[nodiscard]] const ledger& records() const { return records_; }          ///< All that was told.
  /// Wells with no result yet.
  [[nodiscard]] const reaction_list& pending() const { return records_.pending; }
  /// This screen's results.
  [[nodiscard]] observations results() const { return target_rows(records_.results); }
  [[nodiscard]] const Strategy& strategy() const { return strategy_; }        ///< The strategy.
  [[nodiscard]] const campaign_options& options() const { return options_; }  ///< The settings.
  /// The candidates that are neither run nor pending. The pool lasts until the campaign changes.
  [[nodiscard]] pool remaining() const& { return pool(space(), records_.history()); }
  /// The pool of a temporary campaign keeps its own copy of the space.
  [[nodiscard]] pool remaining() const&& { return pool(atl::space(space()), records_.history()); }
  /// The declared outcome, completed by `propose` from the results so far.
  [[nodiscard]] atl::outcome outcome() const {
    const std::scoped_lock lock(state_->lock);
    return locked_outcome();
  }

  /// A hash of the records and the seed, whatever the order in which they were told. Of a streamed factor,
  /// only the size counts.
  [[nodiscard]] std::uint64_t digest() const { return derive_seed(records_.digest(), options_.seed); }

  /// A copy that draws from another seed.
  [[nodiscard]] campaign with_seed(std::uint64_t seed) const {
    campaign copy = *this;
    copy.options_.seed = seed;
    copy.state_ = std::make_shared<fit_state>();
    return copy;
  }

  /// Adds the results of an earlier screen over the same factors. Its levels need not be offered.
  void transfer_from(const observations& earlier) {
    detail::require(!earlier.empty(), "the earlier screen has no results");
    space().check(earlier.reactions());
    const observations numbered = earlier.transformed([&](result& each) {
      each.batch = 0;
      each.source = records_.sources + 1;
    });
    record(numbered);
    earlier_.append(plain_learnt(numbered));
    ++records_.sources;
  }

  /// The plate that `ask` would give, without making it pending.
  [[nodiscard]] plate preview(std::size_t count, const ask_options& how = {}) const {
    detail::require(count >= 1, "a batch needs at least 1 well");
    space().check(how.fixed);
    if (how.run.team) how.run.team->agree_on([this] { return digest(); });
    const batch_number number = how.number.value_or(records_.last_batch + 1);
    reaction_list history = records_.history();
    const bool owes_wells = options_.try_new_levels && (!history.empty() || records_.sources > 0) &&
                            count + how.fixed.size() >= 24;
    history.append(how.fixed);
    const pool candidates(space(), history);
    count = candidates.count_up_to(count);
    const detail::plate_order order{
        count,
        how.limits,
        how.fixed,
        history,
        owes_wells ? records_.untried(history, count) : std::vector<std::vector<level>>(space().width()),
        derive_seed(~options_.seed, number)};
    const model_type* fitted = strategy_.needs_model() ? model(how.run) : nullptr;
    const observations& trusted = review(how.run).trusted;
    const atl::outcome measured = outcome();
    const auto pick = [&](const pool& options, std::size_t wells, reaction_span chosen, double share) {
      reaction_list pending = records_.pending.sorted();
      pending.append(how.fixed);
      pending.append(chosen);
      const observations best = leaders(trusted, measured, options, how.limits.per);
      const acquisition_context context{best.empty() ? std::nullopt : std::optional(best[0].outcome)};
      const search_options search{share * options_.search.scan_budget, share * options_.search.proof_budget};
      return strategy_.select(fitted, {options, wells, pending, best.reactions(), context,
                                       derive_seed(order.seed, chosen.size()), search, how.run, share});
    };
    selection picked = detail::plate_planner(order, pick).plan(candidates);
    space().check(picked.reactions);
    return {number, std::move(picked.reactions), picked.proven};
  }

  /// The next `count` reactions to run, or all that are left if that is fewer. They become pending.
  plate ask(std::size_t count, const ask_options& how = {}) {
    plate next = preview(count, how);
    records_.reserve(how.fixed, next.number);
    records_.reserve(next, next.number);
    return next;
  }

  /// Makes reactions of the caller's own choice pending, as a new plate or as part of plate `number`.
  plate reserve(reaction_span rows, std::optional<batch_number> number = {}) {
    space().check(rows);
    plate own{number.value_or(records_.last_batch + 1), reaction_list(rows)};
    records_.reserve(own, own.number);
    return own;
  }

  /// Records one outcome per well of a plate or of a `plate::part`, at any time. Telling a well again adds a
  /// replicate.
  template <class Outcomes = std::initializer_list<double>>
  void tell(const plate& wells, const Outcomes& outcomes) {
    tell(observations(wells, std::vector<double>(std::begin(outcomes), std::end(outcomes))), wells.number);
  }

  /// Records one outcome per reaction. Each joins the earliest plate on which it is pending, or else the
  /// `unplanned` batch.
  template <class Outcomes = std::initializer_list<double>>
  void tell(const reaction_list& rows, const Outcomes& outcomes) {
    tell(observations(rows, std::vector<double>(std::begin(outcomes), std::end(outcomes))));
  }

  /// Records outcomes and weights in batch `number` or, without one, as the other `tell` does.
  void tell(const observations& found, std::optional<batch_number> number = {}) {
    space().check(found.reactions());
    check_outcomes(found);
    const auto batches = records_.settle(found.reactions(), number);
    auto batch = batches.begin();
    record(found.transformed([&](result& each) {
      each.batch = (batch++)->value_or(number.value_or(unplanned));
      each.source = 0;
    }));
    if (number && *number != unplanned) records_.last_batch = std::max(records_.last_batch, *number);
  }

  /// Replaces the outcome `told` of a reaction, as if `corrected` had been told in its place: in batch
  /// `number`, or else in the earliest that has it.
  void correct(reaction_view row, double told, double corrected, std::optional<batch_number> number = {}) {
    const observations& all = records_.results;
    const result* wrong = nullptr;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const result& each = all[i];
      if (each.source != 0 || each.outcome != told || each.batch != number.value_or(each.batch) ||
          !same_reaction(all.reactions()[i], row))
        continue;
      if (!wrong || std::pair(each.batch, each.weight) < std::pair(wrong->batch, wrong->weight))
        wrong = &each;
    }
    if (!wrong) throw input_error("there is no such result to correct for " + space().describe(row));
    if (const auto objection = options_.outcome.objection(corrected)) throw input_error(*objection);
    const result* next = all.results().data();
    records_.results = all.transformed([&](result& each) {
      if (next++ == wrong) each.outcome = corrected;
    });
    outdate();
  }

  /// Gives up on pending wells. They teach nothing and may be offered again.
  void lose(const plate& wells) { lose(wells.reactions, wells.number); }

  /// Gives up on pending reactions: those of batch `number`, or else the earliest.
  void lose(const reaction_list& rows, std::optional<batch_number> number = {}) {
    space().check(rows);
    ledger changed{records_.space, {}, records_.pending, records_.pending_batches};
    const auto batches = changed.settle(rows, number);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (!batches[row])
        throw input_error("the lost reaction " + space().describe(rows[row]) + " is not pending");
    }
    records_.pending = std::move(changed.pending);
    records_.pending_batches = std::move(changed.pending_batches);
  }

  /// As `space::add_level`. Results and pending wells keep their meaning.
  template <class... Features>
  level add_level(const std::string& factor_name, const std::string& level_name,
                  const Features&... features) {
    auto unfitted = std::make_shared<fit_state>();  // models may scale features by all known levels
    const level added = records_.space.add_level(factor_name, level_name, features...);
    state_ = std::move(unfitted);
    return added;
  }

  /// As `space::retire`.
  void retire(const std::string& factor_name, level index) {
    records_.space.retire(factor_name, index);
    outdate();
  }
  /// As `space::offer`.
  void offer(const std::string& factor_name, level index) {
    records_.space.offer(factor_name, index);
    outdate();
  }
  /// As `space::exclude`.
  void exclude(exclusion rule) {
    records_.space.exclude(std::move(rule));
    outdate();
  }
  /// As `space::add_candidates`.
  void add_candidates(reaction_span rows) {
    records_.space.add_candidates(rows);
    outdate();
  }

  /// The model, which lasts until the campaign changes; null while there are no results. It predicts on the
  /// learnt scale of `outcome()`.
  [[nodiscard]] const model_type* model(const execution& run = {}) const {
    if (records_.results.empty()) return nullptr;
    const std::scoped_lock lock(state_->lock);
    if (!state_->fitted) {
      run.check();
      state_->fitted.emplace(fit(locked_review(run).evidence(), run));
    }
    return &*state_->fitted;
  }

  /// This screen's results, less the single wells and whole plates that look like accidents. Models, picks
  /// and advice use only the rest. Every result is judged anew whenever the campaign changes, which ends the
  /// review.
  [[nodiscard]] const atl::review& review(const execution& run = {}) const {
    const std::scoped_lock lock(state_->lock);
    return locked_review(run);
  }

  /// Takes the results of plate `number` as told, however unlikely they look; or only those of `row` on it.
  void accept(batch_number number, std::optional<reaction_view> row = {}) {
    std::size_t next = 0, accepted = 0;
    observations changed = records_.results.transformed([&](result& each) {
      const reaction_view levels = records_.results.reactions()[next++];
      if (each.source != 0 || each.batch != number || !same_reaction(levels, row.value_or(levels))) return;
      each.accepted = true;
      ++accepted;
    });
    detail::require(accepted > 0, "there is no such result to accept");
    outdate();
    records_.results = std::move(changed);
  }

  /// Installs a saved model of the current results, in place of fitting it again.
  void restore(model_type fitted) {
    outdate();
    state_->fitted.emplace(std::move(fitted));
  }

  /// Predictions on the outcome's own scale, for any reactions over the space's factors. Empty while there
  /// are no results.
  [[nodiscard]] std::vector<prediction> predict(reaction_span rows, const execution& run = {}) const {
    space().check(rows);
    const model_type* fitted = model(run);
    if (fitted == nullptr) return {};
    auto predictions = atl::predict(*fitted, space(), rows, run);
    const atl::outcome measured = outcome();
    for (auto& each : predictions) each = measured.told(each);
    return predictions;
  }

  /// The `count` candidates of a pool with the best predicted means, best first. A uniform draw while there
  /// are no results. The pool must be of this campaign's space, as it is now or was before levels were added.
  [[nodiscard]] selection best(std::size_t count, const pool& given, const execution& run = {}) const {
    if (run.team) run.team->agree_on([this] { return digest(); });
    const pool candidates = given.described_by(space());
    const model_type* fitted = model(run);
    if (fitted == nullptr) return {candidates.sample(count, options_.seed)};
    const observations top = leaders(review(run).trusted, outcome(), candidates, {});
    return strategy_.best(*fitted,
                          {candidates, count, {}, top.reactions(), {}, options_.seed, options_.search, run});
  }

  /// The best `count` candidates that have no trusted result yet, pending or not.
  [[nodiscard]] selection best(std::size_t count, const execution& run = {}) const {
    return best(count, pool(space(), review(run).trusted.reactions()), run);
  }

 private:
  // Copies of a campaign share this until one of them changes.
  struct fit_state {
    std::mutex lock;
    std::optional<atl::outcome> measured;
    std::optional<atl::review> reviewed;
    std::optional<model_type> fitted;
    typename Strategy::cache_type cache;
  };

  static ledger opening(const atl::space& where) {
    ledger records{where};
    for (const factor& each : where.factors()) records.first_sizes.push_back(each.size());
    return records;
  }

  void settle_classes() {
    atl::outcome& declared = options_.outcome;
    detail::require(declared.classes.empty() || gives_chances<model_type>,
                    "an outcome with classes needs a strategy whose learner is a classifier");
    if (declared.classes.empty() && !class_model<model_type>) return;
    detail::require(!declared.minimize && !declared.is_log(), "labels have no direction and no log scale");
    declared.log = false;
    options_.review = false;  // no label is far from another
  }

  void check_outcomes(const observations& found) const {
    for (std::size_t row = 0; row < found.size(); ++row) {
      if constexpr (class_model<model_type>) detail::label_of(found[row].outcome, row);
      if (const auto objection = options_.outcome.objection(found[row].outcome))
        throw input_error(space().describe(found.reactions()[row]) + ": " + *objection);
    }
  }

  [[nodiscard]] observations plain_learnt(observations earlier) const {
    return on_learnt_scale({.minimize = options_.minimize}, std::move(earlier));
  }

  // The caller of the next three holds the lock.
  const atl::outcome& locked_outcome() const {
    if (state_->measured) return *state_->measured;
    atl::outcome declared = options_.outcome;
    // Without a review, nothing sets a negative result aside, so it is a measurement.
    const auto is_negative = [](const result& each) { return each.source == 0 && each.outcome < 0; };
    if (!options_.review && std::ranges::any_of(records_.results.results(), is_negative))
      declared.log = declared.is_log();
    return state_->measured.emplace(propose(std::move(declared), records_.results));
  }

  [[nodiscard]] model_type fit(observations known, const execution& run) const {
    const atl::outcome& measured = locked_outcome();
    if (measured.is_log()) known.append(source_rows(records_.results));
    observations data = on_learnt_scale(measured, std::move(known));
    if (!measured.is_log()) data.append(earlier_);
    return strategy_.fit(space(), data, {options_.seed, run}, state_->cache);
  }

  const atl::review& locked_review(const execution& run) const {
    if (state_->reviewed) return *state_->reviewed;
    if (!options_.review || !strategy_.needs_model())
      return state_->reviewed.emplace(atl::review{results().canonical()});
    const auto foretell = [&](const observations& known, reaction_span rows) {
      return atl::predict(fit(known, run), space(), rows, run);
    };
    return state_->reviewed.emplace(detail::review_results(results(), locked_outcome(), foretell));
  }

  void outdate() {
    auto next = std::make_shared<fit_state>();
    {
      const std::scoped_lock lock(state_->lock);
      next->cache = state_->cache;
    }
    state_ = std::move(next);
  }

  void record(const observations& found) {
    outdate();
    records_.results.append(found);
  }

  // The best results as the model sees them, best first. With `per`, only those of the pool's levels of that
  // factor.
  [[nodiscard]] observations leaders(const observations& all, const atl::outcome& measured,
                                     const pool& candidates, const std::optional<std::string>& per) const {
    const std::size_t f = per ? space().index_of(*per) : 0;
    const auto better = [&](std::size_t a, std::size_t b) {
      if (all[a].outcome == all[b].outcome) return precedes(all.reactions()[a], all.reactions()[b]);
      return measured.reaches(all[a].outcome, all[b].outcome);
    };
    constexpr std::size_t most = 16;
    std::array<std::size_t, most + 1> rows;
    std::size_t count = 0;
    for (std::size_t row = 0; row < all.size(); ++row) {
      if (per && !candidates.levels()[f].contains(all.reactions()[row][f])) continue;
      std::size_t place = count;
      for (; place > 0 && better(row, rows[place - 1]); --place) rows[place] = rows[place - 1];
      rows[place] = row;
      count = std::min(count + 1, most);
    }
    return all.select({rows.data(), count}).transformed([&](result& each) {
      each.outcome = measured.learnt(each.outcome);
    });
  }

  ledger records_;
  observations earlier_;  // the results of earlier screens, as a fit on a plain scale gets them
  Strategy strategy_;
  campaign_options options_;
  std::shared_ptr<fit_state> state_ = std::make_shared<fit_state>();
};

}  // namespace atl
