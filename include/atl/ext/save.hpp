#pragma once

/// @file
/// Saves a campaign with its model, and loads it again. Needs POSIX.

#include <atl/campaign.hpp>
#include <atl/ext/draft_file.hpp>
#include <atl/ext/save/envelope.hpp>
#include <atl/ext/save/records.hpp>

#include <boost/type_index.hpp>

#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

namespace atl {

/// The settings of `save`.
struct save_options {
  /// Whether to store the model, which is fitted first if it is out of date. Without it, saving is quick and
  /// the loaded campaign fits the same model again.
  bool model = true;
  execution run{};  ///< For that fit.
};

/// The settings of `load`.
struct load_options {
  bool model = true;  ///< Whether to use the stored model; turn it off after editing a learner's code.
  std::vector<factor> streamed{};  ///< The campaign's streamed factors, which the file only names.
};

/// A strategy whose model goes into the file; any other is fitted again after loading, which gives the same
/// picks. The model, the learner, and the uncertainty and update policies must each be a plain struct of
/// numbers, strings, vectors and Eigen matrices, or have `parts()`, a `std::tuple` of such arguments for its
/// constructor. The built-in ones qualify.
template <class S>
concept stores_model =
    detail::storable<typename S::model_type>() && detail::storable<typename S::learner_type>() &&
    detail::storable<typename S::uncertainty_type>() && detail::storable<typename S::update_type>();

namespace detail {

// The types and settings that decide the model. A stored model serves only a strategy with the same key.
template <stores_model S>
std::string model_key(const S& plan) {
  archive_writer key;
  const auto add = [&]<class Policy>(const Policy& policy) {
    std::string name = boost::typeindex::type_id<Policy>().pretty_name();
    std::erase(name, ' ');  // demanglers differ in spacing
    key.put(name);
    key.put(policy);
  };
  add(plan.policies()[family::learner]);
  add(plan.policies()[family::uncertainty]);
  add(plan.policies()[family::update]);
  return key.bytes;
}

template <strategy_like S>
std::string saved_bytes(const campaign<S>& loop, const save_options& options) {
  archive_writer body;
  body.put(to_saved(loop.records()));
  body.put(loop.options());
  if constexpr (stores_model<S>) {
    if (options.model && loop.strategy().needs_model() && loop.model(options.run) != nullptr) {
      body.put(model_key(loop.strategy()));
      body.put(*loop.model());
    }
  }
  return sealed(body.bytes);
}

template <strategy_like S>
campaign<S> from_bytes(std::string_view bytes, S plan, const load_options& options) {
  archive_reader body(bytes);
  ledger records = from_saved(body.get<saved_ledger>(), options.streamed);
  campaign<S> loop(std::move(records), std::move(plan), body.get<campaign_options>());
  if constexpr (stores_model<S>) {
    if (options.model && !body.finished() && body.get<std::string>() == model_key(loop.strategy())) {
      loop.restore(body.get<typename S::model_type>());
      archive_reader::expect(body.finished());
    }
  }
  return loop;
}

}  // namespace detail

/// Writes the space, results, pending wells, options and model to a binary stream. The seed in the options is
/// all of a campaign's random state.
template <strategy_like S>
void save(const campaign<S>& loop, std::ostream& out, const save_options& options = {}) {
  const std::string bytes = detail::saved_bytes(loop, options);
  if (!out.write(bytes.data(), std::ssize(bytes)).flush())
    throw std::ios::failure("cannot save the campaign");
}

/// Saves to a file. A failure, or a crash on the way, leaves an earlier file of that name whole.
template <strategy_like S>
void save(const campaign<S>& loop, const std::filesystem::path& file, const save_options& options = {}) {
  const std::string bytes = detail::saved_bytes(loop, options);
  draft_file draft(file);
  draft.append(bytes);
  draft.replace();
}

/// Reads one saved campaign from a binary stream. With the strategy that was saved it makes the same picks;
/// with another, it carries on from the same results. Throws `input_error` if the data are truncated, altered
/// or of a newer format.
template <strategy_like S>
[[nodiscard]] campaign<S> load(std::istream& in, S plan, const load_options& options = {}) {
  try {
    return detail::from_bytes(detail::unsealed(in), std::move(plan), options);
  } catch (const input_error& problem) {
    throw input_error(std::string("cannot load the campaign: ") + problem.what());
  }
}

/// Loads from a file, which must hold nothing else.
template <strategy_like S>
[[nodiscard]] campaign<S> load(const std::filesystem::path& file, S plan, const load_options& options = {}) {
  try {
    std::ifstream in(file, std::ios::binary);
    if (!in) throw input_error(std::generic_category().message(errno));
    const std::string body = detail::unsealed(in);
    detail::require(in.peek() == std::ifstream::traits_type::eof(),
                    "it was altered: there are bytes past its end");
    return detail::from_bytes(body, std::move(plan), options);
  } catch (const input_error& problem) {
    throw input_error("cannot load " + file.string() + ": " + problem.what());
  }
}

}  // namespace atl
