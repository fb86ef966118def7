#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace atl::cli {

/// `bytes` as composed Unicode with no invisible characters or surrounding spaces; nothing if not UTF-8.
std::optional<std::string> clean_text(std::string_view bytes);

/// `bytes` in the `encoding` that iconv knows by this name, as UTF-8. `origin` is for messages.
std::string decode(std::string bytes, const std::string& encoding, const std::string& origin);

std::string utf8_of(char32_t code);

/// The runs of ASCII letters and digits in `text`, in lower case.
std::vector<std::string> words_of(std::string_view text);

/// Whether `text` fits `pattern`, in which `*` is any text. Case and spaces do not count.
bool fits_pattern(std::string_view text, std::string_view pattern);

/// Whether a cell is blank or says, as "NA" does, that its value is not known.
bool says_missing(std::string_view text);

/// Whether `text` is a unit of the laboratory, such as "°C" or "mol%".
bool is_unit(std::string_view text);

/// What is left of a name without case, spaces and typography: "K₃PO₄ " and "k3po4" fold alike.
std::string fold(std::string_view name);

/// Like `fold`, but also without `_`, `-` and a closing `?` or percent sign: "Aryl halide" is `aryl_halide`.
std::string fold_heading(std::string_view heading);

/// `text` in quotes for a message, cut short if it is long and with control characters replaced.
std::string in_quotes(std::string_view text);

/// The first few of `names` for a message, quoted and separated by commas.
std::string list_of(std::span<const std::string> names, std::size_t most = 30);

/// The entry of `names` that takes the fewest edits to reach from `name`, or "" if there are none.
std::string nearest(std::string_view name, std::span<const std::string> names);

/// "1 well", "2 wells".
std::string count_of(std::size_t count, std::string_view noun);

/// Whether `text` may be what a spreadsheet makes of a number that it takes for a date or a time.
bool looks_like_date(std::string_view text);

/// `text`, behind an apostrophe if a spreadsheet would take it for a formula, a date or another value.
std::string guard(std::string_view text);

/// The inverse of `guard`. It leaves any other text as it is.
std::string_view unguard(std::string_view text);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Whether `text` is one or more digits and nothing else.
bool is_digits(std::string_view text);

}  // namespace atl::cli
