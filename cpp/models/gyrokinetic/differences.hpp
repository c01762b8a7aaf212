// Centred differences on a unit grid. `at(n)` is the value n points away.
#pragma once

#include <array>

#include "core/complex.hpp"

namespace alfven::gyrokinetic {

// Fourth order, as weights of the points -2 to 2.
inline constexpr std::array first_derivative_weights{1 / 12., -8 / 12., 0., 8 / 12., -1 / 12.};
inline constexpr std::array second_derivative_weights{-1 / 12., 16 / 12., -30 / 12., 16 / 12.,
                                                      -1 / 12.};

template <class At>
ALFVEN_INLINE auto first_derivative(const At& at) {
  constexpr auto& weight = first_derivative_weights;
  return weight[3] * (at(1) - at(-1)) + weight[4] * (at(2) - at(-2));
}

template <class At>
ALFVEN_INLINE auto second_derivative(const At& at) {
  constexpr auto& weight = second_derivative_weights;
  return weight[2] * at(0) + weight[3] * (at(1) + at(-1)) + weight[4] * (at(2) + at(-2));
}

template <class At>
ALFVEN_INLINE auto fourth_difference(const At& at) {
  return (at(2) + at(-2)) - 4.0 * (at(1) + at(-1)) + 6.0 * at(0);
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
