#pragma once

#include <atl/learner/mlp/kernels.hpp>

#include <bit>
#include <cmath>
#include <type_traits>
#include <vector>

namespace atl::detail::nn {

// 1 / sqrt(values). For float it is one Newton step from a guess made of the exponent, good to 0.2%: a true
// root and division would take most of an update's time, and the processors' own estimates differ by maker.
template <class Scalar>
pack<Scalar> inverse_root(pack<Scalar> values) {
  if constexpr (std::is_same_v<Scalar, float>) {
    const auto guess = std::bit_cast<pack<Scalar>>(0x5f375a86 - (std::bit_cast<simd::ints>(values) >> 1));
    return guess * (1.5F - 0.5F * values * guess * guess);
  } else {
    for (std::size_t lane = 0; lane < pack_size<Scalar>; ++lane) values[lane] = 1 / std::sqrt(values[lane]);
    return values;
  }
}

// Adam (Kingma and Ba 2015) with decoupled weight decay (Loshchilov and Hutter 2019), and epsilon under the
// root.
template <class Scalar>
class adam {
 public:
  adam(const std::vector<matrix<Scalar>>& weights, double rate, double decay) : rate_(rate), decay_(decay) {
    for (const auto& layer : weights) means_.push_back(matrix<Scalar>::Zero(layer.rows(), layer.cols()));
    squares_ = means_;
  }

  void step(std::vector<matrix<Scalar>>& weights, const std::vector<matrix<Scalar>>& gradient) {
    ++steps_;
    const auto size =
        static_cast<Scalar>(rate_ * std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_)));
    const auto shrink = static_cast<Scalar>(1 - rate_ * decay_);
    for (std::size_t layer = 0; layer < weights.size(); ++layer) {
      const Scalar* slopes = gradient[layer].data();
      Scalar* values = weights[layer].data();
      Scalar* means = means_[layer].data();
      Scalar* squares = squares_[layer].data();
      const auto count = static_cast<std::size_t>(weights[layer].size());
      for (std::size_t i = 0; i < count; i += pack_size<Scalar>) {
        const auto slope = load(slopes + i);
        const auto mean = flushed(Scalar(0.9) * load(means + i) + Scalar(0.1) * slope);
        const auto square =
            Scalar(0.999) * load(squares + i) + Scalar(0.001) * (slope * slope + Scalar(1e-16));
        simd::store(means + i, mean);
        simd::store(squares + i, square);
        simd::store(values + i,
                    flushed(shrink * load(values + i) - size * mean * inverse_root<Scalar>(square)));
      }
    }
  }

 private:
  // The numbers of a unit that has stopped firing decay towards the subnormals, which are very slow.
  static pack<Scalar> flushed(pack<Scalar> values) {
    return simd::max(values, -values) > Scalar(1e-15) ? values : pack<Scalar>{};
  }

  double rate_, decay_;
  double steps_ = 0;
  std::vector<matrix<Scalar>> means_, squares_;
};

}  // namespace atl::detail::nn
