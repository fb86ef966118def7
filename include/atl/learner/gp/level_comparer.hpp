#pragma once

#include <atl/detail/bits.hpp>
#include <atl/detail/simd.hpp>
#include <atl/learner/gp/dense.hpp>
#include <atl/learner/gp/kernel.hpp>
#include <atl/learner/gp/similarity.hpp>
#include <atl/space/factor.hpp>
#include <atl/space/level_tables.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace atl::detail {

// Some levels as points, whose squared distances are what traits take off the log of the kernel.
template <class Real>
class trait_points {
 public:
  trait_points(const factor_kernel& kernel, std::span<const level> levels)
      : kernel_(kernel), points_(kernel.traits.empty() ? 0 : std::ssize(levels), 3) {
    for (Eigen::Index i = 0; i < points_.rows(); ++i)
      std::ranges::copy(point(levels[static_cast<std::size_t>(i)]), points_.row(i).begin());
  }

  [[nodiscard]] auto distances(level other) const {
    const auto [x, y, z] = point(other);
    return (points_.col(0) - x).square() + (points_.col(1) - y).square() + (points_.col(2) - z).square();
  }

 private:
  [[nodiscard]] std::array<Real, 3> point(level index) const {
    const level_traits own = kernel_.traits_of(index);
    return {static_cast<Real>(own.effect * std::sqrt(kernel_.contrast)), static_cast<Real>(own.position[0]),
            static_cast<Real>(own.position[1])};
  }

  const factor_kernel& kernel_;
  Eigen::Array<Real, Eigen::Dynamic, Eigen::Dynamic> points_;
};

// Compares any level of a factor with a fixed list of its levels.
template <class Real>
class level_comparer {
 public:
  using array = Eigen::Array<Real, Eigen::Dynamic, 1>;

  level_comparer(const factor& source, const factor_kernel& kernel, std::vector<level> references)
      : source_(&source), references_(std::move(references)), size_(std::ssize(references_)) {
    if (source.kind() == encoding::descriptors) {
      for (std::size_t c = 0; c < source.width(); ++c)
        scales_.push_back(static_cast<Real>(kernel.scale_of(c)));
      values_.setZero((size_ + strip - 1) / strip * strip, static_cast<Eigen::Index>(source.width()));
      for (Eigen::Index i = 0; i < size_; ++i) {
        const auto values = source.values(references_[static_cast<std::size_t>(i)]);
        std::ranges::copy(values, values_.row(i).begin());
      }
    } else if (source.kind() == encoding::fingerprints) {
      const auto words = source.bits(references_);
      const std::size_t stride = words_for(source.width());
      padded_ = (references_.size() + group - 1) / group * group;
      has_bit_.resize(source.width() * padded_);
      bit_counts_.setZero(size_);
      for (std::size_t i = 0; i < references_.size(); ++i) {
        for_each_bit({&words[i * stride], stride}, [&](std::size_t bit) {
          has_bit_[(i / group * source.width() + bit) * group + i % group] = 1;
          ++bit_counts_[static_cast<Eigen::Index>(i)];
        });
      }
    }
  }

  // Calls `use(i, closeness)` for each of `levels`, with its squared distance or Tanimoto similarity to each
  // reference.
  template <class Use>
  void compare(std::span<const level> levels, Use use) const {
    const auto words =
        source_->kind() == encoding::fingerprints ? source_->bits(levels) : std::vector<std::uint64_t>();
    const std::size_t stride = words_for(source_->width());
    array closeness = array::Zero(size_);
    std::vector<std::uint32_t> bits;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      if (source_->kind() == encoding::descriptors) distances(levels[i], closeness);
      if (source_->kind() == encoding::fingerprints) tanimoto({&words[i * stride], stride}, bits, closeness);
      use(i, closeness);
    }
  }

  // As `compare`, with the kernel's values in place of the closeness.
  template <class Use>
  void evaluate(const factor_kernel& kernel, std::span<const level> levels, Use use) const {
    const auto similar = static_cast<Real>((1 - kernel.shared) * kernel.smooth);
    const trait_points<Real> points(kernel, references_);
    descriptor_similarity<array> similarity;
    compare(levels, [&](std::size_t i, array& values) {
      if (source_->kind() == encoding::descriptors) similarity.compute(kernel, values, values);
      values =
          static_cast<Real>(kernel.shared) + (source_->kind() == encoding::one_hot ? 0 : similar) * values;
      if (!kernel.traits.empty()) values *= decay(points.distances(levels[i]), 1);
      const auto same = std::ranges::lower_bound(references_, levels[i]);
      if (same != references_.end() && *same == levels[i]) values[same - references_.begin()] = 1;
      use(i, values);
    });
  }

 private:
  using bytes = std::uint8_t __attribute__((vector_size(simd::lanes * 4)));
  static constexpr std::size_t at_once = 4;
  static constexpr std::size_t group = at_once * sizeof(bytes);
  static constexpr Eigen::Index strip = group / sizeof(Real);  // sums that stay in registers

  void distances(level other, array& out) const {
    using part = Eigen::Array<Real, strip, 1>;
    const auto values = source_->values(other);
    for (Eigen::Index first = 0; first < size_; first += strip) {
      part sums = part::Zero();
      for (std::size_t c = 0; c < values.size(); ++c) {
        const Eigen::Map<const part> column(&values_(first, static_cast<Eigen::Index>(c)));
        if (scales_[c] != 0) sums += ((column - static_cast<Real>(values[c])) * scales_[c]).square();
      }
      std::copy_n(sums.data(), std::min(strip, size_ - first), out.data() + first);
    }
  }

  // Fingerprints are sparse, so shared bits are counted by adding a byte per reference for each bit that is
  // set.
  void tanimoto(std::span<const std::uint64_t> words, std::vector<std::uint32_t>& bits, array& out) const {
    bits.clear();
    for_each_bit(words, [&](std::size_t bit) { bits.push_back(static_cast<std::uint32_t>(bit * group)); });
    if (bits.empty()) {
      out = 1 - bit_counts_.min(1);
      return;
    }
    for (std::size_t first = 0; first < padded_; first += group) {
      const std::uint8_t* table = &has_bit_[first * source_->width()];
      std::array<Real, group> shared{};
      for (std::size_t start = 0; start < bits.size(); start += 255) {
        std::array<bytes, at_once> sums{};
        for (const std::uint32_t offset :
             std::span(bits).subspan(start, std::min<std::size_t>(255, bits.size() - start))) {
#pragma GCC unroll 4
          for (std::size_t v = 0; v < at_once; ++v)
            sums[v] += simd::load<bytes>(table + offset + v * sizeof(bytes));
        }
        const auto counts = std::bit_cast<std::array<std::uint8_t, group>>(sums);
        for (std::size_t i = 0; i < group; ++i) shared[i] += counts[i];
      }
      std::copy_n(shared.data(), std::min(group, references_.size() - first), out.data() + first);
    }
    out /= bit_counts_ + static_cast<Real>(bits.size()) - out;
  }

  const factor* source_;
  std::vector<Real> scales_;
  std::vector<level> references_;  // ascending
  Eigen::Index size_;
  Eigen::Array<Real, Eigen::Dynamic, Eigen::Dynamic> values_;
  std::size_t padded_ = 0;
  std::vector<std::uint8_t> has_bit_;  // by group of references, then bit
  array bit_counts_;
};

}  // namespace atl::detail
