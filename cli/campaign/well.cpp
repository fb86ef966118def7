#include "campaign/well.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "table/limits.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

constexpr std::size_t letters = 26;

}  // namespace

std::string well::name() const {
  std::string label;
  for (auto rest = row + 1; rest > 0; rest = (rest - 1) / letters)
    label.insert(label.begin(), static_cast<char>('A' + (rest - 1) % letters));
  return label + std::to_string(column + 1);
}

std::optional<well> parse_well(std::string_view text) {
  // Folding would make A11 of "A1_1", which is A1 and a suffix.
  const auto number = std::ranges::find_if(text, is_digit);
  if (std::any_of(std::find_if_not(number, text.end(), is_digit), text.end(), is_digit)) return std::nullopt;
  const auto folded = fold_heading(text);
  const auto split = std::min(folded.find_first_not_of("abcdefghijklmnopqrstuvwxyz"), folded.size());
  const auto digits = folded.substr(split);
  if (split < 1 || split > 2 || digits.size() > 3 || !is_digits(digits) || std::stoul(digits) == 0)
    return std::nullopt;
  std::size_t row = 0;
  for (const char letter : folded.substr(0, split))
    row = row * letters + static_cast<std::size_t>(letter - 'a' + 1);
  return well{row - 1, std::stoul(digits) - 1};
}

std::optional<std::size_t> parse_plate_number(std::string_view text) {
  auto folded = fold(text);
  for (const std::string_view prefix : {"plate-", "plate_", "plate"})
    if (folded.starts_with(prefix)) folded.erase(0, prefix.size());
  auto found = parse_number(folded);
  if (!found) found = parse_number(folded, ',');
  if (!found || found->percent || found->value < 0 || found->value > limits::plate_number ||
      found->value != std::floor(found->value))
    return std::nullopt;
  return static_cast<std::size_t>(found->value);
}

std::optional<plate_shape> plate_shape::standard(std::size_t wells) {
  constexpr std::array<plate_shape, 7> shapes{{{2, 3}, {3, 4}, {4, 6}, {6, 8}, {8, 12}, {16, 24}, {32, 48}}};
  const auto found = std::ranges::find(shapes, wells, &plate_shape::wells);
  return found == shapes.end() ? std::nullopt : std::optional(*found);
}

plate_shape plate_shape::holding(std::size_t wells) {
  plate_shape shape{4, 6};
  while (shape.wells() < wells) shape = {2 * shape.rows, 2 * shape.columns};
  return shape;
}

}  // namespace atl::cli
