#pragma once

#include <atl/study/cross_validation.hpp>
#include <optional>
#include <string>

#include "campaign/summary.hpp"
#include "report/chart.hpp"

namespace atl::cli {

/// What the sections of a campaign's report share. The folder and the loop must outlive it.
struct findings {
  findings(const campaign_folder& files, const campaign_loop& told, const execution& how);

  const campaign_folder& folder;
  const campaign_loop& loop;
  execution run;
  campaign_summary summary;
  const atl::outcome& declared = summary.outcome;
  const observations& results;  ///< Those that are not set aside.
  extent range;                 ///< Of this screen's outcomes.
  double spread = 0;            ///< It sets the digits of an estimate.
  bool binary = false;          ///< Whether the outcomes are two classes, and both occur.
  std::optional<double> hit;    ///< As set; or the better class; or, for the goal "hits", the best 5%.
  std::vector<tested_conditions> best;  ///< As in the summary, but the model breaks ties.
  std::optional<held_out> checked;      ///< By cross-validation, once there are enough results.

  [[nodiscard]] bool is_control(const experiment& each) const;
  [[nodiscard]] bool is_set_aside(const experiment& each) const;
  /// Controls and results that are set aside never count.
  [[nodiscard]] bool counts_as_hit(const experiment& each) const;
  /// From 0 for the worst outcome so far to 1 for the best.
  [[nodiscard]] double merit(double value) const;

  [[nodiscard]] markup outcome() const { return user_text(declared.name, 40); }
  /// "highest" or "lowest".
  [[nodiscard]] std::string_view superlative() const { return declared.minimize ? "lowest" : "highest"; }
  /// "yield of 70 or more".
  [[nodiscard]] markup hit_rule() const;
  [[nodiscard]] markup shades() const;
  [[nodiscard]] std::string estimate(double value) const { return shown(value, binary ? 2 : 3); }
  /// To `digits` digits of the spread, or of the value itself if the outcome is logarithmic.
  [[nodiscard]] std::string shown(double value, int digits) const;
  /// An outcome much as it was typed.
  [[nodiscard]] std::string measured(double value) const;
  /// "ligand XPhos, base K3PO4", with the levels in bold.
  [[nodiscard]] markup conditions(reaction_view levels) const;
  /// The same as plain text with a line per factor, for a tooltip.
  [[nodiscard]] std::string lines(reaction_view levels) const;
  /// A level's name under its structure, if it has one.
  [[nodiscard]] markup card(std::size_t factor, level index) const;
};

// The bodies of the sections. Each is empty if there is nothing to show yet.
markup plate_maps(const findings& found);
markup progress_charts(const findings& found);
markup best_tables(const findings& found);
markup model_checks(const findings& found);
markup effect_tables(const findings& found);
markup picks_map(const findings& found);

/// Outcomes and their predictions on the scale that the model learns on.
held_out as_learnt(const outcome& measured, std::span<const double> observed,
                   std::span<const prediction> predicted);
/// The typical error of predictions: "4.1", or "a factor of 2.5".
std::string typical_error(const findings& found, const held_out& learnt);

/// How close predictions came to results that the model had not seen, in a sentence without its subject.
markup accuracy(const findings& found, std::span<const double> observed,
                std::span<const prediction> predicted);

}  // namespace atl::cli
