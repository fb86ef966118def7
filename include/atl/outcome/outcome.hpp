#pragma once

#include <atl/error.hpp>
#include <atl/outcome/bounds.hpp>
#include <atl/outcome/prediction.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace atl {

/// Which parts of an `outcome` were proposed from its results, and not declared.
struct presumptions {
  bool binary = false;  ///< That it is 0/1.
  bool range = false;   ///< An end of its range, which is then 0.
  bool log = false;     ///< That it is learnt on a log scale.
  /// What a result of 0 counts as on that scale, as one under the limit of detection. 0 if there is none.
  double least_logged = 0;
};

/// What is measured. Declare what you know; `propose` fills in the rest from the results.
///
/// Results are *told* on the outcome's own scale. Policies see them on the *learnt* scale, on which higher is
/// better: the natural logarithm is taken if `log` is set, and the sign is changed if `minimize` is.
struct outcome {
  std::string name = "outcome";  ///< For messages.
  bool minimize = false;         ///< Whether lower is better.
  outcome_range range{};         ///< No prediction leaves it.
  std::optional<bool> log{};     ///< Whether ratios matter, not differences. Results must then be above 0.
  std::optional<bool> binary{};  ///< Whether every result is 0 or 1.
  std::optional<double> hit{};   ///< A result at least as good as this is a hit.
  bool strict = true;            ///< Whether a result far outside `range` is an error.
  presumptions presumed{};       ///< Set by `propose`.
  /// If not empty, each result is the position of one of these names, and the learner is a `classifier`.
  std::vector<std::string> classes{};

  [[nodiscard]] bool is_log() const { return log.value_or(false); }        ///< Whether `log` is set.
  [[nodiscard]] bool is_binary() const { return binary.value_or(false); }  ///< Whether `binary` is set.
  [[nodiscard]] double sign() const { return minimize ? -1 : 1; }          ///< -1 if lower is better, else 1.

  /// Whether a result with this `result::side` may be far worse than its number, as a yield of "<90" may.
  [[nodiscard]] bool may_be_worse(int side) const { return side * sign() < 0; }

  /// Whether `value` is at least as good as `threshold`.
  [[nodiscard]] bool reaches(double value, double threshold) const {
    return sign() * (value - threshold) >= 0;
  }

  /// A value on the learnt scale.
  [[nodiscard]] double learnt(double value) const {
    return sign() * (is_log() ? std::log(std::max(value, presumed.least_logged)) : value) + 0.0;
  }

  /// The reverse of `learnt`.
  [[nodiscard]] double told(double value) const {
    return is_log() ? std::exp(sign() * value) : sign() * value + 0.0;
  }

  /// A model's prediction on the outcome's own scale. Under `log`, the mean is the geometric one, and the sds
  /// are that mean times the sds of the logarithm.
  [[nodiscard]] prediction told(const prediction& found) const {
    const double mean = std::clamp(told(found.mean), range.low, range.high);
    const double slope = is_log() ? mean : 1;
    return {mean, slope * found.sd, slope * found.uncertainty};
  }

  /// The reverse of `told`.
  [[nodiscard]] prediction learnt(const prediction& found) const {
    const double slope = is_log() ? found.mean : 1;
    return {learnt(found.mean), found.sd / slope, found.uncertainty / slope};
  }

  /// The values within `sds` standard deviations of a prediction's mean, as far as they are possible. For a
  /// 0/1 outcome that is the doubt about the chance, and otherwise the spread of a new measurement.
  [[nodiscard]] outcome_range interval(const prediction& found, double sds = 2) const {
    const prediction centre = learnt(found);
    const double half = sign() * sds * (is_binary() ? centre.sd : centre.uncertainty);
    return {std::max(told(centre.mean - half), range.low), std::min(told(centre.mean + half), range.high)};
  }

  /// The range and kind on the learnt scale.
  [[nodiscard]] outcome_bounds bounds() const {
    const double from = learnt(range.low), to = learnt(range.high);
    return {{std::min(from, to), std::max(from, to)}, is_binary(), presumed.range};
  }

  /// Throws if the declaration contradicts itself.
  void validate() const {
    const auto require = [&](bool holds, const char* rule) {
      if (!holds) throw input_error(name + ": " + rule);
    };
    require(range.low < range.high, "the range must run from a lower value to a higher one");
    require(!is_log() || range.high > 0, "a log scale needs a range that reaches above 0");
    require(!is_binary() || !is_log(), "a 0/1 outcome cannot have a log scale");
    require(!is_binary() || range == outcome_range{} || range == outcome_range{0, 1},
            "a 0/1 outcome cannot have another range");
    const outcome_range possible = is_binary() ? outcome_range{0, 1} : strict ? range : outcome_range{};
    require(!hit || !(minimize ? *hit < possible.low : *hit > possible.high),
            "no result in its range could be a hit");
    require(std::isfinite(hit.value_or(0)), "hit must be finite");
    require(!is_log() || hit.value_or(1) > 0, "a log scale needs a hit above 0");
    if (classes.empty()) return;
    require(classes.size() >= 2, "there must be at least two classes");
    require(!minimize && !is_log() && !is_binary() && !hit && range == outcome_range{},
            "classes have no direction, range, scale or hit");
    for (const std::string& each : classes) {
      require(!each.empty(), "each class needs a name");
      if (std::ranges::count(classes, each) > 1)
        throw input_error(name + ": the class '" + each + "' stands twice");
    }
  }

  /// Why `value` cannot be a result, or nothing if it can.
  [[nodiscard]] std::optional<std::string> objection(double value) const {
    const auto subject = [&] { return "the " + name + " " + spelt(value); };
    if (!classes.empty() &&
        !(value >= 0 && value < static_cast<double>(classes.size()) && value == std::trunc(value)))
      return subject() + " is not the position of one of its " + std::to_string(classes.size()) + " classes";
    if (is_binary() && value != 0 && value != 1) return subject() + " is neither 0 nor 1";
    if (is_log() && !(std::max(value, presumed.least_logged) > 0))
      return subject() + " is not above 0, as its log scale needs";
    if (strict && !bounds().range.is_near(learnt(value)))
      return subject() + " is far outside its declared range of " + spelt(range.low) + " to " +
             spelt(range.high);
    return std::nullopt;
  }

 private:
  static std::string spelt(double value) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
  }
};

}  // namespace atl
