// What the terms of the full-wave model share: the components of the fields, and the number types.
// H is stored as Z0 H, in V/m. On the Yee grid E[c] lies half a cell beyond its node along c, and
// H[c] half a cell along the other two axes.
//
// Each formula is a template on its number type T: the CPU's vector, a scalar, or Counted.
#pragma once

#include <array>

#include "core/counted.hpp"
#include "core/lanes.hpp"

namespace alfven::full_wave {

template <class T>
using Xyz = std::array<T, 3>;

// The O-mode and the X-mode are independent if B0 lies along z and nothing varies along it.
enum class Waves { ordinary, extraordinary, both };

// The components of E and H that these waves have in so many dimensions.
template <int Dimensions, Waves Kind>
struct Components {
  static constexpr int dimensions = Dimensions;
  static constexpr Waves waves = Kind;

  static constexpr bool has_e(int c) {
    return Kind == Waves::both || (c == 2) == (Kind == Waves::ordinary);
  }

  static constexpr bool has_h(int c) {
    return (Dimensions > 1 || c > 0) && (Kind == Waves::both || !has_e(c));
  }

  template <class Body>
  ALFVEN_INLINE static void each_e(const Body& body) {
    if constexpr (has_e(0)) body(0);
    if constexpr (has_e(1)) body(1);
    if constexpr (has_e(2)) body(2);
  }

  template <class Body>
  ALFVEN_INLINE static void each_h(const Body& body) {
    if constexpr (has_h(0)) body(0);
    if constexpr (has_h(1)) body(1);
    if constexpr (has_h(2)) body(2);
  }
};

// The formulas name each fused a b + c, so that a cell is rounded alike in whichever loop it lies.
using alfven::multiply_add;
ALFVEN_INLINE double multiply_add(double a, double b, double c) { return a * b + c; }
inline Counted multiply_add(Counted a, Counted b, Counted c) { return a * b + c; }

}  // namespace alfven::full_wave
