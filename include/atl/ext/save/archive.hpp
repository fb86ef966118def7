#pragma once

// Values as bytes and back. It names no model, so saving a forest compiles no MLP.

#include <atl/error.hpp>
#include <atl/ext/save/fields.hpp>
#include <atl/space/reaction.hpp>

#include <boost/hana/fwd/tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace atl::detail {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
              "atl: saved campaigns need a 64-bit little-endian machine");

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <class... Arguments, template <class...> class Template>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t Size>
inline constexpr bool is_std_array<std::array<T, Size>> = true;

template <class T>
concept raw_number = (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) || std::is_enum_v<T>;
template <class T>
concept sequence = is_a<T, std::vector> || is_std_array<T> || std::is_same_v<T, std::string>;
template <class T>
concept nullable = is_a<T, std::optional> || is_a<T, std::shared_ptr>;
template <class T>
concept eigen_matrix = std::is_same_v<T, typename T::PlainObject> && raw_number<typename T::Scalar> &&
                       requires(T& matrix) { matrix.data(); };

// What a value is made of: its fields, or the arguments of its constructor. Void if that is not known.
template <class T>
auto parts_of(const T& value) {
  if constexpr (plain_struct<T>) {
    return fields_of(value);
  } else if constexpr (requires { requires is_a<decltype(value.parts()), std::tuple>; }) {
    return value.parts();
  } else if constexpr (is_a<T, boost::hana::tuple>) {
    return boost::hana::unpack(value, [](const auto&... parts) { return std::tie(parts...); });
  } else if constexpr (std::is_empty_v<T>) {
    return std::tuple();
  }
}

template <class T>
using parts_type = decltype(parts_of(std::declval<const T&>()));
template <class T>
using element_of = std::remove_cvref_t<decltype(*std::declval<T&>())>;

// Whether the archive can hold a `T`. `Outer` are the types that contain it, since a type may contain itself.
template <class T, class... Outer>
constexpr bool storable() {
  if constexpr (raw_number<T> || std::is_same_v<T, bool> || std::is_same_v<T, reaction_list> ||
                eigen_matrix<T> || (std::is_same_v<T, Outer> || ...)) {
    return true;
  } else if constexpr (sequence<T>) {
    return storable<typename T::value_type, Outer...>();
  } else if constexpr (nullable<T>) {
    return storable<element_of<T>, Outer...>();
  } else if constexpr (std::is_void_v<parts_type<T>>) {
    return false;
  } else {
    return []<class... Parts>(std::tuple<Parts...>*) {
      return (plain_struct<T> || std::is_constructible_v<T, std::remove_cvref_t<Parts>...>) &&
             (storable<std::remove_cvref_t<Parts>, T, Outer...>() && ...);
    }(static_cast<parts_type<T>*>(nullptr));
  }
}

class archive_writer {
 public:
  std::string bytes;

  template <class T>
  void put(const T& value) {
    if constexpr (raw_number<T> || std::is_same_v<T, bool>) {
      put_raw(&value, 1);
    } else if constexpr (std::is_same_v<T, reaction_list>) {
      put(value.width());
      put(std::vector<level>(value[0].data(), value[value.size()].data()));
    } else if constexpr (eigen_matrix<T>) {
      put(value.rows());
      put(value.cols());
      put_raw(value.data(), static_cast<std::size_t>(value.size()));
    } else if constexpr (sequence<T>) {
      put(value.size());
      if constexpr (raw_number<typename T::value_type>) {
        put_raw(value.data(), value.size());
      } else {
        for (const auto& each : value) put<typename T::value_type>(each);
      }
    } else if constexpr (nullable<T>) {
      put(static_cast<bool>(value));
      if (value) put(*value);
    } else {
      put(static_cast<std::uint8_t>(std::tuple_size_v<parts_type<T>>));
      std::apply([this](const auto&... parts) { (this->put(parts), ...); }, parts_of(value));
    }
  }

 private:
  template <class T>
  void put_raw(const T* values, std::size_t count) {
    if (count > 0) bytes.append(reinterpret_cast<const char*>(values), count * sizeof(T));
  }
};

class archive_reader {
 public:
  explicit archive_reader(std::string_view bytes) : rest_(bytes) {}

  static void expect(bool holds) { require(holds, "its contents do not match this program's types"); }
  [[nodiscard]] bool finished() const { return rest_.empty(); }

  template <class T>
  T get() {
    if constexpr (raw_number<T>) {
      T value;
      get_raw(&value, 1);
      return value;
    } else if constexpr (std::is_same_v<T, bool>) {
      return get<std::uint8_t>() != 0;
    } else if constexpr (std::is_same_v<T, reaction_list>) {
      const auto width = get<std::size_t>();
      const auto levels = get<std::vector<level>>();
      return reaction_list(reaction_span(levels.data(), width == 0 ? 0 : levels.size() / width, width));
    } else if constexpr (eigen_matrix<T>) {
      return get_matrix<T>();
    } else if constexpr (sequence<T>) {
      return get_sequence<T>();
    } else if constexpr (is_a<T, std::optional>) {
      return get<bool>() ? T(get<element_of<T>>()) : T();
    } else if constexpr (is_a<T, std::shared_ptr>) {
      return get<bool>() ? std::make_shared<element_of<T>>(get<element_of<T>>()) : T();
    } else if constexpr (plain_struct<T>) {
      return get_fields<T>();
    } else {
      return get_from_parts<T>(static_cast<parts_type<T>*>(nullptr));
    }
  }

 private:
  template <class T>
  void get_raw(T* values, std::size_t count) {
    expect(count <= rest_.size() / sizeof(T));
    if (count > 0) std::memcpy(values, rest_.data(), count * sizeof(T));
    rest_.remove_prefix(count * sizeof(T));
  }

  // Each element takes at least a byte, so a wrong count cannot ask for endless memory.
  std::size_t get_count() {
    const auto count = get<std::size_t>();
    expect(count <= rest_.size());
    return count;
  }

  template <class T>
  T get_matrix() {
    const auto rows = get<std::ptrdiff_t>();
    const auto columns = get<std::ptrdiff_t>();
    expect(rows >= 0 && columns >= 0 && (rows == 0 || columns <= std::ssize(rest_) / rows));
    T matrix;
    matrix.resize(rows, columns);
    get_raw(matrix.data(), static_cast<std::size_t>(matrix.size()));
    return matrix;
  }

  template <class T>
  T get_sequence() {
    using element = typename T::value_type;
    const std::size_t count = get_count();
    T values{};
    if constexpr (is_std_array<T>) {
      expect(count == values.size());
      for (element& each : values) each = get<element>();
    } else if constexpr (raw_number<element>) {
      values.resize(count);
      get_raw(values.data(), count);
    } else {
      values.reserve(count);
      for (std::size_t i = 0; i < count; ++i) values.push_back(get<element>());
    }
    return values;
  }

  // Fields that were added at the end after the file was written keep their defaults.
  template <class T>
  T get_fields() {
    T value{};
    std::size_t left = get<std::uint8_t>();
    const auto get_field = [&]<class Field>(Field& field) {
      if (left == 0) return;
      field = get<Field>();
      --left;
    };
    std::apply([&](auto&... fields) { (get_field(fields), ...); }, fields_of(value));
    expect(left == 0);
    return value;
  }

  template <class T, class... Parts>
  T get_from_parts(std::tuple<Parts...>* /*types*/) {
    expect(get<std::uint8_t>() == sizeof...(Parts));
    // Braces fix the order of the reads.
    return std::make_from_tuple<T>(
        std::tuple<std::remove_cvref_t<Parts>...>{get<std::remove_cvref_t<Parts>>()...});
  }

  std::string_view rest_;
};

}  // namespace atl::detail
