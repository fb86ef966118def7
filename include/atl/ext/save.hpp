#pragma once

/// @file
/// Saves a campaign with its model, or the model that `fit` returns, and loads it again. Needs POSIX.

#include <atl/campaign.hpp>
#include <atl/ext/draft_file.hpp>
#include <atl/ext/save/envelope.hpp>
#include <atl/ext/save/records.hpp>
#include <atl/model/matrix_model.hpp>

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

template <class T>
std::string type_name() {
  std::string name = boost::typeindex::type_id<T>().pretty_name();
  std::erase(name, ' ');  // demanglers differ in spacing
  return name;
}

template <class T>
std::string encoded(const T& value) {
  archive_writer out;
  out.put(value);
  return std::move(out.bytes);
}

// Calls `visit` on the policies that decide the model, for as long as it returns true.
template <class S, class Visit>
bool all_model_policies(const S& plan, Visit visit) {
  return visit(plan.policies()[family::learner]) && visit(plan.policies()[family::uncertainty]) &&
         visit(plan.policies()[family::update]);
}

// Their types and settings. A stored model serves only a strategy that has the same.
template <stores_model S>
std::string model_key(const S& plan) {
  std::string key;
  all_model_policies(plan, [&]<class Policy>(const Policy& policy) {
    key += encoded(type_name<Policy>()) + encoded(policy);
    return true;
  });
  return key;
}

// The settings are decoded first, so that an option that was added since counts as its default.
template <stores_model S>
bool has_model_key(const S& plan, std::string_view key) {
  archive_reader stored(key);
  try {
    return all_model_policies(plan, [&]<class Policy>(const Policy& policy) {
      return stored.get<std::string>() == type_name<Policy>() &&
             encoded(stored.get<Policy>()) == encoded(policy);
    });
  } catch (const input_error&) {
    return false;  // a policy of that name had other fields then
  }
}

inline void write_stream(const std::string& bytes, std::ostream& out, const char* failure) {
  if (!out.write(bytes.data(), std::ssize(bytes)).flush()) throw std::ios::failure(failure);
}

inline void replace_file(const std::string& bytes, const std::filesystem::path& file) {
  draft_file draft(file);
  draft.append(bytes);
  draft.replace();
}

// Returns `decode(body)` for the next saved item of a stream.
template <class Decode>
auto load_from(std::istream& in, std::string_view kind, const std::string& source, Decode decode) {
  try {
    return decode(unsealed(in, kind));
  } catch (const input_error& problem) {
    throw input_error("cannot load " + source + ": " + problem.what());
  }
}

// The same for a file that holds nothing else.
template <class Decode>
auto load_file(const std::filesystem::path& file, std::string_view kind, Decode decode) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw input_error("cannot load " + file.string() + ": " + std::generic_category().message(errno));
  return load_from(in, kind, file.string(), [&](std::string_view body) {
    require(in.peek() == std::ifstream::traits_type::eof(), "it was altered: there are bytes past its end");
    return decode(body);
  });
}

template <class M>
std::string saved_bytes(const matrix_model<M>& fitted) {
  static_assert(storable<M>(),
                "atl: to be saved, a model must be a plain struct of numbers, strings, vectors and Eigen "
                "matrices, or have parts()");
  return sealed(encoded(type_name<matrix_model<M>>()) + encoded(fitted), model_signature);
}

template <class Model>
Model model_from_bytes(std::string_view bytes) {
  archive_reader body(bytes);
  if (const auto name = body.get<std::string>(); name != type_name<Model>())
    throw input_error("it holds an " + name + ", not an " + type_name<Model>());
  Model fitted = body.get<Model>();
  archive_reader::expect(body.finished());
  return fitted;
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
    if (options.model && !body.finished() && has_model_key(loop.strategy(), body.get<std::string>())) {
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
  detail::write_stream(detail::saved_bytes(loop, options), out, "cannot save the campaign");
}

/// Saves to a file. A failure, or a crash on the way, leaves an earlier file of that name whole.
template <strategy_like S>
void save(const campaign<S>& loop, const std::filesystem::path& file, const save_options& options = {}) {
  detail::replace_file(detail::saved_bytes(loop, options), file);
}

/// Reads one saved campaign from a binary stream. With the strategy that was saved it makes the same picks;
/// with another, it carries on from the same results. Throws `input_error` if the data are truncated, altered
/// or of a newer format.
template <strategy_like S>
[[nodiscard]] campaign<S> load(std::istream& in, S plan, const load_options& options = {}) {
  return detail::load_from(in, detail::save_signature, "the campaign", [&](std::string_view body) {
    return detail::from_bytes(body, std::move(plan), options);
  });
}

/// Loads from a file, which must hold nothing else.
template <strategy_like S>
[[nodiscard]] campaign<S> load(const std::filesystem::path& file, S plan, const load_options& options = {}) {
  return detail::load_file(file, detail::save_signature, [&](std::string_view body) {
    return detail::from_bytes(body, std::move(plan), options);
  });
}

/// Writes the model that `fit` returned to a binary stream.
template <class M>
void save(const matrix_model<M>& fitted, std::ostream& out) {
  detail::write_stream(detail::saved_bytes(fitted), out, "cannot save the model");
}

/// Saves it to a file, as safely as a campaign.
template <class M>
void save(const matrix_model<M>& fitted, const std::filesystem::path& file) {
  detail::replace_file(detail::saved_bytes(fitted), file);
}

/// Reads one saved model of type `Model`, such as `fit_result<forest>`, from a binary stream. Throws
/// `input_error` if it has another type, or as `load` does.
template <class Model>
[[nodiscard]] auto load_model(std::istream& in) {
  return detail::load_from(in, detail::model_signature, "the model",
                           detail::model_from_bytes<std::remove_const_t<Model>>);
}

/// Loads it from a file, which must hold nothing else.
template <class Model>
[[nodiscard]] auto load_model(const std::filesystem::path& file) {
  return detail::load_file(file, detail::model_signature,
                           detail::model_from_bytes<std::remove_const_t<Model>>);
}

}  // namespace atl
