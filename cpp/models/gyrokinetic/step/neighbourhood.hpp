// All that the linear terms need to know about one row, and the loop over rows that gathers it.
#pragma once

#include <type_traits>

#include "models/gyrokinetic/step/stencil.hpp"

namespace alfven::gyrokinetic {

// The terms that a species has, fixed at compile time so that the others cost nothing.
template <bool Electromagnetic, bool Collisional, bool FixedU, Scheme Differences>
struct Physics {
  static constexpr bool electromagnetic = Electromagnetic, collisional = Collisional;
  static constexpr bool fixed_u = FixedU, upwind = Differences == Scheme::upwind;
  static constexpr bool conservative = Differences == Scheme::conservative;
  static constexpr int z_reach = upwind ? 3 : 2, mu_reach = Collisional || FixedU ? 2 : 0;
};

// Calls body(Physics<...>{}).
template <class Body>
ALFVEN_INLINE void with_physics(const Tube& tube, int species, const Body& body) {
  const auto choose = [](bool value, const auto& next) {
    value ? next(std::true_type{}) : next(std::false_type{});
  };
  choose(tube.electromagnetic, [&](auto electromagnetic) {
    choose(tube.species[species].collision_frequency > 0, [&](auto collisional) {
      if (tube.scheme == Scheme::conservative) {
        body(Physics<electromagnetic, collisional, false, Scheme::conservative>{});
        return;
      }
      choose(!tube.fixed_mu, [&](auto fixed_u) {
        choose(tube.scheme == Scheme::upwind, [&](auto upwind) {
          constexpr Scheme scheme = upwind ? Scheme::upwind : Scheme::centred;
          body(Physics<electromagnetic, collisional, fixed_u, scheme>{});
        });
      });
    });
  });
}

template <class P>
struct Neighbourhood {
  const Tube& tube;
  const PlaneFactors& c;
  Index mode;
  double kx, ky, k_perp_squared;
  double outflow;  // at an end of the line, its sign times the share that it absorbs; else 0
  Around<Row, P::z_reach> z;
  Around<RowInMu, P::mu_reach> mu;
  const ComplexPack* padded;  // the row itself with its ghosts in v, or null if it has none
  double response;            // E / F(v)
  Complex phi, v_a;           // phi and v_s A
  Complex p;                  // E psi / F(v), so that g = f + F p

  // GCC drops the call of a lambda that only prefetches, unless it must inline it.
  ALFVEN_INLINE void prefetch_beyond(int k) const {
    unrolled<2 * P::z_reach + 1>([&](int i) ALFVEN_INLINE_LAMBDA { prefetch(z.values[i].h[k]); });
    unrolled<2 * P::mu_reach + 1>([&](int i) ALFVEN_INLINE_LAMBDA {
      if (i != P::mu_reach) prefetch(mu.values[i].h[k]);
    });
  }
};

template <class P, class Body>
ALFVEN_INLINE void for_each_row(const State& state, Plane plane, int first_ky, int end_ky,
                                const Body& body) {
  const Tube& tube = state.tube;
  const Stencil stencil(state, plane, P::conservative ? LineEnd::zero : tube.line_end);
  const PlaneFactors& factors = state.coefficients.of(tube.stored(plane));
  const double response = state.coefficients.response(tube.stored(plane));
  const double thermal_speed = tube.species[plane.species].thermal_speed;
  const Potentials* fields = state.fields + tube.stored_z(plane.z) * tube.modes();
  const double* k_perp_squared = &tube.k_perp_squared[tube.stored_z(plane.z) * tube.modes()];
  const int nkx = tube.nkx;
  const bool splits_v = tube.v.is_split();
  for (int j = first_ky; j < end_ky; ++j) {
    for (int i = 0; i < nkx; ++i) {
      const Index mode = Index{j} * nkx + i;
      const int end = P::conservative ? stencil.end_of_line(j, i) : 0;
      body(Neighbourhood<P>{
          .tube = tube,
          .c = factors,
          .mode = mode,
          .kx = tube.kx(j, i),
          .ky = tube.ky_values[j],
          .k_perp_squared = k_perp_squared[mode],
          .outflow = end == 0 ? 0.0 : end * tube.absorbed_share(plane.z, mode),
          .z = around<P::z_reach>([&](int n) { return stencil.along_z(n, j, i); }),
          .mu = around<P::mu_reach>([&](int n) { return stencil.along_mu(n, mode); }),
          .padded = splits_v ? stencil.with_v_ghosts(mode) : nullptr,
          .response = response,
          .phi = fields[mode].phi,
          .v_a = thermal_speed * fields[mode].a,
          .p = response * stencil.along_z(0, j, i).psi});
    }
  }
}

}  // namespace alfven::gyrokinetic
