// Maxwell's equations in vacuum on one row of the Yee grid. H is stored as Z0 H, in V/m.
// E[c] lies half a cell beyond its node along c, and H[c] half a cell along the other two axes.
#pragma once

#include "models/full_wave/step/patch.hpp"

namespace alfven::full_wave {

// Across a field along z, and with nothing varying along it, the O-mode and the X-mode part.
enum class Waves { ordinary, extraordinary, both };

inline constexpr int electric = 0, magnetic = 3;  // the first components of the fields' patch

// What a kernel is compiled for.
template <class RealType, int Dimensions, Waves Kind>
struct Form {
  using Real = RealType;
  using Vector = typename Lanes<Real>::Vector;
  using Vectors = std::array<Vector, 3>;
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

template <class Real>
using Courant = std::array<Real, 3>;  // c dt / dx along each axis

template <class Real>
ALFVEN_INLINE std::array<Real*, 3> vector_row(Patch<Real>& patch, int first, const Row& row) {
  return {patch(first, row), patch(first + 1, row), patch(first + 2, row)};
}

template <class F>
class Yee {
 public:
  using Real = typename F::Real;
  using Vector = typename F::Vector;
  using Vectors = typename F::Vectors;

  Yee(Patch<Real>& fields, const Courant<Real>& courant, const Row& row)
      : e_(vector_row(fields, electric, row)),
        h_(vector_row(fields, magnetic, row)),
        next_{1, fields.stride(1), fields.stride(2)},
        courant_{courant[0] - Vector{}, courant[1] - Vector{}, courant[2] - Vector{}} {}

  ALFVEN_INLINE Vectors e(Index x) const {
    Vectors values{};
    F::each_e([&](int c) { values[c] = get(e_[c] + x); });
    return values;
  }

  ALFVEN_INLINE Vectors h(Index x) const {
    Vectors values{};
    F::each_h([&](int c) { values[c] = get(h_[c] + x); });
    return values;
  }

  ALFVEN_INLINE void set_e(Index x, const Vectors& e) const {
    F::each_e([&](int c) { put(e_[c] + x, e[c]); });
  }

  ALFVEN_INLINE void set_h(Index x, const Vectors& h) const {
    F::each_h([&](int c) { put(h_[c] + x, h[c]); });
  }

  // Faraday's law, dH/dt = -c curl E. Reads the next row of E, which must not have advanced yet.
  ALFVEN_INLINE void faraday(Vectors& h, const Vectors& e, Index x) const {
    const auto rise = [&](int c, int axis) { return get(e_[c] + x + next_[axis]) - e[c]; };
    F::each_h([&](int c) {
      const int a = (c + 1) % 3, b = (c + 2) % 3;
      if (a < F::dimensions) h[c] = multiply_add(-courant_[a], rise(b, a), h[c]);
      if (b < F::dimensions) h[c] = multiply_add(courant_[b], rise(a, b), h[c]);
    });
  }

  // Ampere's law, dE/dt = c curl H. Reads the row before of H, which must have advanced. `left` is
  // the vector of H before this one.
  ALFVEN_INLINE void ampere(Vectors& e, const Vectors& h, const Vectors& left, Index x) const {
    const auto rise = [&](int c, int axis) {
      return h[c] - (axis == 0 ? one_back(left[c], h[c]) : get(h_[c] + x - next_[axis]));
    };
    F::each_e([&](int c) {
      const int a = (c + 1) % 3, b = (c + 2) % 3;
      if (a < F::dimensions) e[c] = multiply_add(courant_[a], rise(b, a), e[c]);
      if (b < F::dimensions) e[c] = multiply_add(-courant_[b], rise(a, b), e[c]);
    });
  }

 private:
  std::array<Real*, 3> e_, h_;
  std::array<Index, 3> next_;
  Vectors courant_;
};

}  // namespace alfven::full_wave
