// The electrons' current, dJ/dt = eps0 wp^2 E + Omega x J - nu J, stored as J dt / eps0.
//
// Both schemes solve (a - b x) Jmean = v, for the mean of the old and the new J, with
// b = Omega dt / 2 and a = 1 + nu dt / 2; the time-centred one adds w to a. The medium holds
// w = (wp dt / 2)^2, alpha = 2 a / (a^2 + b^2) and beta = alpha b / a.
#pragma once

#include "models/full_wave/yee.hpp"

namespace alfven::full_wave {

inline constexpr int plasma_weight = 0, damping = 1, gyration = 2;  // w, alpha, and beta's first

template <class F>
class Current {
 public:
  using Real = typename F::Real;
  using Vector = typename F::Vector;
  using Vectors = std::array<Vector, 3>;

  // On nodes, A averages each component of E along its own axis. Otherwise A = 1.
  Current(const Box& box, bool on_nodes)
      : density(box, F::e_bits, F::dimensions),
        medium(box, 3U | beta_bits << gyration, F::dimensions),
        on_nodes_(on_nodes) {}

  Patch<Real> density, medium;

  // Leapfrog: v = J + 2 w A E. Reads the row before of E, which must not have advanced yet.
  void advance(Patch<Real>& fields, Row row) {
    if (!(row = row.within(density.box()))) return;
    const auto e = vector_row(fields, electric, row), j = vector_row(density, 0, row);
    const Medium at(medium, row);
    const auto reach = reach_in(fields);
    for (int x = row.first; x < row.end; x += F::width) {
      Vectors old{}, v{};
      each([&](int c) {
        old[c] = get(j[c] + x);
        v[c] = old[c] + get(at.w + x) * (get(e[c] + x) + get(e[c] + x - reach[c]));
      });
      const Vectors twice_mean = at.solve(v, x);
      each([&](int c) { put(j[c] + x, twice_mean[c] - old[c]); });
    }
  }

  // Its part in Ampere's law, E -= A^T J. Reads the next row of J, which must have advanced.
  void act(Patch<Real>& fields, Row row) {
    if (!(row = row.within(density.box()))) return;
    const auto e = vector_row(fields, electric, row), j = vector_row(density, 0, row);
    const auto reach = reach_in(density);
    for (int x = row.first; x < row.end; x += F::width) {
      each([&](int c) {
        put(e[c] + x, get(e[c] + x) - Real{0.5} * (get(j[c] + x) + get(j[c] + x + reach[c])));
      });
    }
  }

  // Time-centred: v = J + w (E before the step + E after all its other terms), and E -= Jmean.
  void advance_with_field(Patch<Real>& fields, const std::array<Real*, 3> before, Row row) {
    if (!(row = row.within(density.box()))) return;
    const auto e = vector_row(fields, electric, row), j = vector_row(density, 0, row);
    const Medium at(medium, row);
    for (int x = row.first; x < row.end; x += F::width) {
      Vectors v{};
      each([&](int c) {
        v[c] = get(j[c] + x) + get(at.w + x) * (get(before[c] + x) + get(e[c] + x));
      });
      const Vectors twice_mean = at.solve(v, x);
      each([&](int c) {
        put(j[c] + x, twice_mean[c] - get(j[c] + x));
        put(e[c] + x, get(e[c] + x) - Real{0.5} * twice_mean[c]);
      });
    }
  }

  // The sum of |u|^2 = J^2 / 4 w over any cells of a row, and for a leapfrog of J . A E.
  double energy(Patch<Real>& fields, Row row, bool leapfrog) {
    if (!(row = row.within(density.box()))) return 0;
    const auto e = vector_row(fields, electric, row), j = vector_row(density, 0, row);
    const Real* w = medium(plasma_weight, row);
    const auto reach = reach_in(fields);
    const double half = leapfrog ? 0.5 : 0;
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int x = row.first; x < row.end; ++x) {
      const double inverse = 0.25 / (w[x] + 1e-300);
      each([&](int c) {
        total += j[c][x] * (j[c][x] * inverse + half * (e[c][x] + e[c][x - reach[c]]));
      });
    }
    return total;
  }

 private:
  static constexpr unsigned beta_bits = F::waves == Waves::both            ? 7
                                        : F::waves == Waves::extraordinary ? 4
                                                                           : 0;

  struct Medium {
    Medium(Patch<Real>& patch, const Row& row)
        : w(patch(plasma_weight, row)),
          alpha(patch(damping, row)),
          beta(vector_row(patch, gyration, row)) {}

    // 2 Jmean = alpha v + beta x v + beta (beta . v) / alpha. Vectors that overshoot have alpha 0.
    ALFVEN_INLINE Vectors solve(const Vectors& v, int x) const {
      const Vector a = get(alpha + x);
      if constexpr (F::waves == Waves::ordinary) {
        return {Vector{}, Vector{}, a * v[2]};
      } else if constexpr (F::waves == Waves::extraordinary) {
        const Vector b = get(beta[2] + x);
        return {a * v[0] - b * v[1], a * v[1] + b * v[0], Vector{}};
      } else {
        const Vectors b{get(beta[0] + x), get(beta[1] + x), get(beta[2] + x)};
        const Vector along = (b[0] * v[0] + b[1] * v[1] + b[2] * v[2]) / (a > 0 ? a : a + 1);
        return {a * v[0] + (b[1] * v[2] - b[2] * v[1]) + along * b[0],
                a * v[1] + (b[2] * v[0] - b[0] * v[2]) + along * b[1],
                a * v[2] + (b[0] * v[1] - b[1] * v[0]) + along * b[2]};
      }
    }

    const Real *w, *alpha;
    std::array<Real*, 3> beta;
  };

  template <class Body>
  ALFVEN_INLINE static void each(const Body& body) {
    unrolled<3>([&](int c) {
      if (F::has_e(c)) body(c);
    });
  }

  // From one of the two points that A averages to the other.
  ALFVEN_INLINE std::array<Index, 3> reach_in(const Patch<Real>& patch) const {
    const Index apart = F::dimensions > 1 && on_nodes_ ? 1 : 0;
    return {apart, apart * patch.stride(1), F::dimensions > 2 ? apart * patch.stride(2) : 0};
  }

  bool on_nodes_;
};

}  // namespace alfven::full_wave
