// A plasma current and its medium: their storage, and their loops along a row.
#pragma once

#include "models/full_wave/step/yee.hpp"
#include "models/full_wave/terms/plasma_current.hpp"

namespace alfven::full_wave {

inline constexpr int plasma_weight = 0, damping = 1, gyration = 2;  // w, alpha, and beta's first

template <class F>
class Current {
 public:
  using Real = typename F::Real;
  using Vector = typename F::Vector;
  using Vectors = typename F::Vectors;

  // The current lies either on the nodes, or each component where that of E does.
  Current(const Box& box, bool on_nodes)
      : density(box, F::e_bits, F::dimensions),
        medium(box, 3U | beta_bits << gyration, F::dimensions),
        on_nodes_(on_nodes) {}

  Patch<Real> density, medium;

  // Returns J's leapfrog step at x. That reads the row before of E, which must not have advanced.
  ALFVEN_INLINE auto advancing(Patch<Real>& fields, const Row& row) {
    return [e = vector_row(fields, electric, row), j = vector_row(density, 0, row),
            at = medium_along(row), reach = reach_in(fields)](Index x) ALFVEN_INLINE_LAMBDA {
      Vectors below{};
      F::each_e([&](int c) { below[c] = get(e[c] + x - reach[c]); });
      put_e<F>(j, x, LeapfrogCurrent::advanced<F>(get_e<F>(j, x), below, get_e<F>(e, x), at(x)));
    };
  }

  // Returns its part in Ampere's law at x. That reads the next row of J, which must have advanced.
  ALFVEN_INLINE auto acting(const Row& row) {
    return [j = vector_row(density, 0, row), reach = reach_in(density)](Vectors& e, Index x)
               ALFVEN_INLINE_LAMBDA {
                 F::each_e([&](int c) {
                   e[c] = LeapfrogCurrent::acted_on(e[c], get(j[c] + x), get(j[c] + x + reach[c]));
                 });
               };
  }

  // These run the two functions above, each in its own loop, where a row meets the current's box.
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

  // The time-centred step of J and E. `before` is a copy of the row of E from before the step.
  void advance_with_field(Patch<Real>& fields, const std::array<Real*, 3> before, Row row) {
    row = row.within(density.box());
    if (!row) return;
    const auto e = vector_row(fields, electric, row), j = vector_row(density, 0, row);
    const auto at = medium_along(row);
    for (int x = row.first; x < row.end; x += F::width) {
      Vectors current = get_e<F>(j, x), field = get_e<F>(e, x);
      TimeCentredCurrent::advance<F>(current, field, get_e<F>(before, x), at(x));
      put_e<F>(j, x, current);
      put_e<F>(e, x, field);
    }
  }

  // The sum over any cells of a row of J^2 / 4 w, and for a leapfrog also of J . E.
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

  // Returns the medium as a function of x.
  ALFVEN_INLINE auto medium_along(const Row& row) {
    return [w = medium(plasma_weight, row), alpha = medium(damping, row),
            beta = vector_row(medium, gyration, row)](Index x) ALFVEN_INLINE_LAMBDA {
      Medium<Vector> at{get(w + x), get(alpha + x), {}};
      unrolled<3>([&](int c) {
        if (beta_bits >> c & 1) at.beta[c] = get(beta[c] + x);
      });
      return at;
    };
  }

  // The offset between the two points of E beside a node, by component.
  ALFVEN_INLINE std::array<Index, 3> reach_in(const Patch<Real>& patch) const {
    const Index apart = F::dimensions > 1 && on_nodes_ ? 1 : 0;
    return {apart, apart * patch.stride(1), F::dimensions > 2 ? apart * patch.stride(2) : 0};
  }

  bool on_nodes_;
};

}  // namespace alfven::full_wave
