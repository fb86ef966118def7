#pragma once

#include <atl/error.hpp>
#include <atl/space/exclusion.hpp>
#include <atl/space/factor.hpp>
#include <atl/space/reaction.hpp>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace atl {

/// The factors of a screen and the reactions that may be run: all combinations, or a list. Copies are cheap.
/// Build one as a `product_space`, `listed_space` or `matrix_space`.
class space {
 public:
  [[nodiscard]] const std::vector<factor>& factors() const& { return factors_; }  ///< In reaction order.
  [[nodiscard]] std::size_t width() const { return factors_.size(); }             ///< The number of factors.
  const factor& operator[](std::size_t index) const& { return factors_[index]; }  ///< The factor at `index`.
  [[nodiscard]] const std::vector<exclusion>& exclusions() const { return exclusions_; }  ///< The bans.
  /// The candidates of a listed space in lexicographic order; null for a product.
  [[nodiscard]] const reaction_list* listed() const { return listed_.get(); }

  /// A temporary gives a copy, since a reference into it would dangle.
  [[nodiscard]] std::vector<factor> factors() const&& { return factors_; }
  /// A temporary gives a copy, as for `factors()`.
  factor operator[](std::size_t index) const&& { return factors_[index]; }

  /// The position of the factor called `name`; throws if there is none.
  [[nodiscard]] std::size_t index_of(const std::string& name) const {
    const auto found = std::ranges::find(factors_, name, &factor::name);
    if (found == factors_.end()) throw input_error("the space has no factor '" + name + "'");
    return static_cast<std::size_t>(found - factors_.begin());
  }

  /// The reaction with these level names, one per factor.
  [[nodiscard]] reaction at(const std::vector<std::string>& names) const {
    check_width(names.size());
    reaction row(width());
    for (std::size_t f = 0; f < width(); ++f) row[f] = factors_[f].at(names[f]);
    return row;
  }

  /// The level names of a reaction, separated by commas.
  [[nodiscard]] std::string describe(reaction_view row) const {
    check_width(row.size());
    std::string text;
    for (std::size_t f = 0; f < width(); ++f) text += (f == 0 ? "" : ", ") + factors_[f].level_name(row[f]);
    return text;
  }

  /// Throws unless every row has one known level of each factor. The rows need not be candidates.
  void check(reaction_span rows) const {
    if (!rows.empty()) check_width(rows.width());
    for (const auto row : rows) {
      for (std::size_t f = 0; f < width(); ++f) factors_[f].check(row[f]);
    }
  }

  /// These candidates over the factors of `grown`. Throws unless those are the same factors, with at most
  /// some levels added.
  [[nodiscard]] space described_by(const space& grown) const {
    if (grown.width() != width()) {
      throw input_error("the candidates have " + std::to_string(width()) + " factors where " +
                        std::to_string(grown.width()) + " are expected");
    }
    for (std::size_t f = 0; f < width(); ++f) {
      if (!grown[f].extends(factors_[f])) {
        throw input_error("the candidates are of another space: their factor '" + factors_[f].name() +
                          "' differs in its name, levels or features");
      }
    }
    space described = *this;
    described.factors_ = grown.factors_;
    return described;
  }

  /// Whether an exclusion bans `row`.
  [[nodiscard]] bool bans(reaction_view row) const {
    for (std::size_t f = 0; !exclusions_.empty() && f < width(); ++f) {
      for (const std::uint32_t rule : rules_by_level_[bucket(f, row[f])]) {
        if (exclusions_[rule].bans(row)) return true;
      }
    }
    return false;
  }

  /// Bans the reactions that meet all of the rule's conditions.
  void exclude(exclusion rule) {
    detail::require(!rule.conditions.empty(), "an exclusion needs at least one condition");
    for (const auto& [index, levels] : rule.conditions) {
      if (index >= width())
        throw input_error("an exclusion names factor " + std::to_string(index) + ", which does not exist");
      for (const level value : levels) factors_[index].check(value);
    }
    const auto share = [&](const condition& each) {
      return static_cast<double>(each.levels.size()) / static_cast<double>(factors_[each.factor].size());
    };
    const condition* rarest = rule.conditions.data();
    for (const condition& each : rule.conditions) rarest = share(each) < share(*rarest) ? &each : rarest;
    const auto number = static_cast<std::uint32_t>(exclusions_.size());
    rules_by_level_.resize(buckets);
    for (const level value : rarest->levels) {
      auto& rules = rules_by_level_[bucket(rarest->factor, value)];
      if (rules.empty() || rules.back() != number) rules.push_back(number);
    }
    exclusions_.push_back(std::move(rule));
  }

  /// Bans the reactions that have all of these (factor name, level name) pairs.
  void exclude(std::initializer_list<std::pair<const char*, std::string>> names) {
    exclusion rule;
    for (const auto& [factor_name, level_name] : names) {
      const std::size_t index = index_of(factor_name);
      rule.conditions.push_back({index, {factors_[index].at(level_name)}});
    }
    exclude(std::move(rule));
  }

  /// Appends a level to the factor called `name`, as `factor::add_level` does. In a listed space it
  /// enters the candidates through `add_candidates`.
  template <class... Features>
  level add_level(const std::string& name, const std::string& level_name, const Features&... features) {
    auto grown = factors_;
    const level added = grown[index_of(name)].add_level(level_name, features...);
    if (!listed_) check_size(grown);
    factors_ = std::move(grown);
    return added;
  }

  /// Stops offering a level of the factor called `name`.
  void retire(const std::string& name, level index) { factors_[index_of(name)].retire(index); }
  /// Offers a retired level again.
  void offer(const std::string& name, level index) { factors_[index_of(name)].offer(index); }

  /// Lists more candidates in a listed space.
  void add_candidates(reaction_span rows) {
    detail::require(listed_ != nullptr, "a product space has every combination already");
    check(rows);
    reaction_list all = *listed_;
    all.append(rows);
    listed_ = std::make_shared<const reaction_list>(all.sorted());
  }

 protected:
  /// A product of `factors`, or, if `is_listed`, a list that is empty so far.
  space(std::vector<factor> factors, bool is_listed) : factors_(std::move(factors)) {
    detail::require(!factors_.empty(), "a space needs at least one factor");
    for (std::size_t f = 0; f < width(); ++f) {
      if (index_of(factors_[f].name()) != f)
        throw input_error("two factors are called '" + factors_[f].name() + "'");
    }
    if (is_listed) {
      listed_ = std::make_shared<const reaction_list>();
    } else {
      check_size(factors_);
    }
  }

 private:
  static constexpr std::size_t buckets = 1024;

  static std::size_t bucket(std::size_t f, level value) { return (f * 331 + value) % buckets; }

  static void check_size(const std::vector<factor>& factors) {
    std::uint64_t size = 1;
    for (const auto& each : factors) {
      if (size > std::numeric_limits<std::int64_t>::max() / each.size()) {
        throw input_error("the number of combinations overflows at factor '" + each.name() +
                          "': a product space holds at most 9.2e18");
      }
      size *= each.size();
    }
  }

  void check_width(std::size_t levels) const {
    if (levels == width()) return;
    throw input_error("a reaction has " + std::to_string(levels) + " levels but the space has " +
                      std::to_string(width()) + " factors");
  }

  std::vector<factor> factors_;
  std::vector<exclusion> exclusions_;
  // A hash table of the exclusions by the levels of their rarest condition, so a row meets few of them.
  std::vector<std::vector<std::uint32_t>> rules_by_level_;
  std::shared_ptr<const reaction_list> listed_;
};

/// Every combination of the offered levels. The combinations are never stored.
struct product_space : space {
  /// The product of `factors`.
  explicit product_space(std::vector<factor> factors) : space(std::move(factors), false) {}
  /// The product of `factors`.
  product_space(std::initializer_list<factor> factors) : space(factors, false) {}
};

/// The listed combinations only. One listed n times may be run n times.
struct listed_space : space {
  /// The reactions `rows` over `factors`.
  listed_space(std::vector<factor> factors, reaction_span rows) : space(std::move(factors), true) {
    add_candidates(rows);
  }
};

}  // namespace atl
