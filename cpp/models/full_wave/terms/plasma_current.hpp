// A current of electrons, which is stored as J dt / eps0:
//
//   dJ/dt = eps0 wp^2 E + Omega x J - nu J,    dE/dt -= J / eps0.
//
// The cold fluid is one such current, and cyclotron absorption is another. Both schemes solve
// (a - b x) Jmean = v for the mean of the old and the new J, with b = Omega dt / 2 and
// a = 1 + nu dt / 2. The time-centred scheme adds w to a.
#pragma once

#include <cmath>

#include "models/full_wave/terms/components.hpp"

namespace alfven::full_wave {

// The plasma at one point.
template <class T>
struct Medium {
  T w;          // (wp dt / 2)^2
  T alpha;      // 2 a / (a^2 + b^2), and 0 outside the plasma
  Xyz<T> beta;  // alpha b / a
};

// The new J, from 2 Jmean = alpha v + beta x v + beta (beta . v) / alpha, with v = J + w e_sum.
template <class C, class T>
ALFVEN_INLINE Xyz<T> driven_current(const Xyz<T>& old, const Xyz<T>& e_sum, const Medium<T>& at) {
  const Xyz<T>& beta = at.beta;
  Xyz<T> v{}, j{};
  C::each_e([&](int c) {
    v[c] = multiply_add(at.w, e_sum[c], old[c]);
    j[c] = multiply_add(at.alpha, v[c], -old[c]);
  });
  if constexpr (C::waves == Waves::extraordinary) {
    j = {multiply_add(-beta[2], v[1], j[0]), multiply_add(beta[2], v[0], j[1]), T{}};
  } else if constexpr (C::waves == Waves::both) {
    const T along = multiply_add(beta[0], v[0], multiply_add(beta[1], v[1], beta[2] * v[2])) /
                    max(at.alpha, 1e-37F - T{});
    C::each_e([&](int c) {
      const int p = (c + 1) % 3, q = (c + 2) % 3;
      const T turned = multiply_add(beta[p], v[q], multiply_add(-beta[q], v[p], j[c]));
      j[c] = multiply_add(along, beta[c], turned);
    });
  }
  return j;
}

// J is half a step from E. If J lies on the nodes, each component is between two points of E, and
// the reverse. Otherwise the two points are the same.
struct LeapfrogCurrent {
  template <class C, class T>
  ALFVEN_INLINE static Xyz<T> advanced(const Xyz<T>& j, const Xyz<T>& e_below,
                                       const Xyz<T>& e_above, const Medium<T>& at) {
    Xyz<T> e_sum{};
    C::each_e([&](int c) { e_sum[c] = e_below[c] + e_above[c]; });
    return driven_current<C>(j, e_sum, at);
  }

  // A component of E, less the mean of the two currents beside it.
  template <class T>
  ALFVEN_INLINE static T acted_on(T e, T j_below, T j_above) {
    return multiply_add(-0.5F - T{}, j_below + j_above, e);
  }

  // wp dt. Gyration and collisions are implicit, and do not count.
  static double largest_frequency(double w) { return 2 * std::sqrt(w); }
};

// J is at the same time and place as E, and the two are solved for together.
struct TimeCentredCurrent {
  // `e` has had all the other terms of the step.
  template <class C, class T>
  ALFVEN_INLINE static void advance(Xyz<T>& j, Xyz<T>& e, const Xyz<T>& e_before,
                                    const Medium<T>& at) {
    Xyz<T> e_sum{};
    C::each_e([&](int c) { e_sum[c] = e_before[c] + e[c]; });
    const Xyz<T> next = driven_current<C>(j, e_sum, at);
    C::each_e([&](int c) { e[c] = multiply_add(-0.5F - T{}, j[c] + next[c], e[c]); });
    j = next;
  }

  // The scheme is implicit, and stable at any density.
  static double largest_frequency(double /*w*/) { return 0; }
};

}  // namespace alfven::full_wave
