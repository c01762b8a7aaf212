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

  ALFVEN_INLINE const T& operator()(int n) const { return values[n + Reach]; }
};

template <int Reach, class At>
ALFVEN_INLINE auto around(const At& at) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return Around<decltype(at(0)), Reach>{{at(I - Reach)...}};
  }(std::make_integer_sequence<int, 2 * Reach + 1>{});
}

template <class At>
ALFVEN_INLINE auto weighted_sum(const std::array<double, 5>& weights, const At& at) {
  return weights[0] * at(-2) + weights[1] * at(-1) + weights[2] * at(0) + weights[3] * at(1) +
         weights[4] * at(2);
}

// For weights whose middle one is 0.
template <class At>
ALFVEN_INLINE auto off_centre_sum(const std::array<double, 5>& weights, const At& at) {
  return weights[0] * at(-2) + weights[1] * at(-1) + weights[3] * at(1) + weights[4] * at(2);
}

// Fourth order, as weights of the points -2 to 2.
inline constexpr std::array first_derivative_weights{1 / 12., -8 / 12., 0., 8 / 12., -1 / 12.};
inline constexpr std::array second_derivative_weights{-1 / 12., 16 / 12., -30 / 12., 16 / 12.,
                                                      -1 / 12.};
inline constexpr std::array fourth_difference_weights{1., -4., 6., -4., 1.};

// Twelve times the first derivative, for a caller that can fold the twelfth into its own factor.
template <class At>
ALFVEN_INLINE auto twelve_derivatives(const At& at) {
  return 8.0 * (at(1) - at(-1)) - (at(2) - at(-2));
}

template <class At>
ALFVEN_INLINE auto first_derivative(const At& at) {
  return (1 / 12.) * twelve_derivatives(at);
}

template <class At>
ALFVEN_INLINE auto second_derivative(const At& at) {
  return weighted_sum(second_derivative_weights, at);
}

// Adds a symmetric stencil, but for its centre.
template <class T, class At>
ALFVEN_INLINE T plus_even_pairs(const T& total, const std::array<double, 2>& weights,
                                const At& at) {
  return total + weights[0] * (at(1) + at(-1)) + weights[1] * (at(2) + at(-2));
}

// The fifth-order upwind derivative is the sixth-order centred one less
// sign(v) sixth_difference / 60.
template <class At>
ALFVEN_INLINE auto sixth_order_derivative(const At& at) {
  return 0.75 * (at(1) - at(-1)) - 0.15 * (at(2) - at(-2)) + (1 / 60.) * (at(3) - at(-3));
}

template <class At>
ALFVEN_INLINE auto sixth_difference(const At& at) {
  return (at(3) + at(-3)) - 6.0 * (at(2) + at(-2)) + 15.0 * (at(1) + at(-1)) - 20.0 * at(0);
}

}  // namespace alfven::gyrokinetic
