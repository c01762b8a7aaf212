// The E x B drift and the flutter of the field, across the equilibrium's gradients:
//
//   dh/dt += i omega_* F (p - v a)
//   omega_* = -(T / e) ky (R / L_n + R / L_T (v^2 / 2 + mu B - 3 / 2))
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class GradientDrive : public Term {
 public:
  static constexpr const char* name = "gradient drive";
  static constexpr Role role = Role::drive;

  GradientDrive(const Tube& tube, Plane plane) {
    const Species& species = tube.species[plane.species];
    const double thermal = species.temperature_gradient * (tube.mu_b(plane) - 1.5);
    constant_ = -tube.t_over_e(plane) * (species.density_gradient + thermal);
    quadratic_ = -tube.t_over_e(plane) * species.temperature_gradient / 2;
  }

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    const double constant = here.ky * constant_, quadratic = here.ky * quadratic_;
    sources.template add<0>(constant * times_i(here.p), constant * times_i(here.a()));
    sources.template add<2>(quadratic * times_i(here.p), quadratic * times_i(here.a()));
    return []<class T>(const Velocity<T>& /*at*/, Rate<P, T>& /*rate*/) {};
  }

  // It acts through the fields alone, and the waves that it drives are slower than the drifts.
  static double largest_frequency(const Tube& /*tube*/, const Extremes& /*k*/) { return 0; }

 private:
  double constant_, quadratic_;  // omega_* / ky = constant + quadratic v^2
};

}  // namespace alfven::gyrokinetic
