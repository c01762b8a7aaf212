// What the terms of Ohm's law are given: the fields and moments round one edge of the mesh. The
// edge lies along the axis a, and the axes b and c follow it in cyclic order.
//
// Each formula is a template on its number type T: the CPU's vector in a run, a scalar for the
// step limit in `alfven check`, or Counted for the operation count.
#pragma once

#include <cmath>

#include "core/counted.hpp"
#include "core/simd.hpp"
#include "models/hybrid_vlasov/setup.hpp"

namespace alfven::hybrid_vlasov {

using alfven::sqrt;
using std::sqrt;

template <class T>
ALFVEN_INLINE T at_least(T value, double floor) {
  return max(value, floor - T{});
}

template <class T>
ALFVEN_INLINE T at_most(T value, double ceiling) {
  return min(value, ceiling - T{});
}

// `value` where `test` is positive, and 0 elsewhere.
template <class T>
ALFVEN_INLINE T where_positive(T test, T value) {
  return test > 0 ? value : T{};
}
inline Counted where_positive(Counted test, Counted value) { return max(test, value); }

template <class T>
struct Abc {
  T a, b, c;
};

template <class T>
ALFVEN_INLINE T squared(const Abc<T>& v) {
  return v.a * v.a + v.b * v.b + v.c * v.c;
}

// Values are a function: f(0) is at the edge's own index, and f(step.b) at the next one along b.
template <class Values>
struct Edge {
  using T = decltype(Values{}(0));

  Abc<Index> step;     // 0 along an axis of one cell
  Abc<double> per_dx;  // the inverse size of a cell, and 0 likewise
  Abc<T> b0;
  Abc<Values> b1, current;                                  // on faces, and on edges
  Values u_b, u_c, charge_density, mass_density, pressure;  // of the ions, on centres

  // The mean over the four cells round the edge, or round the one at `from`.
  ALFVEN_INLINE T mean_round(const Values& f, Index from = 0) const {
    return mean_of_four(f, from, -step.b, -step.c);
  }

  // The mean of the nearest faces, with B0.
  ALFVEN_INLINE Abc<T> magnetic() const {
    return {b0.a + 0.5 * (mean_round(b1.a) + mean_round(b1.a, step.a)),
            b0.b + 0.5 * (b1.b(0) + b1.b(-step.c)), b0.c + 0.5 * (b1.c(0) + b1.c(-step.b))};
  }

  ALFVEN_INLINE Abc<T> current_density() const {
    return {current.a(0), mean_of_four(current.b, 0, step.a, -step.b),
            mean_of_four(current.c, 0, step.a, -step.c)};
  }

  // The values on the low and the high side of the edge, of a field that has one point on each.
  ALFVEN_INLINE static std::array<T, 2> either_side(const Values& f, Index across) {
    return {f(-across) + 0.5 * limited_change(f, -across, across),
            f(0) - 0.5 * limited_change(f, 0, across)};
  }

  // One of the four cells round the edge. A side is 0 below it and 1 above.
  ALFVEN_INLINE Index cell(int side_b, int side_c) const {
    return (side_b - 1) * step.b + (side_c - 1) * step.c;
  }

  // The value at the edge, as that cell extrapolates it.
  ALFVEN_INLINE T from_cell(const Values& f, int side_b, int side_c) const {
    const Index at = cell(side_b, side_c);
    return f(at) + (0.5 - side_b) * limited_change(f, at, step.b) +
           (0.5 - side_c) * limited_change(f, at, step.c);
  }

 private:
  ALFVEN_INLINE static T mean_of_four(const Values& f, Index at, Index one, Index other) {
    return 0.25 * ((f(at) + f(at + one)) + (f(at + other) + f(at + one + other)));
  }

  // Van Leer's limited change across a cell.
  ALFVEN_INLINE static T limited_change(const Values& f, Index at, Index along) {
    if (along == 0) return T{};
    const T below = f(at) - f(at - along), above = f(at + along) - f(at);
    const T product = below * above;
    return where_positive(product, 2 * product / (below + above));
  }
};

}  // namespace alfven::hybrid_vlasov
