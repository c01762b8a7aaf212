// What every bindings.cpp needs to take a set-up from Python and show it arrays.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <initializer_list>
#include <vector>

namespace alfven {

// The attributes of a Python object, converted to whatever type they are assigned to.
class Attributes {
 public:
  explicit Attributes(nanobind::handle object) : object_(object) {}

  struct Value {
    nanobind::object value;

    template <class T>
      requires std::is_arithmetic_v<T>
    operator T() const {  // NOLINT(google-explicit-constructor)
      return nanobind::cast<T>(value);
    }
  };

  Value operator[](const char* name) const { return {object_.attr(name)}; }

  template <class T>
  void copy(const char* name, T& to) const {
    to = (*this)[name];
  }

  // An array of any shape, flattened in C order.
  void copy(const char* name, std::vector<double>& to) const {
    using Table = nanobind::ndarray<const double, nanobind::c_contig>;
    const auto table = nanobind::cast<Table>(object_.attr(name));
    to.assign(table.data(), table.data() + table.size());
  }

 private:
  nanobind::handle object_;
};

// C++ memory as a NumPy array of T. The binding's return policy says who owns it.
template <class T>
nanobind::ndarray<nanobind::numpy, T> view(void* data, std::initializer_list<int> shape) {
  const std::vector<std::size_t> sizes(shape.begin(), shape.end());
  return {data, sizes.size(), sizes.data()};
}

}  // namespace alfven
