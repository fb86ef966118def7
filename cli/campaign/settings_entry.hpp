#pragma once

// Typed access to campaign.toml, for settings.cpp.

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "table/limits.hpp"
#include "table/messages.hpp"
#include "table/text.hpp"

namespace atl::cli::toml_settings {

using names = std::vector<std::string>;

inline const names& top_level_values() {
  static const names keys{"format", "outcome",    "goal",        "seed",    "minimize", "strategy", "beta",
                          "hit",    "candidates", "fingerprint", "read_as", "scale",    "per",      "accept"};
  return keys;
}

inline bool contains(const names& list, std::string_view name) {
  return std::ranges::find(list, name) != list.end();
}

/// A value in campaign.toml, read as the type that its key needs.
class entry {
 public:
  entry(std::string key, const toml::node& node) : key_(std::move(key)), node_(&node) {}

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const toml::node& node() const { return *node_; }
  [[nodiscard]] std::string place() const {
    return fmt::format("{}, line {}", *node_->source().path, node_->source().begin.line);
  }
  [[noreturn]] void must_be(std::string_view what) const {
    refuse("{}: {} must be {}", place(), in_quotes(key_), what);
  }

  [[nodiscard]] std::string text() const {
    const auto cleaned = clean_text(node_->value_or(std::string_view{})).value_or("");
    if (cleaned.empty() || cleaned.size() > limits::cell_bytes) must_be("some text in quotes");
    return cleaned;
  }

  [[nodiscard]] double real() const {
    const double value = node_->is_number() ? node_->value_or<double>(NAN) : NAN;
    if (!(std::abs(value) <= limits::magnitude)) must_be("a finite number, without quotes");
    return value;
  }

  [[nodiscard]] std::size_t whole(std::int64_t least) const {
    if (!node_->is_integer() || node_->as_integer()->get() < least)
      must_be(fmt::format("a whole number of at least {}, without quotes", least));
    return static_cast<std::size_t>(node_->as_integer()->get());
  }

  [[nodiscard]] bool flag() const {
    if (!node_->is_boolean()) must_be("true or false, without quotes");
    return node_->as_boolean()->get();
  }

  /// The value that `named` finds for this text, which must be one of `choices`.
  template <class Value>
  [[nodiscard]] Value choice(std::optional<Value> (&named)(std::string_view),
                             std::string_view choices) const {
    const auto found = named(node_->value_or(std::string_view{}));
    if (!found) must_be(choices);
    return *found;
  }

  /// The items of a list, or else the value itself.
  [[nodiscard]] std::vector<entry> items() const {
    if (!node_->is_array()) return {*this};
    std::vector<entry> found;
    for (const auto& item : *node_->as_array()) found.emplace_back(key_, item);
    return found;
  }

  /// The entries of a table, in the order of the file.
  [[nodiscard]] std::vector<entry> members() const {
    if (!node_->is_table()) must_be("a table of key = value pairs");
    std::vector<entry> found;
    for (const auto& [name, value] : *node_->as_table())
      found.emplace_back(clean_text(name.str()).value_or(""), value);
    std::ranges::sort(found, [](const entry& a, const entry& b) {
      return a.node().source().begin < b.node().source().begin;
    });
    return found;
  }

  [[nodiscard]] std::optional<entry> find(const std::string& name) const {
    const auto* const value = node_->as_table()->get(name);
    return value ? std::optional(entry(name, *value)) : std::nullopt;
  }

  [[nodiscard]] entry require(const std::string& name) const {
    if (const auto found = find(name)) return *found;
    if (key_.empty()) refuse("{}: the key {} is missing", *node_->source().path, in_quotes(name));
    refuse("{}: {} lacks the key {}", place(), in_quotes(key_), in_quotes(name));
  }

  /// Rejects this entry's key, which is none of `allowed`.
  [[noreturn]] void refuse_key(const names& allowed) const {
    if (contains(top_level_values(), key_)) refuse_misplaced();
    refuse("{}: unknown key {}; did you mean {}? The keys here are {}", place(), in_quotes(key_),
           in_quotes(nearest(key_, allowed)), list_of(allowed));
  }

  [[noreturn]] void refuse_misplaced() const {
    refuse("{}: {} belongs at the top of the file; move it above the first [section]", place(),
           in_quotes(key_));
  }

  void allow_only(const names& allowed) const {
    for (const auto& member : members())
      if (!contains(allowed, member.key()) || !find(member.key())) member.refuse_key(allowed);
  }

 private:
  std::string key_;
  const toml::node* node_;
};

}  // namespace atl::cli::toml_settings
