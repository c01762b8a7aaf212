// The linear terms of the gyrokinetic equation, all in one visit to each row:
//
//   dh/dt = -i wd (f + E psi) + i w* E X        magnetic drift, gradient drive
//           - v_s v / (B J) (Dz f + E Dz psi)   streaming
//           + v_s mu B' / (B J) Dv f            mirror force
//           - v_s v u B' / (2 B^2 J) (Du f + E Du psi)    on the grid of fixed u only
//           + damping along z + C[g]
//
// with f = h - E v_s v J0 A, g = f + E psi, psi = J0 phi and X = J0 (phi - v_s v A). Neither f, g
// nor dh/dt is ever stored: a `sink` takes them while they are in registers.
#pragma once

#include "models/gyrokinetic/differences.hpp"
#include "models/gyrokinetic/stencil.hpp"

namespace alfven::gyrokinetic {

// One vector of a row.
struct Terms {
  ComplexPack f, g;
  ComplexPack hamiltonian, damping, collisions;  // dh/dt is their sum

  ALFVEN_INLINE ComplexPack dh_dt() const { return hamiltonian + damping + collisions; }
};

// Values at the points -Reach to Reach of a stencil.
template <class T, int Reach>
struct Around {
  std::array<T, 2 * Reach + 1> values;

  template <class At>
  ALFVEN_INLINE static Around of(const At& at) {
    Around around;
    unrolled<2 * Reach + 1>([&](int i) { around.values[i] = at(i - Reach); });
    return around;
  }
  ALFVEN_INLINE const T& operator()(int n) const { return values[n + Reach]; }
};

template <class At>
ALFVEN_INLINE auto weighted_sum(const std::array<double, 5>& weights, const At& at) {
  return weights[0] * at(-2) + weights[1] * at(-1) + weights[2] * at(0) + weights[3] * at(1) +
         weights[4] * at(2);
}

// The terms that a case has, fixed at compile time so that the others cost nothing.
template <bool Electromagnetic, bool Upwind, bool CouplesMu>
struct Physics {
  static constexpr bool electromagnetic = Electromagnetic, upwind = Upwind, couples_mu = CouplesMu;
};

template <class P, class Sink>
[[gnu::flatten]] void linear_terms_of(const State& state, Plane plane, int first_ky, int end_ky,
                                      Sink sink) {
  constexpr int z_reach = P::upwind ? 3 : 2, mu_reach = P::couples_mu ? 2 : 0;
  const Tube& tube = state.tube;
  const Stencil stencil(state, plane, tube.line_end);
  const Velocities* velocities = state.coefficients.velocities();
  const PlaneFactors c = state.coefficients.of(tube.stored(plane));
  const double response = state.coefficients.response(tube.stored(plane));
  const double nu = tube.species[plane.species].collision_frequency;
  const double z_diffusion = tube.z_diffusion, inverse_dv = 1 / tube.dv;
  const bool split_v = tube.v.is_split(), fixed_u = !tube.fixed_mu;
  const int packs = tube.packs(), nkx = tube.nkx;

  for (int j = first_ky; j < end_ky; ++j) {
    for (int i = 0; i < nkx; ++i) {
      const Index mode = Index{j} * nkx + i;
      const auto z_rows = Around<Row, z_reach>::of([&](int n) { return stencil.along_z(n, j, i); });
      const auto mu_rows =
          Around<Row, mu_reach>::of([&](int n) { return stencil.along_mu(n, mode); });
      Row row = z_rows(0);
      if (split_v) row.h = stencil.with_v_ghosts(mode);

      // What does not depend on v. E psi = F(v) p.
      const double kx = tube.kx_values[i], ky = tube.ky_values[j];
      const double drift_x = kx * tube.drift_x[plane.z];
      const double grad_b_drift = c.t_over_e * c.mu_b * (drift_x + ky * tube.drift_y[plane.z]);
      const double curvature_drift = c.t_over_e * (drift_x + ky * tube.curvature_y[plane.z]);
      const Complex p = response * row.psi;
      const Complex dz_p = response * first_derivative([&](int n) { return z_rows(n).psi; });
      // Collisions act on f + F(v) p_collided, which is g unless they leave out the Larmor radius.
      Complex p_collided{}, du_p{}, u_collisions_of_p{};
      double collision_diagonal = 0;
      if constexpr (P::couples_mu) {
        const double b = c.gyro_diffusion * tube.k_perp_squared[plane.z * tube.modes() + mode];
        collision_diagonal = 3 - b;
        if (fixed_u) {
          du_p = response * weighted_sum(c.u_advection, [&](int n) { return mu_rows(n).psi; });
        }
        if (tube.gyro_collisions) {
          p_collided = p;
          u_collisions_of_p = weighted_sum(
              c.u_collisions, [&](int n) { return stencil.response_along_mu(n) * mu_rows(n).psi; });
        }
      }

      const auto f_of = [&](const Row& of, int k) {
        if constexpr (P::electromagnetic) return of.h[k] - velocities[k].v_f * of.a;
        return of.h[k];
      };
      const auto collided = [&](int k) {
        if constexpr (P::couples_mu) return f_of(row, k) + velocities[k].f * p_collided;
        return f_of(row, k);
      };

      sink.begin_row(mode, row);
      ComplexPack below = split_v ? collided(-1) : ComplexPack{}, here = collided(0);
      for (int k = 0; k < packs; ++k) {
        const Velocities& at = velocities[k];
        const ComplexPack above = k + 1 < packs || split_v ? collided(k + 1) : ComplexPack{};
        const Around<ComplexPack, 2> along_v{{window<lanes - 2>(below, here),
                                              window<lanes - 1>(below, here), here,
                                              window<1>(here, above), window<2>(here, above)}};
        const auto f_along_z = Around<ComplexPack, z_reach>::of(
            [&](int n) { return f_of(n == 0 ? row : z_rows(n), k); });
        Terms t{};
        t.f = f_along_z(0);
        t.g = t.f + at.f * p;

        // Magnetic drift and gradient drive.
        const Pack omega_drift = grad_b_drift + curvature_drift * at.v_squared;
        const Pack omega_star = ky * c.drive + ky * c.drive_v_squared * at.v_squared;
        ComplexPack e_x = at.f * p;
        if constexpr (P::electromagnetic) e_x -= at.v_f * row.a;
        t.hamiltonian = times_i(omega_star * e_x - omega_drift * t.g);

        // Streaming, and the damping that goes with its differences.
        const Pack streaming = c.streaming * at.v;
        if constexpr (P::upwind) {
          t.hamiltonian -= streaming * (sixth_order_derivative(f_along_z) + at.f * dz_p);
          t.damping = (abs(streaming) * (1 / 60.)) * sixth_difference(f_along_z);
        } else {
          t.hamiltonian -= streaming * (first_derivative(f_along_z) + at.f * dz_p);
          t.damping = -z_diffusion * fourth_difference(f_along_z);
        }

        // Mirror force.
        const ComplexPack dv_collided = first_derivative(along_v);
        if constexpr (!P::couples_mu) {
          t.hamiltonian += c.mirror * dv_collided;
        } else {
          t.hamiltonian += c.mirror * (dv_collided - at.dv_f * p_collided);
          const auto f_along_mu =
              Around<ComplexPack, 2>::of([&](int n) { return n == 0 ? t.f : f_of(mu_rows(n), k); });
          if (fixed_u) {
            t.hamiltonian -= at.v * (weighted_sum(c.u_advection, f_along_mu) + at.f * du_p);
          }

          // Lenard-Bernstein: nu (g_vv + v g_v + g_uu + (u + 1/u) g_u + (3 - b) g).
          t.collisions = nu * (inverse_dv * inverse_dv * second_derivative(along_v) +
                               (inverse_dv * at.v) * dv_collided + collision_diagonal * here +
                               weighted_sum(c.u_collisions, f_along_mu) + at.f * u_collisions_of_p);
        }
        sink.take(mode * packs + k, at, t);
        below = here;
        here = above;
      }
      sink.end_row(mode);
    }
  }
}

// Hands the terms of these ky rows of a plane to `sink`.
template <class Sink>
void linear_terms(const State& state, Plane plane, int first_ky, int end_ky, const Sink& sink) {
  const Tube& tube = state.tube;
  const auto choose = [](bool value, const auto& body) {
    value ? body(std::true_type{}) : body(std::false_type{});
  };
  const bool collisional = tube.species[plane.species].collision_frequency > 0;
  choose(tube.electromagnetic, [&](auto electromagnetic) {
    choose(tube.upwind, [&](auto upwind) {
      choose(collisional || !tube.fixed_mu, [&](auto couples_mu) {
        linear_terms_of<Physics<electromagnetic, upwind, couples_mu>>(state, plane, first_ky,
                                                                      end_ky, sink);
      });
    });
  });
}

}  // namespace alfven::gyrokinetic
