// The Gaussian process's kernels against the plain formulas, in double precision.

#include "catch.hpp"
#include "simulated.hpp"

#include <atl/acquisition/simple.hpp>
#include <atl/batch/conditional.hpp>
#include <atl/learner/gaussian_process.hpp>

#include <Eigen/Dense>

#include <bit>

namespace {
namespace plain {

using atl::encoding;

// One factor of each kind. The fingerprints are wide enough for more than one group of references.
atl::product_space mixed_space(std::size_t molecules = 9) {
  const simulated::chemistry labels({3, 4}, encoding::one_hot, 0);
  const simulated::chemistry numbers({2, 6}, encoding::descriptors, 5);
  const simulated::chemistry bits({2, 2, molecules}, encoding::fingerprints, 300);
  return atl::product_space({labels.factors()[0], numbers.factors()[1], bits.factors()[2]});
}

atl::observations results(const atl::space& where, std::size_t count, std::uint64_t seed) {
  atl::random_engine random(seed);
  atl::observations data;
  for (const auto row : atl::pool(where).sample(count, seed)) {
    const double outcome = 50 + 3.0 * row[0] + 2 * std::sin(row[1] * (1.0 + row[2] % 3)) + random.uniform();
    data.add(row, {.outcome = outcome, .weight = 0.5 + random.uniform()});
  }
  return data;
}

double similarity(const atl::factor& source, const atl::factor_kernel& kernel, atl::level a, atl::level b) {
  double first = 0;
  double second = 0;
  if (source.kind() == encoding::descriptors) {
    for (std::size_t c = 0; c < source.width(); ++c)
      first += std::pow((source.values(a)[c] - source.values(b)[c]) * kernel.scale_of(c), 2);
    const double r = std::sqrt(6 * kernel.sharpness * first);
    return (1 - kernel.matern) * std::exp(-kernel.sharpness * first) + kernel.matern * (1 + r) * std::exp(-r);
  }
  if (source.kind() == encoding::one_hot) return 0;
  const auto x = source.bits({&a, 1});
  const auto y = source.bits({&b, 1});
  for (std::size_t i = 0; i < x.size(); ++i) {
    first += std::popcount(x[i] & y[i]);
    second += std::popcount(x[i] | y[i]);
  }
  return second == 0 ? 1 : first / second;
}

Eigen::MatrixXd kernel_of(const atl::space& where, const atl::process_kernel& kernel, atl::reaction_span left,
                          atl::reaction_span right) {
  return Eigen::MatrixXd::NullaryExpr(
      std::ssize(left), std::ssize(right), [&](Eigen::Index i, Eigen::Index j) {
        double product = 1;
        double amplitude = 0;
        for (std::size_t f = 0; f < where.width(); ++f) {
          const atl::level a = left[static_cast<std::size_t>(i)][f];
          const atl::level b = right[static_cast<std::size_t>(j)][f];
          const atl::factor_kernel& own = kernel.factors[f];
          const auto x = own.traits_of(a);
          const auto y = own.traits_of(b);
          amplitude += x.amplitude + y.amplitude;
          if (a == b) continue;
          product *= (own.shared + (1 - own.shared) * own.smooth * similarity(where[f], own, a, b)) *
                     std::exp(-own.contrast * std::pow(x.effect - y.effect, 2) -
                              std::pow(x.position[0] - y.position[0], 2) -
                              std::pow(x.position[1] - y.position[1], 2));
        }
        return std::exp(amplitude) * (kernel.signal * product + kernel.rough * std::pow(product, 5));
      });
}

// The textbook posterior, with the hyperparameters of `state`.
struct posterior {
  Eigen::VectorXd mean;
  Eigen::MatrixXd covariance;
  double log_evidence;

  posterior(const atl::space& where, const atl::process_state& state, const atl::observations& data,
            atl::reaction_span rows) {
    const auto prior = [&](atl::reaction_span left, atl::reaction_span right) -> Eigen::MatrixXd {
      return kernel_of(where, state.kernel, left, right).array() + std::pow(state.trends[0], 2);
    };
    Eigen::MatrixXd among = prior(data.reactions(), data.reactions());
    Eigen::VectorXd values(among.rows());
    for (Eigen::Index i = 0; i < among.rows(); ++i) {
      const auto row = static_cast<std::size_t>(i);
      among(i, i) += state.kernel.noise_of(data.reactions()[row]) / data[row].weight;
      values[i] = state.link.latent(data[row].outcome);
    }
    const Eigen::LLT<Eigen::MatrixXd> factor(among);
    const Eigen::MatrixXd across = prior(data.reactions(), rows);
    const Eigen::MatrixXd solved = factor.solve(across);
    const Eigen::MatrixXd pulls = factor.solve(Eigen::MatrixXd(values));
    mean = across.transpose() * pulls;
    covariance = prior(rows, rows) - across.transpose() * solved;
    log_evidence = -values.dot(pulls.col(0)) / 2 - factor.matrixLLT().diagonal().array().log().sum();
  }
};

// The mean and variance of f(z) for z ~ N(mean, variance), given that `holds(z)`.
std::pair<double, double> moments(double mean, double variance, auto f, auto holds) {
  double mass = 0;
  double first = 0;
  double second = 0;
  for (int step = -40'000; step <= 40'000; ++step) {
    const double t = (step + 0.5) / 5000;
    const double z = mean + t * std::sqrt(variance);
    const double weight = holds(z) ? std::exp(-t * t / 2) : 0;
    mass += weight;
    first += weight * f(z);
    second += weight * f(z) * f(z);
  }
  return {first / mass, second / mass - std::pow(first / mass, 2)};
}

}  // namespace plain
}  // namespace

TEST_CASE("the process's kernel follows its formula, from tables or not", "[process]") {
  const auto where = plain::mixed_space(GENERATE(9U, 700U));
  const bool per_column = GENERATE(false, true);
  auto kernel = atl::gaussian_process({.per_column = per_column})
                    .fit(where, plain::results(where, 160, 1), {})
                    .state()
                    ->kernel;
  if (per_column) kernel.factors[1].matern = 0.3;
  REQUIRE(kernel.factors[2].traits.size() == (where[2].size() == 9 ? 9 : 0));
  const auto references = atl::pool(where).sample(400, 3);
  const auto rows = atl::pool(where).sample(30, 2);
  for (const std::uint64_t expected_rows : {0U, 1'000'000U}) {
    Eigen::MatrixXf found;
    atl::detail::kernel_columns<float>(where, kernel, references, expected_rows).compute(rows, found);
    CHECK((found.cast<double>() - plain::kernel_of(where, kernel, references, rows)).cwiseAbs().maxCoeff() <
          1e-4);
  }
}

TEST_CASE("the process's predictions and covariance are the textbook's", "[process]") {
  const auto where = plain::mixed_space();
  const auto data = plain::results(where, GENERATE(2U, 17U, 64U, 131U), 4);
  const auto model = atl::gaussian_process({.tuning_rows = 100}).fit(where, data, {});
  const auto& state = *model.state();
  const auto rows = atl::pool(where).sample(101, 5);
  const plain::posterior expected(where, state, data, rows);
  const auto found = atl::predict(model, where, rows);
  const auto covariance = model.covariance(where, rows, {});
  const double scale = state.link.scale * state.caution;
  Eigen::VectorXf column(expected.mean.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto i = static_cast<Eigen::Index>(row);
    const double variance = expected.covariance(i, i);
    CHECK(found[row].mean == Approx(state.link.centre + state.link.scale * expected.mean[i]).margin(0.005));
    CHECK(found[row].sd == Approx(scale * std::sqrt(variance)).epsilon(0.005));
    CHECK(found[row].uncertainty ==
          Approx(scale * std::sqrt((1 + state.bias) * variance + state.kernel.noise_of(rows[row])))
              .epsilon(0.005));
    covariance.column(row, {column.data(), rows.size()});
    CHECK((column.cast<double>() - expected.covariance.col(i)).cwiseAbs().maxCoeff() < 1e-4);
  }
}

TEST_CASE("the gradient of the evidence matches finite differences", "[process]") {
  const auto where = plain::mixed_space();
  const auto data = plain::results(where, 90, 6);
  const bool per_column = GENERATE(false, true);
  atl::process_state state =
      *atl::gaussian_process({.iterations = 3, .per_column = per_column}).fit(where, data, {}).state();
  if (per_column) state.kernel.factors[1].matern = 0.3;
  atl::detail::latent_data<float> latent{
      data.reactions(), {}, Eigen::MatrixXf::Constant(1, 90, state.trends[0])};
  for (const auto& each : data.results())
    latent.results.push_back({.bound = state.link.latent(each.outcome), .weight = each.weight});
  const atl::execution run;
  atl::detail::evidence<float> fit(where, state.kernel, latent, run);
  fit.solve(state.kernel);
  auto gradient = fit.gradient(state.kernel);
  auto slopes = atl::detail::parameters_of(gradient, 1);
  auto parameters = atl::detail::parameters_of(state.kernel, 1);
  REQUIRE(parameters.size() == 3 + 3 * 4 + (3 + 6 + 9) * 4 + (per_column ? 5 : 0));
  if (per_column) {
    slopes.push_back({&gradient.factors[1].matern, atl::detail::parameter::scale::logit, 1});
    parameters.push_back({&state.kernel.factors[1].matern, atl::detail::parameter::scale::logit, 1});
  }
  CHECK(fit.log_likelihood() ==
        Approx(plain::posterior(where, state, data, data.reactions().view().slice(0, 1)).log_evidence)
            .margin(0.01));
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const double point = parameters[i].get();
    const auto at = [&](double change) {
      parameters[i].set(point + change);
      const double value =
          plain::posterior(where, state, data, data.reactions().view().slice(0, 1)).log_evidence;
      parameters[i].set(point);
      return value;
    };
    CAPTURE(i);
    CHECK(*slopes[i].value == Approx((at(1e-4) - at(-1e-4)) / 2e-4).margin(0.02).epsilon(0.005));
  }
}

TEST_CASE("limits on the outcome give the moments that integration does", "[process]") {
  const double mean = GENERATE(-2.5, -0.4, 1.0, 3.0);
  const auto always = [](double) { return true; };
  for (const bool floor : {false, true}) {
    for (const bool ceiling : {false, true}) {
      const atl::outcome_link link{
          .centre = 40, .scale = 30, .low = 0, .high = 100, .floor = floor, .ceiling = ceiling};
      const auto outcome = [&](double z) {
        return std::clamp(40 + 30 * z, floor ? 0 : -1e9, ceiling ? 100 : 1e9);
      };
      const auto [expected, variance] = plain::moments(mean, 0.7, outcome, always);
      CHECK(link.predict(mean, 0.5, 0.2).mean == Approx(expected).margin(1e-3));
      CHECK(link.predict(mean, 0.5, 0.2).uncertainty == Approx(std::sqrt(variance)).margin(1e-3));
    }
  }
  const double chance = plain::moments(mean, 0.7, [](double z) { return z > 0 ? 1.0 : 0.0; }, always).first;
  CHECK(atl::outcome_link{.high = 1, .binary = true}.predict(mean, 0.5, 0.2).mean ==
        Approx(chance).margin(1e-3));

  for (const int side : {-1, 1}) {
    atl::detail::latent_result result{.bound = 0.3, .side = side};
    result.match(mean, 0.7, 1);
    const auto [expected, variance] =
        plain::moments(mean, 0.7, std::identity{}, [&](double z) { return side * (z - 0.3) > 0; });
    const double precision = 1 / 0.7 + 1 / result.slack;
    CHECK(1 / precision == Approx(variance).margin(2e-3));
    CHECK((mean / 0.7 + result.value / result.slack) / precision == Approx(expected).margin(5e-3));
  }
}

TEST_CASE("a basis of results stays close to the exact process", "[process]") {
  const simulated::chemistry truth({12, 10, 8, 6}, atl::encoding::descriptors, 4);
  const auto where = truth.space();
  const auto shape = GENERATE(
      as<double (*)(double)>(), [](double yield) { return yield / 100; },
      [](double yield) { return std::max(yield - 15, 0.0) / 100; },
      [](double yield) { return yield > 20 ? 1.0 : 0.0; });
  const auto reshape = [&](atl::result& each) { each.outcome = shape(each.outcome); };
  const auto data = truth.sample(900, 2, 1).transformed(reshape);
  const auto unseen = truth.sample(500, 2, 2).transformed(reshape);
  const auto error = [&](const atl::process_options& options, unsigned threads) {
    const auto model = atl::gaussian_process(options).fit(where, data, {.run = {.threads = threads}});
    const auto found = atl::predict(model, where, unseen.reactions());
    double squares = 0;
    for (std::size_t row = 0; row < found.size(); ++row)
      squares += std::pow(found[row].mean - unseen[row].outcome, 2);
    return std::sqrt(squares / static_cast<double>(found.size()));
  };
  const atl::process_options sparse{.tuning_rows = 128, .exact_rows = 300, .basis_rows = 300};
  CHECK(error(sparse, 1) == error(sparse, 2));
  CHECK(error(sparse, 1) < 1.25 * error({.tuning_rows = 128}, 1));
}

TEST_CASE("conditional picks are those of solving again after each well", "[process]") {
  const auto where = plain::mixed_space();
  auto data = plain::results(where, 30, 7);
  const auto model = atl::gaussian_process().fit(where, data, {});
  const auto& state = *model.state();
  const auto pending = atl::pool(where, data.reactions()).sample(5, 1);
  atl::reaction_list taken = data.reactions();
  taken.append(pending);
  const atl::pool candidates(where, taken);
  const auto rows = candidates.all();
  const auto picks =
      atl::conditional()
          .select(model, atl::ucb{3}, {.candidates = candidates, .count = 12, .pending = pending})
          .reactions;
  REQUIRE(picks.size() == 12);

  const Eigen::VectorXd mean = plain::posterior(where, state, data, rows).mean;
  for (const auto row : pending) data.add(row, {});
  std::vector<bool> picked(rows.size());
  for (const auto pick : picks) {
    const Eigen::VectorXd sd = plain::posterior(where, state, data, rows).covariance.diagonal().cwiseSqrt();
    const Eigen::VectorXd scores = mean + 3 * state.caution * sd;
    double best = -HUGE_VAL;
    double own = -HUGE_VAL;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (picked[row]) continue;
      best = std::max(best, scores[static_cast<Eigen::Index>(row)]);
      picked[row] = std::ranges::equal(rows[row], pick);
      if (picked[row]) own = scores[static_cast<Eigen::Index>(row)];
    }
    CHECK(own == Approx(best).margin(1e-3));
    data.add(pick, {});
  }
}
