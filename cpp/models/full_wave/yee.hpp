// Maxwell's equations in vacuum on one row of the Yee grid. H is stored as Z0 H, in V/m.
// E[c] lies half a cell beyond its node along c, and H[c] half a cell along the other two axes.
#pragma once

#include "models/full_wave/patch.hpp"

namespace alfven::full_wave {

// Across a field along z, and with nothing varying along it, the O-mode and the X-mode part.
enum class Waves { ordinary, extraordinary, both };

inline constexpr int electric = 0, magnetic = 3;  // the first components of the fields' patch

// What a kernel is compiled for.
template <class RealType, int Dimensions, Waves Kind>
struct Form {
  using Real = RealType;
  using Vector = typename Lanes<Real>::Vector;
  static constexpr int dimensions = Dimensions, width = Lanes<Real>::width;
  static constexpr Waves waves = Kind;

  static constexpr bool has_e(int c) {
    return Kind == Waves::both || (c == 2) == (Kind == Waves::ordinary);
  }

  static constexpr bool has_h(int c) {
    return (Dimensions > 1 || c > 0) && (Kind == Waves::both || !has_e(c));
  }

  static constexpr unsigned e_bits = has_e(0) + 2 * has_e(1) + 4 * has_e(2);
  static constexpr unsigned h_bits = has_h(0) + 2 * has_h(1) + 4 * has_h(2);
};

template <class Real>
using Courant = std::array<Real, 3>;  // c dt / dx along each axis

template <class Real>
ALFVEN_INLINE std::array<Real*, 3> vector_row(Patch<Real>& patch, int first, const Row& row) {
  return {patch(first, row), patch(first + 1, row), patch(first + 2, row)};
}

// Faraday's law, dH/dt = -c curl E. Reads the next row of E, which must not have advanced yet.
template <class F, class Real = typename F::Real>
void faraday(Patch<Real>& fields, const Courant<Real> courant, const Row row) {
  const auto e = vector_row(fields, electric, row), h = vector_row(fields, magnetic, row);
  const std::array<Index, 3> next{1, fields.stride(1), fields.stride(2)};
  for (int x = row.first; x < row.end; x += F::width) {
    typename F::Vector here[3]{};
    unrolled<3>([&](int c) {
      if (F::has_e(c)) here[c] = get(e[c] + x);
    });
    unrolled<3>([&](int c) {
      if (!F::has_h(c)) return;
      const int a = (c + 1) % 3, b = (c + 2) % 3;
      auto value = get(h[c] + x);
      if (a < F::dimensions) value -= courant[a] * (get(e[b] + x + next[a]) - here[b]);
      if (b < F::dimensions) value += courant[b] * (get(e[a] + x + next[b]) - here[a]);
      put(h[c] + x, value);
    });
  }
}

// Ampere's law, dE/dt = c curl H. Reads the row before of H, which must have advanced.
template <class F, class Real = typename F::Real>
void ampere(Patch<Real>& fields, const Courant<Real> courant, const Row row) {
  const auto e = vector_row(fields, electric, row), h = vector_row(fields, magnetic, row);
  const std::array<Index, 3> next{1, fields.stride(1), fields.stride(2)};
  for (int x = row.first; x < row.end; x += F::width) {
    typename F::Vector here[3]{};
    unrolled<3>([&](int c) {
      if (F::has_h(c)) here[c] = get(h[c] + x);
    });
    unrolled<3>([&](int c) {
      if (!F::has_e(c) || (F::dimensions == 1 && c == 0)) return;
      const int a = (c + 1) % 3, b = (c + 2) % 3;
      auto value = get(e[c] + x);
      if (a < F::dimensions) value += courant[a] * (here[b] - get(h[b] + x - next[a]));
      if (b < F::dimensions) value -= courant[b] * (here[a] - get(h[a] + x - next[b]));
      put(e[c] + x, value);
    });
  }
}

}  // namespace alfven::full_wave
