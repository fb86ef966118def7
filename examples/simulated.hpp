#pragma once

// Simulated screens for the examples, tests and benchmarks.

#include <atl/random.hpp>
#include <atl/space/pool.hpp>
#include <atl/study/screen.hpp>

#include <cmath>
#include <string>
#include <vector>

namespace simulated {

// A smooth yield from 0 to 100 over a product of factors. Each level has two hidden properties, which set its
// main effect and its interactions with the next factor, and which its features reflect.
class chemistry {
 public:
  chemistry(const std::vector<std::size_t>& sizes, atl::encoding kind, std::size_t width,
            std::uint64_t seed = 1) {
    atl::random_engine random(seed);
    for (const std::size_t size : sizes) {
      auto& hidden = properties_.emplace_back(size);
      for (auto& each : hidden) each = {2 * random.uniform() - 1, 2 * random.uniform() - 1};
      factors_.push_back(describe("factor" + std::to_string(factors_.size()), hidden, kind, width, random));
    }
  }

  [[nodiscard]] const std::vector<atl::factor>& factors() const { return factors_; }
  [[nodiscard]] atl::product_space space() const { return atl::product_space(factors_); }

  [[nodiscard]] double yield(atl::reaction_view row) const {
    double activity = 0;
    for (std::size_t f = 0; f < row.size(); ++f) {
      const std::size_t next = (f + 1) % row.size();
      const property& own = properties_[f][row[f]];
      activity += own.electronic - own.steric * own.steric +
                  0.7 * own.steric * properties_[next][row[next]].electronic;
    }
    return 100 / (1 + std::exp(1 - 1.5 * activity / std::sqrt(static_cast<double>(row.size()))));
  }

  // The yields of `rows` plus uniform noise with this sd.
  [[nodiscard]] atl::observations run(atl::reaction_span rows, double noise = 0,
                                      std::uint64_t seed = 0) const {
    std::vector<double> yields;
    for (const auto row : rows) {
      yields.push_back(yield(row) + noise * std::sqrt(12.0) *
                                        (atl::random_engine(atl::hash_reaction(seed, row)).uniform() - 0.5));
    }
    return {rows, yields};
  }

  [[nodiscard]] atl::observations sample(std::size_t count, double noise = 0, std::uint64_t seed = 0) const {
    const auto where = space();
    return run(atl::pool(where).sample(count, seed), noise, seed);
  }

  [[nodiscard]] atl::screen screen(double noise = 0) const {
    const auto where = space();
    return {factors_, run(atl::pool(where).all(), noise)};
  }

 private:
  struct property {
    double electronic, steric;
  };

  static atl::factor describe(const std::string& name, const std::vector<property>& hidden,
                              atl::encoding kind, std::size_t width, atl::random_engine& random) {
    std::vector<std::string> levels;
    for (std::size_t i = 0; hidden.size() <= 4096 && i < hidden.size(); ++i)
      levels.push_back("level" + std::to_string(i));
    if (kind == atl::encoding::one_hot) return atl::factor::one_hot(name, levels);
    std::vector<property> axes(width);
    for (auto& axis : axes) axis = {2 * random.uniform() - 1, 2 * random.uniform() - 1};
    if (kind == atl::encoding::descriptors) {
      std::vector<std::string> columns(width);
      std::vector<float> values;
      for (std::size_t c = 0; c < width; ++c) columns[c] = "x" + std::to_string(c);
      for (const auto& each : hidden) {
        for (const auto& axis : axes) {
          values.push_back(static_cast<float>(axis.electronic * each.electronic + axis.steric * each.steric +
                                              0.3 * random.uniform()));
        }
      }
      return atl::factor::descriptors(name, levels, columns, values);
    }
    // A bit is a substructure, found mostly in the molecules near one point of the property plane.
    std::vector<std::uint64_t> words(hidden.size() * atl::words_for(width));
    for (std::size_t i = 0; i < hidden.size(); ++i) {
      for (std::size_t bit = 0; bit < width; ++bit) {
        const double distance = std::abs(axes[bit].electronic - hidden[i].electronic) +
                                std::abs(axes[bit].steric - hidden[i].steric);
        if (distance < 0.7 && random() % 6 == 0)
          words[i * atl::words_for(width) + bit / 64] |= std::uint64_t{1} << bit % 64;
      }
    }
    return atl::factor::fingerprints(name, levels, width, words);
  }

  std::vector<std::vector<property>> properties_;
  std::vector<atl::factor> factors_;
};

}  // namespace simulated
