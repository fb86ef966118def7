#include "campaign/settings.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "table/limits.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

using names = std::vector<std::string>;

constexpr std::int64_t newest_format = 1;

const names& top_level_values() {
  static const names keys{"format", "outcome",    "goal",        "seed",    "minimize", "strategy", "beta",
                          "hit",    "candidates", "fingerprint", "read_as", "scale",    "per",      "accept"};
  return keys;
}

bool contains(const names& list, std::string_view name) {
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

void read_factor_file(const entry& given, factor_setting& factor) {
  given.allow_only({"file", "features"});
  factor.file = given.require("file").text();
  const auto features = given.find("features");
  if (!features) return;
  if (features->node().is_array()) {
    for (const auto& column : features->items()) factor.features.columns.push_back(column.text());
    if (!factor.features.columns.empty()) factor.features.kind = feature_kind::descriptors;
  } else {
    factor.features.kind = feature_kind_named(features->text());
  }
  if (!factor.features.kind) features->must_be(R"("smiles", "descriptors", "one-hot" or a list of columns)");
}

factor_setting read_factor(const entry& given) {
  factor_setting factor{.name = given.key()};
  const auto& node = given.node();
  const bool could_be_factor =
      node.is_array() || (node.is_table() && given.find("file")) ||
      (node.is_string() && given.key() != "candidates" && given.text().find('.') != std::string::npos);
  if (contains(top_level_values(), given.key()) && !could_be_factor) given.refuse_misplaced();
  if (node.is_string()) {
    factor.file = given.text();
  } else if (node.is_table()) {
    read_factor_file(given, factor);
  } else if (node.is_array()) {
    for (const auto& item : given.items()) {
      if (item.node().is_number()) {
        factor.values.push_back(item.real());
      } else {
        factor.names.push_back({.name = item.text(), .place = item.place()});
      }
    }
  }
  if (factor.file.empty() && factor.values.empty() == factor.names.empty())
    given.must_be("a file in quotes, a list of numbers or a list of names");
  return factor;
}

outcome_range read_range(const entry& given) {
  const auto ends = given.items();
  if (ends.size() != 2) given.must_be("two numbers, such as [0, 100]; an open end is inf or -inf");
  const auto value = [](const entry& end) {
    const double written = end.node().value_or(0.0);
    return std::isinf(written) ? written : end.real();
  };
  return {value(ends[0]), value(ends[1])};
}

/// `given` is the table that holds the outcome's keys, all of which are known.
outcome outcome_from(const entry& given, const entry& name) {
  outcome declared{.name = name.text(), .minimize = given.find("at_most").has_value()};
  for (const auto& member : given.members()) {
    const auto& key = member.key();
    if (key == "minimize") declared.minimize = member.flag();
    if (key == "range") declared.range = read_range(member);
    if (key == "log") declared.log = member.flag();
    if (key == "binary") declared.binary = member.flag();
    if (key == "hit" || key == "at_least" || key == "at_most") declared.hit = member.real();
  }
  if (const auto against = given.find(declared.minimize ? "at_least" : "at_most"))
    refuse("{}: {} {} is better, so a hit is {}, not {}", against->place(),
           declared.minimize ? "a lower" : "a higher", declared.name,
           declared.minimize ? "at_most" : "at_least", against->key());
  try {
    declared.validate();
  } catch (const input_error& error) {
    refuse("{}: {}", name.place(), error.what());
  }
  return declared;
}

class settings_reader {
 public:
  settings read(const entry& root) && {
    const auto format = root.require("format");
    if (format.whole(1) > newest_format)
      refuse("{}: format {} is newer than this atl, which reads format {}; update atl", format.place(),
             format.whole(1), newest_format);
    auto keys = top_level_values();
    keys.insert(keys.end(), {"outcomes", "factors", "plate", "exclude", "source", "control"});
    root.allow_only(keys);

    const entry name = read_outcome(root);
    read_factors(root.require("factors"), name);
    for (const auto& member : root.members()) read_member(member);
    return std::move(read_);
  }

 private:
  /// Returns the entry that names the outcome.
  entry read_outcome(const entry& root) {
    const auto listed = root.find("outcomes");
    for (const auto* const key : {"outcome", "minimize", "hit"}) {
      if (const auto twice = root.find(key); twice && listed)
        refuse("{}: {} is the short form of [[outcomes]]; use one or the other", twice->place(),
               in_quotes(key));
    }
    if (listed && listed->items().size() != 1)
      listed->must_be("a single outcome, which is all that this atl supports");
    const entry given = listed ? listed->items().front() : root;
    if (listed) given.allow_only({"name", "minimize", "range", "log", "binary", "at_least", "at_most"});
    const entry name = given.require(listed ? "name" : "outcome");
    read_.outcome = outcome_from(given, name);
    return name;
  }

  void read_factors(const entry& factors, const entry& outcome) {
    names headings{"plate", "well", "predicted", "uncertainty"};
    const auto claim = [&](const std::string& heading, const entry& given) {
      const auto folded = fold_heading(heading);
      if (folded.empty() || contains(headings, folded))
        refuse("{}: a plate cannot have a further column called {}; choose another name", given.place(),
               in_quotes(heading));
      headings.push_back(folded);
    };
    claim(read_.outcome.name, outcome);
    for (const auto& member : factors.members()) {
      if (factor_names_.size() == limits::factors)
        refuse("{}: more than the limit of {} factors", member.place(), limits::factors);
      claim(member.key(), member);
      read_.factors.push_back(read_factor(member));
      factor_names_.push_back(member.key());
    }
    if (factor_names_.empty()) factors.must_be("followed by at least one factor");
  }

  void read_member(const entry& given) {
    const auto& key = given.key();
    if (key == "goal") read_.aim = given.choice(goal_named, R"("hits", "best" or "map")");
    if (key == "strategy") read_.strategy = given.text();
    if (key == "seed") read_.seed = given.whole(0);
    if (key == "beta") read_.beta = given.real();
    if (key == "candidates") read_.candidates = given.text();
    if (key == "per") read_.per = position_of(given.text(), given);
    if (key == "fingerprint")
      read_.fingerprint = given.choice(fingerprint_kind_named, R"("morgan" or "atom-pair")");
    if (key == "read_as") read_words(given);
    if (key == "scale") read_scale(given);
    if (key == "plate") read_plate(given);
    for (const auto& item : given.items()) {
      if (key == "accept") read_.accept.push_back({item.text(), item.place()});
      if (key == "exclude") read_exclusion(item);
      if (key == "source") read_source(item);
      if (key == "control") read_control(item);
    }
  }

  [[nodiscard]] std::size_t position_of(const std::string& name, const entry& given) const {
    const auto found = std::ranges::find(factor_names_, fold_heading(name), fold_heading);
    if (found != factor_names_.end()) return static_cast<std::size_t>(found - factor_names_.begin());
    if (contains(top_level_values(), name)) given.refuse_misplaced();
    refuse("{}: unknown factor {}; did you mean {}?", given.place(), in_quotes(name),
           in_quotes(nearest(name, factor_names_)));
  }

  /// The keys of `given` other than `except` are factors. Each has one level, unless `lists` are allowed.
  [[nodiscard]] level_settings read_levels(const entry& given, bool lists,
                                           std::string_view except = {}) const {
    level_settings found;
    for (const auto& member : given.members()) {
      if (!except.empty() && member.key() == except) continue;
      auto& levels = found[position_of(member.key(), member)];
      for (const auto& item : member.items())
        levels.push_back({item.node().is_number() ? format_number(item.real()) : item.text(), item.place()});
      if (levels.empty() || (levels.size() > 1 && !lists))
        member.must_be(lists ? "one or more levels" : "one level");
    }
    return found;
  }

  void read_words(const entry& given) {
    for (const auto& word : given.members()) {
      if (word.key().empty() || state_named(word.key()) || number_reader::is_number({word.key()}))
        refuse("{}: {} already has a meaning", word.place(), in_quotes(word.key()));
      const auto state = word.node().is_number() ? well_state::done : state_named(word.node().value_or(""));
      if (!state)
        word.must_be(R"(a number, "lost" or "skip"; a word with points in it needs quotes: "n.d." = 0)");
      // Marked as a percentage, since it is on the campaign's scale whatever the rest of its plate is.
      const number outcome{.value = state == well_state::done ? word.real() : 0, .percent = true};
      if (!read_.read_as.try_emplace(fold(word.key()), reading{*state, outcome}).second)
        refuse("{}: read_as defines {} twice", word.place(), in_quotes(word.key()));
    }
  }

  void read_scale(const entry& given) {
    for (const auto& member : given.members()) {
      const double factor = member.real();
      if (factor != 1 && factor != 100)
        member.must_be("100 if its outcomes are fractions, or 1 if they are not");
      if (const auto plate = parse_plate_number(member.key())) {
        read_.scale.by_plate[*plate] = factor;
      } else {
        read_.scale.by_file[member.key()] = factor;
      }
    }
  }

  void read_plate(const entry& given) {
    given.allow_only({"max_levels", "wells"});
    if (const auto most = given.find("max_levels"))
      for (const auto& member : most->members())
        read_.max_levels[position_of(member.key(), member)] = member.whole(1);
    if (const auto wells = given.find("wells")) {
      read_.shape = plate_shape::standard(wells->whole(1));
      if (!read_.shape) wells->must_be("6, 12, 24, 48, 96, 384 or 1536");
    }
  }

  void read_exclusion(const entry& given) {
    read_.exclusions.push_back(read_levels(given, true));
    if (read_.exclusions.back().empty()) given.must_be("followed by the levels that it bans together");
  }

  void read_source(const entry& given) {
    given.allow_only({"file", "sheet", "outcome", "fixed"});
    source_setting source{.file = given.require("file").text(), .outcome = read_.outcome.name};
    if (const auto sheet = given.find("sheet")) source.sheet = sheet->text();
    if (const auto outcome = given.find("outcome")) source.outcome = outcome->text();
    if (const auto fixed = given.find("fixed")) source.fixed = read_levels(*fixed, false);
    read_.sources.push_back(std::move(source));
  }

  void read_control(const entry& given) {
    auto levels = read_levels(given, false, "well");
    const auto place = given.require("well");
    const auto at = parse_well(place.text());
    if (!at) place.must_be(R"(a well such as "A1")");
    if (std::ranges::count(read_.controls, *at, &control_setting::at) != 0)
      refuse("{}: two controls are in well {}", place.place(), at->name());
    for (std::size_t f = 0; f < factor_names_.size(); ++f)
      if (!levels.contains(f))
        refuse("{}: the control in {} needs a level of {}", given.place(), at->name(), factor_names_[f]);
    read_.controls.push_back({*at, std::move(levels)});
  }

  settings read_;
  names factor_names_;
};

}  // namespace

std::string_view name_of(goal aim) {
  if (aim == goal::hits) return "hits";
  return aim == goal::best ? "best" : "map";
}

std::optional<goal> goal_named(std::string_view name) {
  for (const goal aim : {goal::hits, goal::best, goal::map})
    if (name_of(aim) == fold(name)) return aim;
  return std::nullopt;
}

settings parse_settings(std::string_view text, const std::string& origin) {
  try {
    const toml::table root = toml::parse(text, origin);
    if (root.empty()) refuse("{}: the file has no settings; atl new writes an example", origin);
    return settings_reader().read({"", root});
  } catch (const toml::parse_error& error) {
    refuse("{}, line {}: {}", origin, error.source().begin.line, error.description());
  }
}

}  // namespace atl::cli
