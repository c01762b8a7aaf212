// Ampere's law in vacuum: dE/dt = c curl H. The plasma's part is in plasma_current.hpp.
#pragma once

#include <cmath>

#include "models/full_wave/terms/components.hpp"

namespace alfven::full_wave {

struct Ampere {
  // Component c of E after a step. rise(i, axis) is the difference of H[i] along that axis, and
  // `courant` is c dt / dx along each.
  template <class C, class T, class Rise>
  ALFVEN_INLINE static T advanced(int c, T e, const Xyz<T>& courant, const Rise& rise) {
    const int a = (c + 1) % 3, b = (c + 2) % 3;
    if (a < C::dimensions) e = multiply_add(courant[a], rise(b, a), e);
    if (b < C::dimensions) e = multiply_add(-courant[b], rise(a, b), e);
    return e;
  }

  // c k dt for the shortest wave of the grid.
  static double largest_frequency(const Xyz<double>& courant) {
    return 2 * std::hypot(courant[0], courant[1], courant[2]);
  }
};

}  // namespace alfven::full_wave
