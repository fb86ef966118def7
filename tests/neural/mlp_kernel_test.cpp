// The MLP's kernels against plain references.

#include <atl/learner/mlp.hpp>
#include <atl/model/predict.hpp>
#include <atl/study/statistics.hpp>
#include <atl/uncertainty/mc_dropout.hpp>

#include "catch.hpp"
#include "simulated.hpp"

using namespace atl;
namespace nn = atl::detail::nn;

namespace {

nn::matrix<float> random_matrix(std::size_t rows, std::size_t columns, random_engine& random) {
  return nn::zeros<float>(rows, columns).unaryExpr([&](float) {
    return static_cast<float>(random.uniform() - 0.5);
  });
}

// One factor of each encoding.
product_space mixed_space(std::size_t molecules) {
  return {simulated::chemistry({4}, encoding::one_hot, 0).factors()[0],
          simulated::chemistry({1, 5}, encoding::descriptors, 3).factors()[1],
          simulated::chemistry({1, 1, molecules}, encoding::fingerprints, 200).factors()[2]};
}

observations random_results(const space& where, std::size_t count, bool binary) {
  random_engine random(1);
  observations data;
  for (const reaction_list rows = pool(where).sample(count, 1); const auto row : rows) {
    const double outcome = 100 * random.uniform();
    data.add(row,
             {.outcome = binary ? std::round(outcome / 100) : outcome, .weight = 0.5 + random.uniform()});
  }
  return data;
}

double plain_loss(const mlp_link& link, double z, double outcome) {
  if (link.logistic) return std::log1p(std::exp(z)) - outcome * z;
  const double error = std::abs(z - (outcome - link.offset) / link.scale);
  return error < 0.5 ? error * error / 2 : 0.5 * (error - 0.25);
}

// The network as `mlp_state` describes it, on expanded features.
double plain_outcome(const mlp_state& state, const space& where, reaction_view row,
                     const nn::dropout_mask<float>* mask = nullptr) {
  std::vector<double> units;
  for (std::size_t f = 0; f < row.size(); ++f) {
    const mlp_input& input = state.inputs[f];
    for (std::size_t c = 0; c < input.scales.size(); ++c)
      units.push_back(where[f].values(row[f])[c] * input.scales[c] - input.shifts[c]);
    for (const std::uint32_t column : input.columns) {
      const bool set = column < input.width
                           ? detail::test_bit(where[f].bits(row.subspan(f, 1)).data(), column)
                           : column - input.width == row[f];
      units.push_back(set ? 1 : 0);
    }
  }
  for (std::size_t layer = 0; layer + 1 < state.layers.size(); ++layer) {
    const auto weights = nn::view(state.layers[layer]);
    std::vector<double> next(weights.last(), weights.last() + weights.width);
    for (std::size_t unit = 0; unit < next.size(); ++unit) {
      for (std::size_t i = 0; i < units.size(); ++i) next[unit] += units[i] * weights[i][unit];
      next[unit] = std::max(next[unit], 0.0) * (mask != nullptr ? mask->factors[layer][unit] : 1);
    }
    units = next;
  }
  const auto last = nn::view(state.layers.back());
  return state.link(std::inner_product(units.begin(), units.end(), last[0], double{last[1][0]}));
}

}  // namespace

TEST_CASE("the MLP's product equals Eigen's at every vector width") {
  random_engine random(1);
  const std::size_t rows = GENERATE(1U, 6U, 13U);
  const std::size_t columns = GENERATE(16U, 64U, 112U);
  const std::size_t terms = GENERATE(0U, 1U, 37U);
  const auto left = random_matrix(rows, terms, random);
  const auto right = random_matrix(terms, columns, random);
  const auto check = [&](auto kernel) {
    auto found = random_matrix(rows, columns, random);
    kernel(nn::product_shape{rows, columns, terms}, nn::entries(nn::view(left)), nn::lines(nn::view(right)),
           nn::into(nn::view(found)));
    CHECK((found - left.lazyProduct(right)).cwiseAbs().maxCoeff() < 1e-5);
  };
  check([](auto... operands) { nn::multiply<float>(operands...); });
#if defined(__x86_64__) && !defined(__AVX__)
  check([](auto... operands) { nn::multiply_tiles<float, 16, 6>(operands...); });
  if (__builtin_cpu_supports("avx2"))
    check([](auto... operands) { nn::multiply_avx2<float, 6>(operands...); });
  if (__builtin_cpu_supports("avx512vl"))
    check([](auto... operands) { nn::multiply_avx512<float, 6>(operands...); });
#endif
}

TEST_CASE("the MLP's transpose equals Eigen's") {
  random_engine random(1);
  const auto weights = random_matrix(33, 48, random);
  auto found = nn::zeros<float>(48, 32);
  nn::transpose(nn::view(weights), nn::view(found));
  CHECK(found == weights.topRows(32).transpose());
}

TEST_CASE("Adam follows its formula") {
  random_engine random(1);
  std::vector weights{random_matrix(1, 16, random)};
  Eigen::ArrayXd expected = weights[0].row(0).cast<double>();
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(16);
  Eigen::ArrayXd square = mean;
  nn::adam<float> optimiser(weights, 0.01, 2);
  for (int step = 1; step <= 5; ++step) {
    const std::vector gradient{random_matrix(1, 16, random)};
    optimiser.step(weights, gradient);
    const Eigen::ArrayXd slope = gradient[0].row(0).cast<double>();
    mean = 0.9 * mean + 0.1 * slope;
    square = 0.999 * square + 0.001 * slope * slope;
    expected -= 0.01 * (2 * expected +
                        mean / (1 - std::pow(0.9, step)) / (square / (1 - std::pow(0.999, step))).sqrt());
  }
  // Five steps of about 0.01, with a root that is good to 0.2%.
  for (int i = 0; i < 16; ++i) CHECK(weights[0](0, i) == Approx(expected[i]).margin(1e-4));
}

TEST_CASE("the MLP's gradient equals a numerical one") {
  const auto layers = GENERATE(std::vector<std::size_t>{5}, std::vector<std::size_t>{18, 7, 4});
  const double dropout = GENERATE(0.0, 0.3);
  const bool binary = GENERATE(false, true);
  const auto where = mixed_space(6);
  const observations data = random_results(where, 14, binary);
  const mlp_link link = nn::link_for(data);
  const std::vector<std::uint32_t> batch{9, 0, 3, 4, 12, 7, 1, 13};
  random_engine random(1);
  nn::backprop<double> network(where, data.reactions(), layers, batch.size(), dropout, random);
  auto weights = network.initial(random);
  // A weight of exactly 0 could leave a unit on the kink, where there is no derivative.
  for (auto& layer : weights)
    layer = layer.unaryExpr([&](double w) { return w + 0.4 * (random.uniform() - 0.5); });

  std::vector<double> slopes(batch.size());
  const auto loss = [&] {
    random_engine same_masks(2);
    const auto outputs = network.forward(weights, batch, &same_masks);
    double total = 0;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const result& each = data[batch[i]];
      total += each.weight * plain_loss(link, outputs[i], each.outcome);
      slopes[i] = each.weight * nn::loss_slope(link, outputs[i], each.outcome);
    }
    return total;
  };
  auto gradient = weights;
  gradient.back().setZero();
  loss();
  network.backward(weights, batch, slopes, gradient);

  constexpr double step = 1e-6;
  for (std::size_t layer = 0; layer < weights.size(); ++layer) {
    double worst = 0;
    for (Eigen::Index i = 0; i < weights[layer].size(); ++i) {
      double& weight = weights[layer](i);
      weight += step;
      const double above = loss();
      weight -= 2 * step;
      const double below = loss();
      weight += step;
      worst = std::max(worst, std::abs(gradient[layer](i) - (above - below) / (2 * step)));
    }
    CHECK(worst < 1e-7);
    CHECK(gradient[layer].norm() > 0.01);
  }
}

TEST_CASE("a stored network gives what it gave in training") {
  const auto where = mixed_space(6);
  const reaction_list rows = pool(where).sample(30, 1);
  std::vector<std::uint32_t> batch(rows.size());
  std::iota(batch.begin(), batch.end(), 0U);
  random_engine random(1);
  nn::backprop<float> network(where, rows, {20, 9}, batch.size(), 0.1, random);
  const auto weights = network.initial(random);
  const auto outputs = network.forward(weights, batch, nullptr);
  const mlp_state state = network.unfolded(weights);
  for (std::size_t i = 0; i < rows.size(); ++i)
    CHECK(plain_outcome(state, where, rows[i]) == Approx(outputs[i]).margin(1e-6));
}

TEST_CASE("dropout's mean and sd equal those of plain networks under the same masks") {
  const auto layers = GENERATE(std::vector<std::size_t>{20}, std::vector<std::size_t>{70, 20},
                               std::vector<std::size_t>{20, 33, 9});
  const std::size_t molecules = GENERATE(6U, 1500U);  // tabulated, or computed row by row
  const auto where = mixed_space(molecules);
  const mlp settings({.layers = layers, .dropout = 0.25, .epochs = 20});
  const auto fitted =
      mc_dropout({7}).estimate(settings, where, random_results(where, 60, molecules == 6), {});
  const mlp_state& state = fitted.network().state();
  const reaction_list rows = pool(where).sample(101, 2).sorted();
  const auto found = predict(fitted, where, rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<double> thinned;
    for (std::size_t m = 0; m < 7; ++m) {
      const nn::dropout_mask<float> mask(state, derive_seed(fitted.seed(), m));
      thinned.push_back(plain_outcome(state, where, rows[i], &mask));
    }
    CHECK(found[i].mean == Approx(plain_outcome(state, where, rows[i])).margin(1e-4));
    CHECK(found[i].sd == Approx(summarize(thinned).sd * std::sqrt(6.0 / 7)).margin(1e-4));
  }
}
