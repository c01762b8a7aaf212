// The electrons' current, dJ/dt = eps0 wp^2 E + Omega x J - nu J, stored as J dt / eps0.
//
// Both schemes solve (a - b x) Jmean = v, for the mean of the old and the new J, with
// b = Omega dt / 2 and a = 1 + nu dt / 2; the time-centred one adds w to a. The medium holds
// w = (wp dt / 2)^2, alpha = 2 a / (a^2 + b^2) and beta = alpha b / a.
#pragma once

#include "models/full_wave/step/yee.hpp"

namespace alfven::full_wave {

inline constexpr int plasma_weight = 0, damping = 1, gyration = 2;  // w, alpha, and beta's first

// A row of the medium.
template <class F>
struct Medium {
  using Real = typename F::Real;
  using Vector = typename F::Vector;
  using Vectors = typename F::Vectors;

  Medium(Patch<Real>& patch, const Row& row)
      : w(patch(plasma_weight, row)),
        alpha(patch(damping, row)),
        beta(vector_row(patch, gyration, row)) {}

  // The new J, from 2 Jmean = alpha v + beta x v + beta (beta . v) / alpha.
  ALFVEN_INLINE Vectors solve(const Vectors& old, const Vectors& v, Index x) const {
    const Vector a = get(alpha + x);
    Vectors j{};
    F::each_e([&](int c) { j[c] = multiply_add(a, v[c], -old[c]); });
    if constexpr (F::waves == Waves::extraordinary) {
      const Vector b = get(beta[2] + x);
      j = {multiply_add(-b, v[1], j[0]), multiply_add(b, v[0], j[1]), Vector{}};
    } else if constexpr (F::waves == Waves::both) {
      const Vectors b{get(beta[0] + x), get(beta[1] + x), get(beta[2] + x)};
      Vector along = multiply_add(b[0], v[0], multiply_add(b[1], v[1], b[2] * v[2]));
      along /= a > 0 ? a : 1 - Vector{};  // lanes beyond the plasma's box have alpha 0
      F::each_e([&](int c) {
        const int p = (c + 1) % 3, q = (c + 2) % 3;
        j[c] = multiply_add(along, b[c], multiply_add(b[p], v[q], multiply_add(-b[q], v[p], j[c])));
      });
    }
    return j;
  }

  const Real *w, *alpha;
  std::array<Real*, 3> beta;
};

template <class F>
class Current {
 public:
  using Real = typename F::Real;
  using Vector = typename F::Vector;
  using Vectors = typename F::Vectors;

  // On nodes, A averages each component of E along its own axis. Otherwise A = 1.
  Current(const Box& box, bool on_nodes)
      : density(box, F::e_bits, F::dimensions),
        medium(box, 3U | beta_bits << gyration, F::dimensions),
        on_nodes_(on_nodes) {}

  Patch<Real> density, medium;

  // Leapfrog: v = J + 2 w A E. Reads the row before of E, which must not have advanced yet.
  ALFVEN_INLINE auto advancing(Patch<Real>& fields, const Row& row) {
    return [e = vector_row(fields, electric, row), j = vector_row(density, 0, row),
            at = Medium<F>(medium, row), reach = reach_in(fields)](Index x) ALFVEN_INLINE_LAMBDA {
      Vectors old{}, v{};
      F::each_e([&](int c) {
        old[c] = get(j[c] + x);
        v[c] = multiply_add(get(at.w + x), get(e[c] + x) + get(e[c] + x - reach[c]), old[c]);
      });
      const Vectors next = at.solve(old, v, x);
      F::each_e([&](int c) { put(j[c] + x, next[c]); });
    };
  }

  // Its part in Ampere's law, E -= A^T J. Reads the next row of J, which must have advanced.
  ALFVEN_INLINE auto acting(const Row& row) {
    return [j = vector_row(density, 0, row), reach = reach_in(density)](
               Vectors& e, Index x) ALFVEN_INLINE_LAMBDA {
      F::each_e([&](int c) {
        e[c] = multiply_add(Real{-0.5} - Vector{}, get(j[c] + x) + get(j[c] + x + reach[c]), e[c]);
      });
    };
  }

  // The same two, each on its own, wherever a row meets the current's box.
  ALFVEN_INLINE void advance(Patch<Real>& fields, Row row) {
    row = row.within(density.box());
    if (!row) return;
    const auto step = advancing(fields, row);
    for (int x = row.first; x < row.end; x += F::width) step(x);
  }

  ALFVEN_INLINE void act(Patch<Real>& fields, Row row) {
    row = row.within(density.box());
    if (!row) return;
    const Yee<F> yee(fields, {}, row);
    const auto step = acting(row);
    for (int x = row.first; x < row.end; x += F::width) {
      Vectors e = yee.e(x);
      step(e, x);
      yee.set_e(x, e);
    }
  }

  // Time-centred: v = J + w (E before the step + E after all its other terms), and E -= Jmean.
  void advance_with_field(Patch<Real>& fields, const std::array<Real*, 3> before, Row row) {
    row = row.within(density.box());
    if (!row) return;
    const auto e = vector_row(fields, electric, row), j = vector_row(density, 0, row);
    const Medium<F> at(medium, row);
    for (int x = row.first; x < row.end; x += F::width) {
      Vectors old{}, v{};
      F::each_e([&](int c) {
        old[c] = get(j[c] + x);
        v[c] = multiply_add(get(at.w + x), get(before[c] + x) + get(e[c] + x), old[c]);
      });
      const Vectors next = at.solve(old, v, x);
      F::each_e([&](int c) {
        put(j[c] + x, next[c]);
        put(e[c] + x, get(e[c] + x) - Real{0.5} * (old[c] + next[c]));
      });
    }
  }

  // The sum of |u|^2 = J^2 / 4 w over any cells of a row, and for a leapfrog of J . A E.
  double energy(Patch<Real>& fields, Row row, bool leapfrog) {
    row = row.within(density.box());
    if (!row) return 0;
    const auto e = vector_row(fields, electric, row), j = vector_row(density, 0, row);
    const Real* w = medium(plasma_weight, row);
    const auto reach = reach_in(fields);
    const double half = leapfrog ? 0.5 : 0;
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int x = row.first; x < row.end; ++x) {
      const double inverse = 0.25 / (w[x] + 1e-300);
      F::each_e([&](int c) {
        total += j[c][x] * (j[c][x] * inverse + half * (e[c][x] + e[c][x - reach[c]]));
      });
    }
    return total;
  }

 private:
  static constexpr unsigned beta_bits = F::waves == Waves::both            ? 7
                                        : F::waves == Waves::extraordinary ? 4
                                                                           : 0;

  // From one of the two points that A averages to the other.
  ALFVEN_INLINE std::array<Index, 3> reach_in(const Patch<Real>& patch) const {
    const Index apart = F::dimensions > 1 && on_nodes_ ? 1 : 0;
    return {apart, apart * patch.stride(1), F::dimensions > 2 ? apart * patch.stride(2) : 0};
  }

  bool on_nodes_;
};

}  // namespace alfven::full_wave
