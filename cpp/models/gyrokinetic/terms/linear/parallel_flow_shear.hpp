// The E x B drift and the flutter of the field, across the shear of the flow along B:
//
//   dh/dt += i omega_* F (p - v a)
//   omega_* = -(T / e) ky (v / v_s) (R B_toroidal / B) G        G = -R dOmega/dx
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class ParallelFlowShear : public Term {
 public:
  static constexpr const char* name = "parallel flow shear";
  static constexpr Role role = Role::drive;
  template <class P>
  static constexpr bool present = P::rotating;

  ParallelFlowShear(const Tube& tube, Plane plane)
      : drift_(-tube.t_over_e(plane) * tube.rotation.gradient * tube.rotation.lever[plane.z] /
               tube.species[plane.species].thermal_speed) {}

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    const double omega = here.ky * drift_;
    sources.template add<1>(omega * times_i(here.p), omega * times_i(here.a()));
    return []<class T>(const Velocity<T>& /*at*/, Rate<P, T>& /*rate*/) {};
  }

  // It acts through the fields alone, as the gradient drive does.
  static double largest_frequency(const Tube& /*tube*/, const Extremes& /*k*/) { return 0; }

 private:
  double drift_;  // omega_* / (ky v)
};

}  // namespace alfven::gyrokinetic
