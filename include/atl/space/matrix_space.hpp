#pragma once

#include <atl/space/space.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <functional>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace atl {

namespace detail {

using float_rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// The values of a matrix as `float`, row after row.
template <class Derived>
std::vector<float> row_values(const Eigen::DenseBase<Derived>& rows) {
  std::vector<float> values(static_cast<std::size_t>(rows.size()));
  Eigen::Map<float_rows>(values.data(), rows.rows(), rows.cols()) =
      rows.derived().matrix().template cast<float>();
  return values;
}

// The same after taking `origins` off the columns, unless it is empty.
template <class Derived>
std::vector<float> shifted_values(const Eigen::DenseBase<Derived>& rows, const Eigen::RowVectorXd& origins) {
  if (origins.size() == 0) return row_values(rows);
  return row_values(rows.derived().matrix().template cast<double>() - origins.replicate(rows.rows(), 1));
}

// The descriptors of a factor, with a row for each level.
inline Eigen::Map<const float_rows> rows_of(const factor& table) {
  return {table.values(0).data(), static_cast<Eigen::Index>(table.size()),
          static_cast<Eigen::Index>(table.width())};
}

// The values of a matrix that is stored as `float`, row after row; otherwise empty.
template <class Derived>
std::span<const float> row_values_in_place(const Eigen::DenseBase<Derived>& rows) {
  if constexpr (std::is_same_v<typename Derived::Scalar, float> &&
                (Derived::Flags & Eigen::DirectAccessBit) != 0) {
    const Derived& stored = rows.derived();
    if ((stored.cols() == 1 || stored.colStride() == 1) && stored.rowStride() == stored.cols())
      return {stored.data(), static_cast<std::size_t>(stored.size())};
  }
  return {};
}

inline std::vector<std::string> numbered_columns(Eigen::Index count) {
  std::vector<std::string> columns(static_cast<std::size_t>(count));
  for (std::size_t column = 0; column < columns.size(); ++column) columns[column] = std::to_string(column);
  return columns;
}

// Throws unless `values`, the rows of a matrix from `first_row` on, are finite.
inline void check_finite(std::span<const float> values, std::size_t columns, std::size_t first_row) {
  const std::size_t place = first_not_finite(values);
  if (place == values.size()) return;
  throw input_error("the matrix has NaN, infinity or a number past the range of float in row " +
                    std::to_string(first_row + place / columns) + ", column " +
                    std::to_string(place % columns));
}

inline void check_columns(Eigen::Index given, std::size_t expected) {
  if (std::cmp_equal(given, expected)) return;
  throw input_error("the matrix has " + std::to_string(given) + " columns where " + std::to_string(expected) +
                    " are expected");
}

}  // namespace detail

/// A plain matrix as a space of one factor, "row", whose level `i` is row `i`.
struct matrix_space : product_space {
  /// Copies `features`, of any real scalar type and storage order, as `float`.
  template <class Derived>
  explicit matrix_space(const Eigen::DenseBase<Derived>& features)
      : product_space{factor::descriptors("row", {}, detail::numbered_columns(features.cols()),
                                          detail::row_values(features))} {}

  /// Reads `features` where they are. They must be `float`, stored row after row with no gaps, and must
  /// outlive the space and its copies unchanged. Appending a row makes a copy.
  template <class Derived>
  static matrix_space in_place(const Eigen::DenseBase<Derived>& features) {
    const auto values = detail::row_values_in_place(features);
    detail::require(std::ssize(values) == features.size(),
                    "matrix_space::in_place needs floats that are stored row after row, with no gaps");
    return matrix_space(
        factor::descriptors_in_place("row", detail::numbered_columns(features.cols()), values));
  }

  /// A temporary matrix would not outlive the space.
  template <class Derived>
    requires std::is_base_of_v<Eigen::PlainObjectBase<Derived>, Derived>
  static matrix_space in_place(Derived&& features) = delete;

 private:
  explicit matrix_space(factor rows) : product_space{std::move(rows)} {}
};

/// A matrix with a row for each of `candidates`, a range of any type. `features(candidate)` gives that row as
/// a range of numbers, such as a `std::array` or an Eigen vector.
template <class Range, class Features>
Eigen::MatrixXd feature_matrix(Range&& candidates, Features features) {
  std::vector<double> values;
  Eigen::Index rows = 0, columns = 0;
  for (auto&& candidate : candidates) {
    for (const auto value : std::invoke(features, candidate)) values.push_back(static_cast<double>(value));
    const Eigen::Index found = std::ssize(values) - rows * columns;
    if (rows > 0 && found != columns) {
      throw input_error("candidate " + std::to_string(rows) + " has " + std::to_string(found) +
                        " features where the others have " + std::to_string(columns));
    }
    columns = found;
    ++rows;
  }
  return Eigen::Map<const Eigen::MatrixXd>(values.data(), columns, rows).transpose();
}

}  // namespace atl
