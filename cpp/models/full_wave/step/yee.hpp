// Faraday's and Ampere's laws on one row of the Yee grid, a vector of cells at a time.
#pragma once

#include "models/full_wave/step/patch.hpp"
#include "models/full_wave/terms/ampere.hpp"
#include "models/full_wave/terms/faraday.hpp"

namespace alfven::full_wave {

// Calls body(Components<...>{}) with the choices of a case.
template <class Body>
decltype(auto) with_components(int dimensions, Waves waves, const Body& body) {
  return with_dimensions(dimensions, [&](auto d) {
    if constexpr (d() < 3) {
      if (waves == Waves::ordinary) return body(Components<d(), Waves::ordinary>{});
      if (waves == Waves::extraordinary) return body(Components<d(), Waves::extraordinary>{});
    }
    return body(Components<d(), Waves::both>{});
  });
}

inline constexpr int electric = 0, magnetic = 3;  // the first components of the fields' patch

// What a kernel is compiled for: a precision, and the Components.
template <class RealType, class C>
struct Form : C {
  using Real = RealType;
  using Vector = typename Lanes<Real>::Vector;
  using Vectors = Xyz<Vector>;
  static constexpr int width = Lanes<Real>::width;
  static constexpr unsigned e_bits = C::has_e(0) + 2 * C::has_e(1) + 4 * C::has_e(2);
  static constexpr unsigned h_bits = C::has_h(0) + 2 * C::has_h(1) + 4 * C::has_h(2);
};

template <class Real>
using Courant = std::array<Real, 3>;  // c dt / dx along each axis

template <class Real>
ALFVEN_INLINE std::array<Real*, 3> vector_row(Patch<Real>& patch, int first, const Row& row) {
  return {patch(first, row), patch(first + 1, row), patch(first + 2, row)};
}

// These read and write x in the rows of a field that has the components of E.
template <class F>
ALFVEN_INLINE typename F::Vectors get_e(const Xyz<typename F::Real*>& rows, Index x) {
  typename F::Vectors values{};
  F::each_e([&](int c) { values[c] = get(rows[c] + x); });
  return values;
}

template <class F>
ALFVEN_INLINE void put_e(const Xyz<typename F::Real*>& rows, Index x, typename F::Vectors values) {
  F::each_e([&](int c) { put(rows[c] + x, values[c]); });
}

// The differences of a field, by component and axis.
template <class T>
using Rises = Xyz<Xyz<T>>;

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

  ALFVEN_INLINE Vectors e(Index x) const { return get_e<F>(e_, x); }

  ALFVEN_INLINE Vectors h(Index x) const {
    Vectors values{};
    F::each_h([&](int c) { values[c] = get(h_[c] + x); });
    return values;
  }

  ALFVEN_INLINE void set_e(Index x, const Vectors& e) const { put_e<F>(e_, x, e); }

  ALFVEN_INLINE void set_h(Index x, const Vectors& h) const {
    F::each_h([&](int c) { put(h_[c] + x, h[c]); });
  }

  // Reads the next row of E, which must not have advanced yet.
  template <class Layers>
  ALFVEN_INLINE void faraday(Vectors& h, const Vectors& e, Index x, const Layers& layers) const {
    Rises<Vector> rises{};
    F::each_e([&](int c) {
      each_across(c, [&](int axis) { rises[c][axis] = get(e_[c] + x + next_[axis]) - e[c]; });
    });
    layers.template stretch<magnetic>(rises, x);
    const auto rise = [&](int c, int axis) { return rises[c][axis]; };
    F::each_h([&](int c) { h[c] = Faraday::advanced<F>(c, h[c], courant_, rise); });
  }

  // Reads the row before of H, which must have advanced. `left` is the vector of H before `h`.
  template <class Layers>
  ALFVEN_INLINE void ampere(Vectors& e, const Vectors& h, const Vectors& left, Index x,
                            const Layers& layers) const {
    Rises<Vector> rises{};
    F::each_h([&](int c) {
      each_across(c, [&](int axis) {
        rises[c][axis] =
            h[c] - (axis == 0 ? one_back(left[c], h[c]) : get(h_[c] + x - next_[axis]));
      });
    });
    layers.template stretch<electric>(rises, x);
    const auto rise = [&](int c, int axis) { return rises[c][axis]; };
    F::each_e([&](int c) { e[c] = Ampere::advanced<F>(c, e[c], courant_, rise); });
  }

 private:
  // The axes along which a curl takes differences of component c.
  template <class Body>
  ALFVEN_INLINE static void each_across(int c, const Body& body) {
    unrolled<F::dimensions>([&](int axis) {
      if (axis != c) body(axis);
    });
  }

  std::array<Real*, 3> e_, h_;
  std::array<Index, 3> next_;
  Vectors courant_;
};

}  // namespace alfven::full_wave
