// The Coriolis drift in the frame that rotates with the plasma, about the unit vector `axis`:
//
//   dh/dt += -i omega_c g        omega_c = 2 (m / e) v_s v Omega k . axis / B
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class CoriolisDrift : public Term {
 public:
  static constexpr const char* name = "Coriolis drift";
  static constexpr Role role = Role::hamiltonian;
  static constexpr double step_times_frequency = std::numbers::pi;
  template <class P>
  static constexpr bool present = P::rotating;

  CoriolisDrift(const Tube& tube, Plane plane) {
    const Species& species = tube.species[plane.species];
    const double force = 2 * species.mass * species.thermal_speed * tube.rotation.frequency;
    drift_x_ = force / species.charge * tube.rotation.axis_x[plane.z];
    drift_y_ = force / species.charge * tube.rotation.axis_y[plane.z];
  }

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    const V drift = here.kx * drift_x_ + here.ky * drift_y_;
    sources.template add<1>(-drift * times_i(here.p), -drift * times_i(here.a()));
    return [=]<class T>(const Velocity<T>& at, Rate<P, T>& rate) {
      rate.frequency += rate.own(drift) * at.v;
    };
  }

  double largest_frequency(const Tube& tube, const Extremes& k) const {
    return tube.v_max * (k.kx * std::abs(drift_x_) + k.ky * std::abs(drift_y_));
  }

 private:
  double drift_x_, drift_y_;  // at v = 1
};

}  // namespace alfven::gyrokinetic
