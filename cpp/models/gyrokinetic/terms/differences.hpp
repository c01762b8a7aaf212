// Centred differences on a unit grid. `at(n)` is the value n points away.
#pragma once

#include <array>
#include <utility>

#include "core/complex.hpp"

namespace alfven::gyrokinetic {

// Values at the points -Reach to Reach.
template <class T, int Reach>
struct Around {
  std::array<T, 2 * Reach + 1> values;

  ALFVEN_INLINE constexpr const T& operator()(int n) const { return values[n + Reach]; }
  ALFVEN_INLINE T& operator()(int n) { return values[n + Reach]; }
};

template <int Reach, class At>
ALFVEN_INLINE auto around(const At& at) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return Around<decltype(at(0)), Reach>{{at(I - Reach)...}};
  }(std::make_integer_sequence<int, 2 * Reach + 1>{});
}

// The sum of at(n) over n = -Reach to Reach, without 0.
template <int Reach, class At>
ALFVEN_INLINE auto neighbour_sum(const At& at) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return (... + at(I < Reach ? I - Reach : I - Reach + 1));
  }(std::make_integer_sequence<int, 2 * Reach>{});
}

template <class T, int Reach, class At>
ALFVEN_INLINE auto weighted_sum(const Around<T, Reach>& weights, const At& at) {
  return neighbour_sum<Reach>([&](int n) { return weights(n) * at(n); }) + weights(0) * at(0);
}

// Derivatives of fourth order, each with its largest eigenvalue.
inline constexpr Around<double, 2> first_derivative_weights{1 / 12., -8 / 12., 0, 8 / 12.,
                                                            -1 / 12.};
inline constexpr double largest_first_derivative = 1.372;
inline constexpr Around<double, 2> second_derivative_weights{-1 / 12., 16 / 12., -30 / 12.,
                                                             16 / 12., -1 / 12.};
inline constexpr double largest_second_derivative = 16 / 3.;

inline constexpr Around<double, 3> sixth_order_derivative_weights{-1 / 60., 0.15,  -0.75,  0,
                                                                  0.75,     -0.15, 1 / 60.};
inline constexpr Around<double, 3> sixth_difference_weights{1, -6, 15, -20, 15, -6, 1};

}  // namespace alfven::gyrokinetic
