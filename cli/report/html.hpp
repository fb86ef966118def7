#pragma once

#include <fmt/format.h>

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace atl::cli {

/// Finished HTML. `html` escapes any other text, so a user's words cannot become markup by oversight.
struct markup {
  std::string source;

  markup& operator+=(const markup& more) {
    source += more.source;
    return *this;
  }
  [[nodiscard]] bool empty() const { return source.empty(); }
};

/// `text`, fit for an element or a quoted attribute.
std::string escaped(std::string_view text);

/// What `html` puts in the place of an argument.
template <class Value>
auto insertion(const Value& value) {
  if constexpr (std::same_as<Value, markup>) {
    return std::string_view(value.source);
  } else if constexpr (std::convertible_to<Value, std::string_view>) {
    return escaped(value);
  } else {
    return value;
  }
}

/// As `fmt::format`, with every text among the arguments escaped.
template <class... Args>
markup html(fmt::format_string<decltype(insertion(std::declval<Args>()))...> format, const Args&... args) {
  return {fmt::format(format, insertion(args)...)};
}

/// `text`, with an ellipsis in place of its middle if it has over `most` characters.
std::string clipped(std::string_view text, std::size_t most);
/// A user's name for something. A long one is cut short, and shows in full under the pointer.
markup user_text(std::string_view text, std::size_t most = 90);

/// `value` to `digits` digits of `spread`, which is how far such values differ.
std::string rounded(double value, double spread, int digits = 3);
/// 12,345.
std::string with_commas(std::size_t count);

/// A row of a table of settings.
markup setting(const markup& name, const markup& value);

/// A part of a page. One with an empty body is left out.
struct section {
  std::string id, title;
  markup body;
};

/// A whole document, which runs no script and loads nothing.
std::string page(std::string_view title, const markup& subtitle, std::span<const section> sections);

}  // namespace atl::cli
