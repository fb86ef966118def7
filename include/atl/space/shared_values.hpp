#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace atl::detail {

// An array that never changes, whose longer versions share its memory. So appending takes amortised constant
// time per value, while older copies stay valid on any thread.
class shared_values {
 public:
  shared_values() = default;
  explicit shared_values(std::vector<float> values)
      : store_(std::make_shared<store>(values.size(), std::move(values))), view_(store_->room) {}

  // Reads `values` where they are; they must outlive all copies.
  static shared_values in_place(std::span<const float> values) {
    shared_values borrowed;
    borrowed.view_ = values;
    return borrowed;
  }

  [[nodiscard]] std::span<const float> view() const { return view_; }

  [[nodiscard]] shared_values with(std::span<const float> more) const {
    if (more.empty()) return *this;
    const std::size_t size = view_.size() + more.size();
    shared_values longer = *this;
    // Only the first copy to ask gets the room after its end.
    std::size_t end = view_.size();
    if (!store_ || size > store_->room.size() || !store_->used.compare_exchange_strong(end, size)) {
      longer.store_ = std::make_shared<store>(size, std::vector<float>(size + view_.size() / 4));
      std::ranges::copy(view_, longer.store_->room.data());
    }
    std::ranges::copy(more, longer.store_->room.data() + view_.size());
    longer.view_ = {longer.store_->room.data(), size};
    return longer;
  }

 private:
  struct store {
    std::atomic<std::size_t> used;
    std::vector<float> room;

    store(std::size_t size, std::vector<float>&& values) : used(size), room(std::move(values)) {}
  };

  std::shared_ptr<store> store_;
  std::span<const float> view_;
};

}  // namespace atl::detail
