// Faraday's law: dH/dt = -c curl E.
#pragma once

#include <cmath>

#include "models/full_wave/terms/components.hpp"

namespace alfven::full_wave {

struct Faraday {
  // Component c of H after a step. rise(i, axis) is the difference of E[i] along that axis, and
  // `courant` is c dt / dx along each.
  template <class C, class T, class Rise>
  ALFVEN_INLINE static T advanced(int c, T h, const Xyz<T>& courant, const Rise& rise) {
    const int a = (c + 1) % 3, b = (c + 2) % 3;
    if (a < C::dimensions) h = multiply_add(-courant[a], rise(b, a), h);
    if (b < C::dimensions) h = multiply_add(courant[b], rise(a, b), h);
    return h;
  }

  // c k dt for the shortest wave of the grid.
  static double largest_frequency(const Xyz<double>& courant) {
    return 2 * std::hypot(courant[0], courant[1], courant[2]);
  }
};

}  // namespace alfven::full_wave
