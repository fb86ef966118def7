#include "catch.hpp"
#include "mixed_screen.hpp"

#include <atl/ext/check.hpp>
#include <atl/ready.hpp>
#include <atl/space/matrix_space.hpp>

#include <cmath>
#include <functional>
#include <future>
#include <latch>

namespace {

// Policies whose behaviour a test supplies, so that one strategy type serves every test.
struct scripted_model {
  std::function<atl::prediction(atl::reaction_view)> answer;

  [[nodiscard]] atl::prediction predict(const atl::space& /*where*/, atl::reaction_view row) const {
    return answer(row);
  }
  [[nodiscard]] static double cost(bool /*with_sd*/) { return 1e4; }  // enough to be worth threads
};

struct scripted_learner {
  static constexpr bool gives_sd = true;
  std::function<scripted_model(const atl::observations&, const atl::fit_context&)> script =
      [](const atl::observations&, const atl::fit_context&) {
        return scripted_model{
            [](atl::reaction_view row) { return atl::prediction{atl::detail::checking_outcome(row), 1, 1}; }};
      };

  [[nodiscard]] scripted_model fit(const atl::space& /*where*/, const atl::observations& data,
                                   const atl::fit_context& context) const {
    return script(data, context);
  }
};

struct scripted_acquisition {
  std::function<double(double, double)> script = std::plus();
  atl::acquisition_traits claims;

  double operator()(double mean, double sd) const { return script(mean, sd); }
  [[nodiscard]] atl::acquisition_traits traits() const { return claims; }
};

struct scripted_batch {
  std::function<void(atl::reaction_list&)> script = [](atl::reaction_list&) {};

  [[nodiscard]] atl::selection select(const scripted_model& fitted, const scripted_acquisition& scorer,
                                      const atl::batch_request& request) const {
    atl::selection picks = atl::top_k().select(fitted, scorer, request);
    script(picks.reactions);
    return picks;
  }
};

auto scripted(const scripted_learner& learner, const scripted_acquisition& scorer = {},
              const scripted_batch& batches = {}) {
  return atl::strategy{learner, scorer, batches};
}

scripted_learner always(atl::prediction (*answer)(atl::reaction_view)) {
  return {[answer](const atl::observations&, const atl::fit_context&) { return scripted_model{answer}; }};
}

template <class Strategy>
std::string faults_of(const Strategy& plan) {
  std::string text;
  for (const std::string& fault : atl::check_strategy(plan)) text += fault + '\n';
  return text;
}

struct pump_failure {};  // not a std::exception

}  // namespace

TEST_CASE("float and double matrices in either storage order give the same picks", "[embedding]") {
  atl::random_engine random(2);
  const Eigen::MatrixXf features =
      Eigen::MatrixXf::NullaryExpr(200, 3, [&] { return static_cast<float>(random.uniform()); });
  const auto picks = [&](const atl::space& where, auto outcomes) {
    atl::campaign loop(where, atl::strategy{atl::forest{{.trees = 8}}, atl::ucb{}});
    const atl::plate first = loop.ask(20);
    outcomes.resize(20);
    auto outcome = outcomes.begin();
    for (const auto well : first) *outcome++ = features(well[0], 1);
    loop.tell(first, outcomes);
    return loop.ask(10).reactions;
  };
  const atl::reaction_list expected = picks(atl::matrix_space(features), std::vector<double>());
  for (const auto well : expected) CHECK(features(well[0], 1) > 0.5);

  const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> float_rows = features;
  const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> double_rows =
      features.cast<double>();
  Eigen::MatrixXd padded = Eigen::MatrixXd::Zero(210, 5);
  padded.bottomRightCorner(200, 3) = double_rows;
  CHECK(picks(atl::matrix_space(float_rows), std::vector<float>()) == expected);
  CHECK(picks(atl::matrix_space(double_rows), Eigen::VectorXd()) == expected);
  CHECK(picks(atl::matrix_space(padded.bottomRightCorner(200, 3)), Eigen::VectorXf()) == expected);
  CHECK(picks(atl::matrix_space(Eigen::Map<const Eigen::MatrixXf>(features.data(), 200, 3)),
              std::vector<double>()) == expected);
}

TEST_CASE("a loop over a temporary's results is safe", "[embedding]") {
  const auto loop = mixed::under_way(atl::shim::passive());
  atl::reaction_list seen;
  for (const auto row : loop.results().reactions()) seen.push_back(row);
  CHECK(seen == atl::target_rows(loop.records().results).reactions());
  STATIC_REQUIRE(!std::is_reference_v<decltype(loop.results().results())>);
}

TEST_CASE("an exception from a policy reaches the caller and changes nothing", "[embedding]") {
  const std::string culprit = GENERATE("learner", "model", "acquisition", "batch", "progress");
  CAPTURE(culprit);
  bool broken = true;
  const auto caller = std::this_thread::get_id();
  std::atomic<bool> thrown{false};
  // The calling thread waits, so it is a helper thread that throws.
  const auto fail_in_helper = [&](const char* place) {
    if (!broken || culprit != place) return;
    if (std::this_thread::get_id() == caller) return thrown.wait(false);
    thrown = true;
    thrown.notify_all();
    throw pump_failure();
  };
  const auto fail_here = [&](const char* place) {
    if (broken && culprit == place) throw pump_failure();
  };
  const scripted_learner learner{[&](const atl::observations&, const atl::fit_context& context) {
    atl::parallel_for("steps", 2, context.run, [&](std::size_t, std::size_t) { fail_in_helper("learner"); });
    return scripted_model{
        [&](atl::reaction_view row) { return fail_in_helper("model"), atl::prediction{1.0 * row[0]}; }};
  }};
  const auto plan =
      scripted(learner, {[&](double mean, double) { return fail_in_helper("acquisition"), mean; }},
               {[&](atl::reaction_list&) { fail_here("batch"); }});
  atl::campaign loop(atl::matrix_space(Eigen::VectorXf::Zero(20'000)), plan);
  loop.tell(loop.ask(3).part({0, 1}), {1.0, 2.0});
  const std::string before = mixed::bytes_of(loop);

  const atl::execution run{.threads = 2, .on_progress = [&](const atl::progress&) { fail_here("progress"); }};
  CHECK_THROWS_AS(loop.ask(2, {.run = run}), pump_failure);
  CHECK(mixed::bytes_of(loop) == before);
  broken = false;
  const atl::plate next = loop.ask(2, {.run = run});
  CHECK(next.number == 2);
  CHECK(next.reactions == atl::reaction_list{{19'999}, {19'998}});
}

TEST_CASE("threads may read one campaign and change copies of it", "[embedding]") {
  auto shared = mixed::under_way(atl::shim::growth());
  shared.tell({{0, 0, 0}}, {3.0});
  const auto expected =
      mixed::loaded(mixed::bytes_of(shared, {.model = false}), shared.strategy()).preview(4);
  REQUIRE_FALSE(mixed::is_fitted(shared));
  std::latch ready(4);
  const auto work = [&, &loop = std::as_const(shared)] {
    auto copy = loop;
    ready.arrive_and_wait();
    const atl::plate plate = copy.ask(4);
    copy.tell(plate, mixed::yields(plate));
    return plate.reactions == expected.reactions && loop.preview(4).reactions == expected.reactions &&
           copy.predict(plate) != loop.predict(plate) && !mixed::bytes_of(loop).empty();
  };
  std::array<std::future<bool>, 4> agreed;
  for (auto& each : agreed) each = std::async(std::launch::async, work);
  for (auto& each : agreed) CHECK(each.get());
}

TEST_CASE("the built-in strategies pass the policy checks", "[check]") {
  CHECK(faults_of(scripted({})).empty());
  CHECK_THAT(faults_of(atl::ready::hits()), Catch::Matchers::Equals(""));
  CHECK_THAT(faults_of(atl::ready::best()), Catch::Matchers::Equals(""));
  CHECK_THAT(faults_of(atl::ready::map()), Catch::Matchers::Equals(""));
  CHECK_THAT(faults_of(atl::shim::passive()), Catch::Matchers::Equals(""));
  CHECK_THAT(faults_of(atl::shim::reweighting()), Catch::Matchers::Equals(""));
  CHECK_THAT(faults_of(atl::shim::growth()), Catch::Matchers::Equals(""));
  CHECK_THAT(faults_of(atl::eyke::ensemble(atl::variance{}, {.members = 2})), Catch::Matchers::Equals(""));
  CHECK_THAT(faults_of(atl::eyke::dropout(atl::variance{}, {.masks = 8})), Catch::Matchers::Equals(""));
}

TEST_CASE("the policy checks name each broken rule", "[check]") {
  CHECK_THAT(faults_of(scripted({}, {std::divides()})), mentions("NaN when the sd is 0"));
  CHECK_THAT(faults_of(scripted({}, {std::minus(), {.monotone = true}})),
             mentions("say that it is monotone"));
  CHECK_THAT(faults_of(scripted({}, {std::plus(), {.needs_sd = false}})), mentions("uses the sd"));

  CHECK_THAT(faults_of(scripted(always([](atl::reaction_view) { return atl::prediction{1, -1}; }))),
             mentions("negative sd"));
  const std::string flat = faults_of(scripted(always([](atl::reaction_view) { return atl::prediction{1}; })));
  CHECK_THAT(flat, mentions("higher means") && mentions("sd of 0 everywhere"));
  const scripted_learner fussy{[](const atl::observations& data, const atl::fit_context& context) {
    if (data.size() < 2) throw std::runtime_error("too few");
    return scripted_model{
        [threads = context.run.threads](atl::reaction_view) { return atl::prediction{1.0 * threads}; }};
  }};
  CHECK_THAT(faults_of(scripted(fussy)), mentions("one result threw: too few") && mentions("on threads"));

  const auto repeat_first = [](atl::reaction_list& picks) {
    picks = picks.select(std::vector<std::size_t>(picks.size()));
  };
  CHECK_THAT(faults_of(scripted({}, {}, {repeat_first})), mentions("a well twice"));
  CHECK_THAT(faults_of(scripted({}, {}, {[](atl::reaction_list& picks) { picks = {}; }})),
             mentions("wrong number"));
}
