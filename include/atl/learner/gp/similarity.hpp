#pragma once

#include <atl/learner/gp/dense.hpp>
#include <atl/learner/gp/kernel.hpp>

namespace atl::detail {

// The similarity of descriptors as a function of their squared distances; see `factor_kernel::matern`. It
// keeps the terms that the slopes need.
template <class Array>
class descriptor_similarity {
 public:
  // `out` may be `distances`.
  void compute(const factor_kernel& kernel, const Array& distances, Array& out) {
    share_ = static_cast<real>(kernel.matern);
    if (share_ == 0) return void(out = decay(distances, kernel.sharpness));
    radius_ = (static_cast<real>(6 * kernel.sharpness) * distances).sqrt();
    tail_ = decay(radius_, 1);
    bell_ = decay(distances, kernel.sharpness);
    out = (1 - share_) * bell_ + share_ * (1 + radius_) * tail_;
  }

  // Multiplies `pulls` by how fast `similarity`, the last result, falls with sharpness x squared distance.
  void times_fall(const Array& similarity, Array& pulls) const {
    if (share_ == 0) return void(pulls *= similarity);
    pulls *= (1 - share_) * bell_ + 3 * share_ * tail_;
  }

  // The sum of `pulls` times the slope of the last result by the logit of the Matern share.
  [[nodiscard]] double by_share(const Array& pulls) const {
    return share_ == 0 ? 0 : (pulls * ((1 + radius_) * tail_ - bell_)).sum() * share_ * (1 - share_);
  }

 private:
  using real = typename Array::Scalar;

  real share_ = 0;
  Array radius_, tail_, bell_;
};

}  // namespace atl::detail
