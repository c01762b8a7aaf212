// The drift by the centrifugal force, and by the potential Phi(x, R) that keeps a rotating plasma
// neutral:
//
//   dh/dt += -i omega_f g        omega_f = k . b x (grad Phi - (m / e) Omega^2 R grad R) / B
//
// Along the field line the same two forces trap particles; mirror_force.hpp has that part.
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class CentrifugalDrift : public Term {
 public:
  static constexpr const char* name = "centrifugal drift";
  static constexpr Role role = Role::hamiltonian;
  static constexpr double step_times_frequency = std::numbers::pi;
  template <class P>
  static constexpr bool present = P::rotating;

  CentrifugalDrift(const Tube& tube, Plane plane) {
    const Species& species = tube.species[plane.species];
    const Rotation& rotation = tube.rotation;
    const double outwards = std::pow(rotation.centrifugal_frequency, 2) * rotation.radius[plane.z];
    const double along_r = rotation.dphi_dr[plane.z] - species.mass / species.charge * outwards;
    drift_x_ = along_r * rotation.sideways_x[plane.z];
    drift_y_ = along_r * rotation.sideways_y[plane.z] + rotation.dphi_dx[plane.z];
  }

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    const V drift = here.kx * drift_x_ + here.ky * drift_y_;
    sources.template add<0>(-drift * times_i(here.p), -drift * times_i(here.a()));
    return [=]<class T>(const Velocity<T>& /*at*/, Rate<P, T>& rate) {
      rate.frequency += rate.own(drift);
    };
  }

  double largest_frequency(const Tube& /*tube*/, const Extremes& k) const {
    return k.kx * std::abs(drift_x_) + k.ky * std::abs(drift_y_);
  }

 private:
  double drift_x_, drift_y_;
};

}  // namespace alfven::gyrokinetic
