// The Lenard-Bernstein collision operator, with b = (k_perp rho_s)^2:
//
//   dh/dt += nu (g_vv + v g_v + g_uu + (u + 1 / u) g_u + (3 - b) g)
//
// Without the finite Larmor radius it acts on f, and b is zero. nu follows the density along the
// line.
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class LenardBernstein : public Term {
 public:
  static constexpr const char* name = "collisions";
  static constexpr Role role = Role::collisional;
  template <class P>
  static constexpr bool present = P::collisional;

  class InV {
   public:
    explicit InV(const Tube& tube) : tube_(tube) {}

    // The grid's d2/dv2 + v d/dv, applied to F and to v F.
    std::array<double, 2> operator()(int v) const {
      const auto applied_to = [&](const auto& values) {
        const double second = weighted_sum(second_derivative_weights, values) / tube_.dv;
        return (second + tube_.speed(v) * weighted_sum(first_derivative_weights, values)) /
               tube_.dv;
      };
      return {applied_to([&](int n) { return tube_.maxwellian(v + n); }),
              applied_to([&](int n) { return tube_.speed(v + n) * tube_.maxwellian(v + n); })};
    }

   private:
    const Tube& tube_;
  };

  LenardBernstein(const Tube& tube, Plane plane)
      : nu_(tube.species[plane.species].collision_frequency *
            tube.density_factor(plane.species, plane.z)),
        diffusion_(nu_ / (tube.dv * tube.dv)),
        friction_(nu_ / tube.dv),
        diffusion_in_u_(nu_ / (tube.du[plane.z] * tube.du[plane.z])),
        gyro_diffusion_(nu_ * tube.gyro_diffusion(plane.species, plane.z)) {
    const int mu = tube.mu.first + plane.mu;
    const double du = tube.du[plane.z], u = mu * du;
    for (int n = -2; n <= 2 && mu + n < tube.mu.total; ++n) {
      const double second = diffusion_in_u_ * second_derivative_weights(n);
      const double first = nu_ * first_derivative_weights(n) / du;
      in_u_(n) = mu == 0 ? 2 * second : second + (u + 1 / u) * first;
    }
  }

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    const V local = 3 * nu_ - gyro_diffusion_ * here.k_perp_squared;
    const V growth = local + in_u_(0) + diffusion_ * second_derivative_weights(0);
    const double on_g = here.tube.gyro_collisions ? 1 : 0;
    // a depends on mu as J0 E does, and so does p but for its part of B.
    const auto e_j0 = [&](int n) { return here.mu(n).j0 * here.mu(n).response; };
    const V of_e_j0 = weighted_sum(in_u_, e_j0) + local * e_j0(0);
    sources.template add<0>((on_g * of_e_j0) * here.phi, of_e_j0 * here.v_a);
    if constexpr (P::compressible) {
      const auto e_w = [&](int n) { return here.mu(n).w * here.mu(n).response; };
      sources.template add<0>((on_g * (weighted_sum(in_u_, e_w) + local * e_w(0))) * here.b);
    }
    const ComplexOf<V> of_p = (on_g * nu_) * here.p, of_a = nu_ * here.a();
    return [=, this]<class T>(const Velocity<T>& at, Rate<P, T>& rate, const T* applied_to) {
      const T friction = friction_ * at.v;
      rate.growth += rate.own(growth);
      rate.mu.add(in_u_);
      rate.v.add([&](int n) {
        return diffusion_ * second_derivative_weights(n) + friction * first_derivative_weights(n);
      });
      rate.source += applied_to[0] * rate.own(of_p);
      if constexpr (P::electromagnetic) rate.source -= applied_to[1] * rate.own(of_a);
    };
  }

  double largest_frequency(const Tube& /*tube*/, const Extremes& k, const InV& /*in_v*/) const {
    return largest_second_derivative * (diffusion_ + 2 * diffusion_in_u_) +
           gyro_diffusion_ * k.most_k_perp_squared;
  }

  // This plane's share of the particles that the differences add to a Maxwellian in unit time, of
  // a tube that is whole. Exact derivatives would add none.
  double particle_error(const Tube& tube, Plane plane, const InV& in_v) const {
    const auto of_u = [&](int n) {
      return maxwellian_of_mu_b(std::pow((plane.mu + n) * tube.du[plane.z], 2) / 2);
    };
    const double here = of_u(0), along_u = weighted_sum(in_u_, of_u) + 3 * nu_ * here;
    double total = 0;
    for (int v = 0; v < tube.v.total && nu_ > 0; ++v) {
      total += nu_ * in_v(v)[0] * here + tube.maxwellian(v) * along_u;
    }
    return total * tube.volume[Index{plane.z} * tube.mu.count + plane.mu];
  }

 private:
  double nu_, diffusion_, friction_, diffusion_in_u_, gyro_diffusion_;
  Around<double, 2> in_u_{};  // nu (d2/du2 + (u + 1/u) d/du); zero beyond the grid
};

}  // namespace alfven::gyrokinetic
