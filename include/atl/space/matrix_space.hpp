#pragma once

#include <atl/space/space.hpp>

#include <Eigen/Core>

#include <string>
#include <utility>
#include <vector>

namespace atl {

/// A plain matrix as a space of one factor, "row", whose level `i` is row `i`.
struct matrix_space : product_space {
  /// Copies `features`, of any real scalar type and storage order, as `float`.
  template <class Derived>
  explicit matrix_space(const Eigen::MatrixBase<Derived>& features) : product_space{rows_of(features)} {}

 private:
  template <class Derived>
  static factor rows_of(const Eigen::MatrixBase<Derived>& features) {
    using row_major = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    std::vector<float> values(static_cast<std::size_t>(features.size()));
    Eigen::Map<row_major>(values.data(), features.rows(), features.cols()) = features.template cast<float>();
    std::vector<std::string> columns(static_cast<std::size_t>(features.cols()));
    for (std::size_t column = 0; column < columns.size(); ++column) columns[column] = std::to_string(column);
    return factor::descriptors("row", {}, std::move(columns), std::move(values));
  }
};

}  // namespace atl
