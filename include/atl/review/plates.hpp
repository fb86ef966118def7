#pragma once

// Finds plates that failed as a whole, as when a stock was dead or at half strength.

#include <atl/outcome/outcome.hpp>
#include <atl/review/findings.hpp>
#include <atl/space/level_tables.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

namespace atl::detail {

// A sound plate can disappoint on average, but it nearly always has a few wells as good as the model expects.
// A failed one has none. Results are compared by their strength: how far they rise above a dead well.
//
// The shares were set on ten public screens, where they set aside about one sound plate in a thousand;
// `bench/quality accidents` shows what they save.
class plate_reviewer {
 public:
  // Fewer wells on the plate, or fewer results beside it, are too little to judge by.
  static constexpr std::size_t least_wells = 6, least_others = 12;

  plate_reviewer(const observations& results, const outcome& measured, foreteller foretell)
      : results_(results), measured_(measured), foretell_(foretell) {
    double worst = HUGE_VAL;
    for (std::size_t row = 0; row < results.size(); ++row) {
      plates_[results[row].batch].push_back(row);
      worst = std::min(worst, measured.learnt(results[row].outcome));
      best_ = std::max(best_, measured.learnt(results[row].outcome));
    }
    // A signal that fades goes to 0. Where that means nothing, the worst result stands for a dead well.
    dead_ = !measured.minimize && !measured.is_log() && best_ > 0 ? 0 : worst;
  }

  [[nodiscard]] std::vector<failed_plate> failed_plates() const {
    // Each suspect takes a fit, so only the weakest are looked into.
    constexpr std::size_t most_suspects = 8;
    std::vector<suspect> suspects;
    const auto repeats = repeat_strengths();
    for (const auto& [batch, rows] : plates_) {
      const auto accepted = [&](std::size_t row) { return results_[row].accepted; };
      if (batch == unplanned || rows.size() < least_wells || results_.size() - rows.size() < least_others ||
          std::ranges::all_of(rows, accepted))
        continue;
      const double top = top_of(rows);
      const auto repeated = repeats.find(batch);
      const bool has_controls = repeated != repeats.end();
      const double controls = has_controls ? repeated->second.first / repeated->second.second : 0;
      const bool controls_fell = has_controls && controls < failed_share;
      const suspect plate{batch, top, controls_fell};
      if (controls_fell || ((is_dead(plate) || top < least_usual_top(batch)) && controls < sound_share))
        suspects.push_back(plate);
    }
    detail::stable_sort(suspects, {}, &suspect::top);
    std::vector<batch_number> dead_plates;
    for (const suspect& each : suspects) {
      if (is_dead(each)) dead_plates.push_back(each.batch);
    }
    suspects.resize(std::min(suspects.size(), most_suspects));
    std::vector<failed_plate> failed;
    for (const suspect& each : suspects) {
      if (const auto verdict = examine(each, dead_plates)) failed.push_back(*verdict);
    }
    detail::stable_sort(failed, {}, &failed_plate::batch);
    return failed;
  }

 private:
  // Of the strength that was to be expected. Half strength must fall below the first with room to spare.
  static constexpr double failed_share = 0.65, failed_first_share = 0.5, sound_share = 0.8;

  struct suspect {
    batch_number batch = 0;
    double top = 0;
    bool controls_fell = false;
  };

  [[nodiscard]] double top_of(const std::vector<std::size_t>& rows) const {
    double top = -HUGE_VAL;
    for (const std::size_t row : rows) top = std::max(top, strength(results_[row]));
    return top;
  }

  // Plates get better as the model learns, and worse as the good candidates run out, so a plate is measured
  // against its neighbours. The first was picked blind, and gets more room.
  [[nodiscard]] double least_usual_top(batch_number batch) const {
    const auto plate = plates_.find(batch), next = std::next(plate);
    const double after = next == plates_.end() ? 0 : top_of(next->second);
    if (plate == plates_.begin()) return failed_first_share * after;
    return failed_share * std::max(top_of(std::prev(plate)->second), after);
  }

  [[nodiscard]] bool is_dead(const suspect& plate) const {
    constexpr double trace_share = 0.02;  // of the best strength
    return plate.top <= trace_share * (best_ - dead_);
  }

  [[nodiscard]] double strength(const result& each) const { return measured_.learnt(each.outcome) - dead_; }

  // By plate: the summed strength of its reactions that other plates repeat, and their usual strength there.
  // A blank or a poor reaction would show no failure, so it does not count.
  [[nodiscard]] std::map<batch_number, std::pair<double, double>> repeat_strengths() const {
    constexpr double least_control_share = 0.3;  // of the best strength
    std::map<batch_number, std::pair<double, double>> sums;
    const auto order = results_.by_reaction();
    for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
      const reaction_view levels = results_.reactions()[order[first]];
      while (last < order.size() && same_reaction(levels, results_.reactions()[order[last]])) ++last;
      const auto runs = std::span(order).subspan(first, last - first);
      const double usual =
          strength(results_[runs[measured_.minimize ? (runs.size() - 1) / 2 : runs.size() / 2]]);
      const auto elsewhere = [&](std::size_t row) { return results_[row].batch != results_[runs[0]].batch; };
      if (!(usual > least_control_share * (best_ - dead_)) || std::ranges::none_of(runs, elsewhere)) continue;
      for (const std::size_t row : runs) {
        sums[results_[row].batch].first += strength(results_[row]);
        sums[results_[row].batch].second += usual;
      }
    }
    return sums;
  }

  // The results of the plates nearest in number. Weak suspects stay in, since two plates that agree are
  // chemistry. Dead ones do not: one dead stock easily spoils two plates.
  [[nodiscard]] observations others_near(batch_number batch,
                                         const std::vector<batch_number>& dead_plates) const {
    constexpr std::size_t enough = 384;  // for a fair model, and quick to fit
    std::vector<batch_number> others;
    for (const auto& entry : plates_) {
      if (entry.first != batch && std::ranges::count(dead_plates, entry.first) == 0)
        others.push_back(entry.first);
    }
    detail::stable_sort(others, {},
                        [&](batch_number other) { return other > batch ? other - batch : batch - other; });
    std::vector<std::size_t> rows;
    for (std::size_t i = 0; i < others.size() && rows.size() < enough; ++i)
      rows.insert(rows.end(), plates_.at(others[i]).begin(), plates_.at(others[i]).end());
    return results_.select(rows);
  }

  // A new substrate or temperature that takes much of a plate may simply not work, so its wells prove
  // nothing.
  static observations without_new_levels(const observations& plate, const observations& others) {
    constexpr std::size_t parts = 4;  // "much" is one of these
    std::vector<bool> is_new(plate.size());
    for (std::size_t f = 0; f < plate.reactions().width(); ++f) {
      const distinct_levels known(others.reactions(), f), used(plate.reactions(), f);
      std::vector<std::size_t> wells(used.levels.size());
      for (const std::uint32_t index : used.of_row) ++wells[index];
      for (std::size_t row = 0; row < plate.size(); ++row) {
        const std::uint32_t index = used.of_row[row];
        if (parts * wells[index] >= plate.size() &&
            !std::ranges::binary_search(known.levels, used.levels[index]))
          is_new[row] = true;
      }
    }
    std::size_t row = 0;
    return plate.where([&](const result&) { return !is_new[row++]; });
  }

  [[nodiscard]] std::optional<failed_plate> examine(const suspect& plate,
                                                    const std::vector<batch_number>& dead_plates) const {
    // The shortfall must reach this many uncertainties of one well, since the wells' errors go together; on a
    // small plate, it must also reach this many standard errors.
    constexpr double least_shortfall = 1.15, least_standard_errors = 5.6;
    // For a dead plate it is enough that this many wells were nearly sure to give something.
    constexpr std::size_t least_safe_bets = 3;
    const observations others = others_near(plate.batch, dead_plates),
                       whole = results_.select(plates_.at(plate.batch));
    const observations wells = plate.controls_fell ? whole : without_new_levels(whole, others);
    if (wells.size() < least_wells || others.size() < least_others) return std::nullopt;
    const auto predictions = foretell_(others, wells.reactions());
    const auto count = static_cast<double>(wells.size());
    double observed = 0, expected = 0, variance = 0, expected_top = -HUGE_VAL;
    std::size_t safe_bets = 0;
    for (std::size_t row = 0; row < wells.size(); ++row) {
      safe_bets += predictions[row].mean - dead_ > 2 * predictions[row].uncertainty ? 1U : 0U;
      observed += strength(wells[row]) / count;
      expected += (predictions[row].mean - dead_) / count;
      variance += std::pow(predictions[row].uncertainty, 2) / count;
      expected_top = std::max(expected_top, predictions[row].mean - dead_);
    }
    const double shortfall =
        std::max(least_shortfall, least_standard_errors / std::sqrt(count)) * std::sqrt(variance);
    const bool weak = plate.top < failed_share * expected_top && observed < failed_share * expected &&
                      expected - observed > shortfall;
    const bool failed = plate.controls_fell ? observed < sound_share * expected
                                            : weak || (is_dead(plate) && safe_bets >= least_safe_bets);
    if (!failed || !(expected > 0)) return std::nullopt;
    return failed_plate{plate.batch, measured_.told(dead_ + observed), measured_.told(dead_ + expected),
                        plate.controls_fell};
  }

  const observations& results_;
  const outcome& measured_;
  foreteller foretell_;
  std::map<batch_number, std::vector<std::size_t>> plates_;  // the rows of each
  double best_ = -HUGE_VAL, dead_ = 0;                       // on the learnt scale
};

inline void review_plates(review& found, const outcome& measured, foreteller foretell) {
  if (found.trusted.size() < plate_reviewer::least_wells + plate_reviewer::least_others) return;
  found.plates = plate_reviewer(found.trusted, measured, foretell).failed_plates();
  if (found.plates.empty()) return;
  found.trusted = found.trusted.where([&](const result& each) {
    return each.accepted || !std::ranges::binary_search(found.plates, each.batch, {}, &failed_plate::batch);
  });
}

}  // namespace atl::detail
