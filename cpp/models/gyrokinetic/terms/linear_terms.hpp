// The linear terms of the gyrokinetic equation:
//
//   dh/dt = -i wd g + i w* E X                           magnetic drift, gradient drive
//           - v_s v / (B J) (Dz f + E Dz psi)            streaming
//           + v_s mu B' / (B J) Dv f                     mirror force
//           - v_s v u B' / (2 B^2 J) (Du f + E Du psi)   on the grid of fixed u only
//           + damping along z + C[g]
//
// Those are GKV's differences. The conservative scheme takes streaming and the mirror force on g,
// in the form that models/gyrokinetic/streaming.py derives, and absorbs g at the ends of the line.
//
// Here f = h - v F a, g = f + F p and E X = F (p - v a). As a and p do not depend on v, every term
// is a stencil on h plus a known function of v. The constructor finds the factors of those
// functions, once for a row; `next` applies the stencils. Neither f nor g is ever stored.
#pragma once

#include "models/gyrokinetic/step/neighbourhood.hpp"

namespace alfven::gyrokinetic {

// The diagnostics take the dissipative terms singly.
inline constexpr unsigned hamiltonian = 1, z_damping = 2, collisions = 4;
inline constexpr unsigned all_terms = hamiltonian | z_damping | collisions;

template <class P, unsigned Which>
class LinearTerms {
  static constexpr bool moves = (Which & hamiltonian) != 0, damps = (Which & z_damping) != 0;
  static constexpr bool collides = (Which & collisions) != 0 && P::collisional;
  // Negative zero, since adding it changes nothing and so compiles to nothing.
  static constexpr ComplexPack nothing{-Pack{}, -Pack{}};

 public:
  ALFVEN_INLINE explicit LinearTerms(const Neighbourhood<P>& here)
      : here_(here),
        row_(here.padded != nullptr ? here.padded : here.z(0).h),
        packs_(here.tube.packs()),
        below_(here.padded != nullptr ? row_[-1] : ComplexPack{}),
        centre_(row_[0]) {
    if constexpr (moves) {
      set_drift_and_drive();
      set_streaming();
      set_mirror_force();
      if constexpr (P::fixed_u) set_motion_in_u();
    }
    if constexpr (damps) set_z_damping();
    if constexpr (collides) set_collisions();
  }

  // dh/dt on vector k of the row. Call it for k = 0, 1, 2, ...
  ALFVEN_INLINE ComplexPack next(int k, const Velocities& at) {
    const ComplexPack below = below_, h = centre_;
    const ComplexPack above =
        k + 1 < packs_ || here_.padded != nullptr ? row_[k + 1] : ComplexPack{};
    store(below_, h);
    store(centre_, above);
    const auto in_z = [&](int n) { return n == 0 ? h : here_.z(n).h[k]; };
    const auto in_mu = [&](int n) { return n == 0 ? h : here_.mu(n).h[k]; };
    const auto in_v = [&](int n) {
      if (n < 0) return n == -1 ? window<lanes - 1>(below, h) : window<lanes - 2>(below, h);
      return n == 1 ? window<1>(h, above) : window<2>(h, above);
    };
    // Separate sums, so that the processor has several chains of additions to work on.
    return (from_fields(at) + along_mu(at, in_mu)) + (along_z(at, in_z) + along_v(at, h, in_v));
  }

 private:
  // Streaming, and the damping that goes with its differences.
  template <class At>
  ALFVEN_INLINE ComplexPack along_z(const Velocities& at, const At& h) const {
    ComplexPack rate = nothing;
    if constexpr (P::conservative) {
      for (const int n : {-2, -1, 1, 2}) {
        Pack weight = -Pack{};
        if constexpr (damps) weight += z_damping_[n + 2];
        if constexpr (moves) weight -= here_.c.z_slope[n + 2] * at.v;
        rate += weight * h(n);
      }
      if (damps && here_.outflow != 0) [[unlikely]]
        rate -= outflow(at, h(0));
    } else if constexpr (P::upwind) {
      const Pack speed = here_.c.streaming * at.v;
      if constexpr (moves) rate -= speed * sixth_order_derivative(h);
      if constexpr (damps) {
        rate += (abs(speed) * (1 / 60.)) * (sixth_difference(h) - at.v_f * sixth_of_a_);
      }
    } else {
      if constexpr (damps) rate = plus_even_pairs(rate, z_pairs_, h);
      if constexpr (moves) rate -= (streaming_ * at.v) * twelve_derivatives(h);
    }
    return rate;
  }

  // Beyond an end of the line g is 0, which alone would reflect. This takes from g what leaves.
  ALFVEN_INLINE ComplexPack outflow(const Velocities& at, const ComplexPack& h) const {
    const Pack speed = (here_.outflow * here_.c.streaming / 2) * at.v;
    return (speed > 0.0 ? speed : Pack{}) * (h - at.v_f * a() + at.f * here_.p);
  }

  // The drift; the mirror force; friction and diffusion by collisions.
  template <class At>
  ALFVEN_INLINE ComplexPack along_v(const Velocities& at, const ComplexPack& centre,
                                    const At& h) const {
    ComplexPack rate = diagonal_ * centre;
    if constexpr (moves)
      rate -= (grad_b_drift_ + curvature_drift_ * at.v_squared) * times_i(centre);
    if constexpr (moves && P::conservative) {
      const auto& weights = at.mirror_weights;
      rate += here_.c.mirror *
              (weights[0] * h(-2) + weights[1] * h(-1) + weights[2] * h(1) + weights[3] * h(2));
    }
    if constexpr (collides) {
      rate = plus_even_pairs(rate, v_pairs_, h);
      rate += (mirror_ + friction_ * at.v) * twelve_derivatives(h);
    } else if constexpr (moves && !P::conservative) {
      rate += mirror_ * twelve_derivatives(h);
    }
    return rate;
  }

  template <class At>
  ALFVEN_INLINE ComplexPack along_mu(const Velocities& at, const At& h) const {
    ComplexPack rate = nothing;
    if constexpr (collides) {
      rate = off_centre_sum(here_.c.u_collisions, h);
    }
    if constexpr (moves && P::fixed_u) rate -= at.v * weighted_sum(here_.c.u_advection, h);
    return rate;
  }

  ALFVEN_INLINE ComplexPack from_fields(const Velocities& at) const {
    const auto cubic = [&](auto top) { return powers_[0] + at.v * (powers_[1] + at.v * top); };
    ComplexPack rate =
        at.f * (P::electromagnetic ? cubic(powers_[2] + at.v * powers_[3]) : cubic(powers_[2]));
    if constexpr (collides) rate += at.v_collisions_of_f * nu_p_;
    if constexpr (P::electromagnetic) {
      if constexpr (moves) rate -= at.dv_v_f * mirror_a_;
      if constexpr (collides) rate -= at.v_collisions_of_v_f * nu_a_;
    }
    return rate;
  }

  ALFVEN_INLINE Complex a(int n = 0) const { return P::electromagnetic ? here_.z(n).a : Complex{}; }

  // Adds v^power F (of_p - v of_a) to dh/dt.
  ALFVEN_INLINE void add(int power, Complex of_p, Complex of_a) {
    powers_[power] += of_p;
    if constexpr (P::electromagnetic) powers_[power + 1] -= of_a;
  }

  // wd = (T/e) (mu B + v^2) k.K and w* = -(T/e) ky (R/Ln + R/LT (v^2/2 + mu B - 3/2)).
  ALFVEN_INLINE void set_drift_and_drive() {
    const PlaneFactors& c = here_.c;
    grad_b_drift_ = c.mu_b * (here_.kx * c.drift_x + here_.ky * c.drift_y);
    curvature_drift_ = here_.kx * c.drift_x + here_.ky * c.curvature_y;
    const double constant = here_.ky * c.drive - grad_b_drift_;
    const double quadratic = here_.ky * c.drive_v_squared - curvature_drift_;
    add(0, constant * times_i(here_.p), constant * times_i(a()));
    add(2, quadratic * times_i(here_.p), quadratic * times_i(a()));
  }

  ALFVEN_INLINE void set_streaming() {
    const auto a_at = [&](int n) { return a(n); };
    if constexpr (P::conservative) {
      add(1, -1.0 * off_centre_sum(here_.c.z_slope_of_psi, [&](int n) { return here_.z(n).psi; }),
          -1.0 * off_centre_sum(here_.c.z_slope, a_at));
      return;
    }
    const Complex dz_psi = first_derivative([&](int n) { return here_.z(n).psi; });
    Complex dz_a = first_derivative(a_at);
    if constexpr (P::upwind) dz_a = sixth_order_derivative(a_at);
    add(1, (-here_.c.streaming * here_.response) * dz_psi, -here_.c.streaming * dz_a);
    streaming_ = here_.c.streaming * (1 / 12.);
  }

  ALFVEN_INLINE void set_mirror_force() {
    if constexpr (P::conservative) {
      add(1, (-here_.c.mirror / 2) * here_.p, {});
    } else {
      mirror_ = here_.c.mirror * here_.tube.inverse_dv * (1 / 12.);
    }
    mirror_a_ = here_.c.mirror * a();
  }

  ALFVEN_INLINE void set_motion_in_u() {
    const auto& weights = here_.c.u_advection;
    const double du_j0 = weighted_sum(weights, [&](int n) { return here_.mu(n).j0; });
    add(1, (-here_.response * du_j0) * here_.phi, -of_gyro_response(weights) * here_.v_a);
  }

  // -z_diffusion times the fourth difference of f, or the upwind scheme's own damping.
  ALFVEN_INLINE void set_z_damping() {
    const auto a_at = [&](int n) { return a(n); };
    if constexpr (P::conservative) {
      const double rise = here_.tube.damping_rise(here_.k_perp_squared);
      for (int n = 0; n < 5; ++n) z_damping_[n] = rise * here_.c.z_damping[n];
      diagonal_ += z_damping_[2];
      add(0, {}, weighted_sum(z_damping_, a_at));
    } else if constexpr (P::upwind) {
      sixth_of_a_ = sixth_difference(a_at);
    } else {
      const double rate = -here_.tube.z_diffusion;
      diagonal_ += rate * fourth_difference_weights[2];
      z_pairs_ = {rate * fourth_difference_weights[3], rate * fourth_difference_weights[4]};
      add(0, {}, rate * weighted_sum(fourth_difference_weights, a_at));
    }
  }

  // Lenard-Bernstein: nu (g_vv + v g_v + g_uu + (u + 1/u) g_u + (3 - b) g). Without the finite
  // Larmor radius it acts on f, and b is zero.
  ALFVEN_INLINE void set_collisions() {
    const Tube& tube = here_.tube;
    const double nu = here_.c.collision_frequency;
    const double local = nu * (3 - here_.c.gyro_diffusion * here_.k_perp_squared);
    const double diffusion = nu * tube.inverse_dv * tube.inverse_dv;
    diagonal_ += local + here_.c.u_collisions[2] + diffusion * second_derivative_weights[2];
    v_pairs_ = {diffusion * second_derivative_weights[3], diffusion * second_derivative_weights[4]};
    friction_ = nu * tube.inverse_dv * (1 / 12.);

    const double on_g = tube.gyro_collisions ? 1 : 0;
    const double in_u =
        of_gyro_response(here_.c.u_collisions) + local * here_.response * here_.mu(0).j0;
    add(0, (on_g * in_u) * here_.phi, in_u * here_.v_a);
    nu_p_ = (on_g * nu) * here_.p;
    nu_a_ = nu * a();
  }

  // A stencil in mu applied to J0 E / F(v), which is how both p and a depend on mu.
  ALFVEN_INLINE double of_gyro_response(const std::array<double, 5>& weights) const {
    return weighted_sum(weights, [&](int n) { return here_.mu(n).j0 * here_.mu(n).response; });
  }

  const Neighbourhood<P>& here_;
  const ComplexPack* row_;
  int packs_;
  ComplexPack below_, centre_;

  // Factors of h and its neighbours.
  double diagonal_ = 0, grad_b_drift_ = 0, curvature_drift_ = 0;
  double streaming_ = 0, mirror_ = 0, friction_ = 0;
  std::array<double, 2> z_pairs_{}, v_pairs_{};
  std::array<double, 5> z_damping_{};
  // Factors of F, v F, v^2 F and v^3 F, and of the other functions in Velocities.
  std::array<Complex, 4> powers_{};
  Complex mirror_a_{}, nu_p_{}, nu_a_{}, sixth_of_a_{};
};

}  // namespace alfven::gyrokinetic
