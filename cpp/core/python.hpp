// What every bindings.cpp needs to take a set-up from Python and show it arrays.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <cstring>
#include <initializer_list>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace alfven {

namespace nb = nanobind;
using nb::literals::operator""_a;  // NOLINT(misc-unused-using-decls)
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

namespace detail {

// How Python gives a field of type T.
template <class T>
struct Given {
  using Type = T;
  static T converted(const Type& value) { return value; }
};

// A table is an array of any shape, flattened in C order. Its rows may be records of doubles.
template <class T>
  requires(std::is_trivially_copyable_v<T> && !std::integral<T> && !requires { T::field_names; })
struct Given<std::vector<T>> {
  using Type = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
  static std::vector<T> converted(const Type& table) {
    if (table.nbytes() % sizeof(T) != 0) throw std::length_error("a table ends within a row");
    std::vector<T> rows(table.nbytes() / sizeof(T));
    if (!rows.empty()) std::memcpy(static_cast<void*>(rows.data()), table.data(), table.nbytes());
    return rows;
  }
};

template <class T, class... Fields, std::size_t... I>
void bind_fields(nb::class_<T>& bound, std::tuple<Fields&...>* /*fields*/,
                 std::index_sequence<I...> /*places*/) {
  std::array<std::string, sizeof...(I)> names;
  std::istringstream list(T::field_names);
  for (std::string& name : names) std::getline(list >> std::ws, name, ',');
  bound.def(
      "__init__",
      [](T* self, const typename Given<Fields>::Type&... values) {
        T setup{};
        T::every_field_must_be_listed(setup);
        setup.tied_fields() = std::tuple(Given<Fields>::converted(values)...);
        new (self) T(std::move(setup));
      },
      nb::kw_only(), nb::arg(names[I].c_str())...);
}

}  // namespace detail

// Binds a struct that lists its ALFVEN_FIELDS. Its constructor needs each of them by name.
template <class T>
nb::class_<T> bind_setup(nb::module_& m, const char* name) {
  using Fields = decltype(std::declval<T&>().tied_fields());
  nb::class_<T> bound(m, name);
  detail::bind_fields(bound, static_cast<Fields*>(nullptr),
                      std::make_index_sequence<std::tuple_size_v<Fields>>{});
  return bound;
}

// The values of an array of any shape, which must have so many.
inline std::span<double> sized(const nb::ndarray<double, nb::c_contig>& array,
                               std::ptrdiff_t size) {
  if (std::cmp_not_equal(array.size(), size)) {
    throw std::invalid_argument("an array has the wrong size");
  }
  return {array.data(), array.size()};
}

// C++ memory as a NumPy array of T. The binding's return policy says who owns it.
template <class T>
nb::ndarray<nb::numpy, T> view(void* data, std::initializer_list<int> shape) {
  const std::vector<std::size_t> sizes(shape.begin(), shape.end());
  return {data, sizes.size(), sizes.data()};
}

}  // namespace alfven
