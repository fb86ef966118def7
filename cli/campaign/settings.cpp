#include "campaign/settings.hpp"

#include <algorithm>
#include <cmath>

#include "campaign/settings_entry.hpp"
#include "screen/class_names.hpp"
#include "table/limits.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

using toml_settings::contains;
using toml_settings::entry;
using toml_settings::names;
using toml_settings::top_level_values;

constexpr std::int64_t newest_format = 1;

void read_factor_file(const entry& given, factor_setting& factor) {
  given.allow_only({"file", "features", "sheet", "name", "smiles", "skip_bad_smiles"});
  factor.file = given.require("file").text();
  if (const auto sheet = given.find("sheet")) factor.features.sheet = sheet->text();
  if (const auto name = given.find("name")) factor.features.name_column = name->text();
  if (const auto smiles = given.find("smiles")) factor.features.smiles_column = smiles->text();
  if (const auto skip = given.find("skip_bad_smiles")) factor.features.skip_bad_smiles = skip->flag();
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
  factor_setting factor{.name = given.key(), .features = {.factor = given.key()}};
  const auto& node = given.node();
  const bool could_be_factor =
      (node.is_array() && given.key() != "accept") || (node.is_table() && given.find("file")) ||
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

/// What a cell is compared with. Unlike other text, it may be blank.
std::string cell_pattern(const entry& given) {
  if (given.node().is_number()) return format_number(given.real());
  return given.node().is_string() && given.node().as_string()->get().empty() ? "" : given.text();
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

std::vector<std::string> read_classes(const entry& given) {
  std::vector<std::string> classes;
  for (const auto& item : given.items())
    classes.push_back(item.node().is_number() ? format_number(item.real()) : item.text());
  if (classes.size() < 2) given.must_be(R"(a list of two or more names, such as ["gel", "solid"])");
  check_class_names(classes, given.place());
  return classes;
}

/// `given` is the table that holds the outcome's keys, all of which are known.
outcome outcome_from(const entry& given, const entry& name) {
  outcome declared{.name = name.text(), .minimize = given.find("at_most").has_value()};
  for (const auto& member : given.members()) {
    const auto& key = member.key();
    if (key == "minimize") declared.minimize = member.flag();
    if (key == "range") declared.range = read_range(member);
    if (key == "log") declared.log = member.flag();
    if (key == "classes") declared.classes = read_classes(member);
    if (key == "binary") declared.binary = member.flag();
    if (key == "hit" || key == "at_least" || key == "at_most") declared.hit = member.real();
  }
  if (const auto upper = given.find("at_most"); upper && given.find("at_least"))
    refuse("{}: a hit is either at_least or at_most; for a window, measure the distance from its middle",
           upper->place());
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
    keys.insert(keys.end(), {"outcomes", "factors", "plate", "exclude", "source", "control", "import"});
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
    if (listed)
      given.allow_only({"name", "minimize", "range", "log", "binary", "at_least", "at_most", "classes"});
    const entry name = given.require(listed ? "name" : "outcome");
    read_.outcome = outcome_from(given, name);
    read_.read_as.classes = read_.outcome.classes;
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
    for (const auto& name : read_.outcome.classes) {
      if (contains(headings, fold_heading(name)))
        refuse("{}: the chance of the class {} gets a column, but that name is taken; choose another",
               outcome.place(), in_quotes(name));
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
      if (key == "import") read_import(item);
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
    for (const auto& word : given.members())
      define_word(read_.read_as, word.key(),
                  word.node().is_number() ? format_number(word.real()) : word.node().value_or(""),
                  word.place());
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
    given.allow_only({"max_levels", "wells", "rows", "columns"});
    std::vector<std::size_t> used;
    for (const auto& member : given.members()) {
      if (member.key() != "rows" && member.key() != "columns") continue;
      for (const auto& item : member.items()) {
        const auto f = position_of(item.text(), item);
        if (std::ranges::count(used, f) > 0)
          refuse("{}: rows and columns name {} twice", item.place(), factor_names_[f]);
        used.push_back(f);
        (member.key() == "rows" ? read_.row_factors : read_.column_factors).push_back(f);
      }
    }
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

  /// The keys that sources and imports share. `outcome` is the name of the column of results.
  [[nodiscard]] table_format read_format(const entry& given, const std::string& outcome) const {
    table_format format;
    if (const auto sheet = given.find("sheet")) format.sheet = sheet->text();
    if (const auto encoding = given.find("encoding")) format.encoding = encoding->text();
    if (const auto columns = given.find("columns")) {
      auto known = factor_names_;
      known.insert(known.end(), {"plate", "well", read_.outcome.name});
      for (const auto& member : columns->members()) {
        const auto name = std::ranges::find(known, fold_heading(member.key()), fold_heading);
        if (name == known.end()) member.refuse_key(known);
        format.columns[*name == read_.outcome.name ? outcome : *name] = member.text();
      }
    }
    if (const auto ignore = given.find("ignore"))
      for (const auto& member : ignore->members())
        for (const auto& item : member.items()) format.ignore[member.key()].push_back(cell_pattern(item));
    return format;
  }

  void read_import(const entry& given) {
    given.allow_only({"files", "sheet", "encoding", "columns", "ignore", "id", "pattern", "plate"});
    import_setting read{.format = read_format(given, read_.outcome.name), .place = given.place()};
    for (const auto& item : given.require("files").items()) {
      auto pattern = item.text();
      if (constexpr std::string_view folder = "plates/"; pattern.starts_with(folder))
        pattern.erase(0, folder.size());
      if (pattern.find('/') != pattern.npos)
        item.must_be(R"(names of files in plates/, such as "lcms*.txt")");
      read.files.push_back(std::move(pattern));
    }
    if (given.find("id") || given.find("pattern")) {
      read.id = given.require("id").text();
      read.pattern = id_pattern::parse(given.require("pattern").text());
      if (!read.pattern)
        given.require("pattern").must_be(
            R"(short text with {well} and at most one {plate}, such as "*-P{plate}-{well}")");
    }
    if (const auto plate = given.find("plate")) read.plate = plate->whole(0);
    read_.imports.push_back(std::move(read));
  }

  void read_source(const entry& given) {
    given.allow_only({"file", "outcome", "fixed", "sheet", "encoding", "columns", "ignore"});
    source_setting source{.file = given.require("file").text(), .outcome = read_.outcome.name};
    if (const auto outcome = given.find("outcome")) source.outcome = outcome->text();
    source.format = read_format(given, source.outcome);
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
