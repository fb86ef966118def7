#pragma once

#include <atl/learner/gp/dense.hpp>
#include <atl/learner/gp/level_comparer.hpp>
#include <atl/space/level_tables.hpp>
#include <atl/space/space.hpp>

#include <numeric>
#include <vector>

namespace atl::detail {

// The kernel between any reactions and a fixed list of them.
template <class Real>
class kernel_columns {
 public:
  // A factor gets a table over all its levels if `expected_rows` will repay it.
  kernel_columns(const space& where, const process_kernel& kernel, reaction_span references,
                 std::uint64_t expected_rows)
      : kernel_(&kernel), amplitudes_(std::ssize(references)) {
    std::ranges::transform(references, amplitudes_.data(),
                           [&](reaction_view row) { return static_cast<Real>(kernel.amplitude(row)); });
    parts_.reserve(where.width());
    for (std::size_t f = 0; f < where.width(); ++f) {
      distinct_levels used(references, f);
      part& each = parts_.emplace_back(
          part{{where[f], kernel.factors[f], std::move(used.levels)}, std::move(used.of_row)});
      const std::size_t size = where[f].size();
      if (where.width() == 1 || size > expected_rows || size * references.size() > 1U << 22) continue;
      each.table.setOnes(std::ssize(references), static_cast<Eigen::Index>(size));
      multiply(f, all_levels(where[f]), each.table);
    }
  }

  // Column i of `out` becomes the kernel between rows[i] and each reference.
  void compute(reaction_span rows, dense<Real>& out) const {
    out.setOnes(std::ssize(parts_[0].of_row), std::ssize(rows));
    for (std::size_t f = 0; f < parts_.size(); ++f) {
      if (parts_[f].table.size() == 0) multiply(f, rows.column(f), out);
    }

    for (std::size_t i = 0; i < rows.size(); ++i) {
      auto column = out.col(static_cast<Eigen::Index>(i)).array();
      for (std::size_t f = 0; f < parts_.size(); ++f) {
        if (parts_[f].table.size() != 0) column *= parts_[f].table.col(rows[i][f]).array();
      }
      const double amplitude = kernel_->amplitude(rows[i]);
      const auto signal = static_cast<Real>(amplitude * kernel_->signal);
      const auto rough = static_cast<Real>(amplitude * kernel_->rough);
      column *= (signal + rough * fourth_power(column)) * amplitudes_.array();
    }
  }

 private:
  struct part {
    level_comparer<Real> comparer;
    std::vector<std::uint32_t> of_row{};
    dense<Real> table{};
  };

  void multiply(std::size_t f, std::span<const level> levels, dense<Real>& out) const {
    const auto& of_row = parts_[f].of_row;
    parts_[f].comparer.evaluate(kernel_->factors[f], levels, [&](std::size_t i, const auto& values) {
      Real* column = out.col(static_cast<Eigen::Index>(i)).data();
      for (std::size_t row = 0; row < of_row.size(); ++row) column[row] *= values[of_row[row]];
    });
  }

  const process_kernel* kernel_;
  dense_vector<Real> amplitudes_;
  std::vector<part> parts_;
};

}  // namespace atl::detail
