// What rotation adds to the radial gradient of the Maxwellian, at fixed total energy:
//
//   dh/dt += i omega_* F (p - v a)        omega_* = -(T / e) ky D
//   D = (R / L_T) U + (m / T) Omega (G (R^2 - R0^2) + Omega R0 dR0/dx)
//
// U is the potential energy over T, G = -R dOmega/dx, and R0 the major radius at z = 0, where the
// density is given. The equilibrium's potential depends on D too, so setup/rotation.py tabulates
// it.
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class CentrifugalDrive : public Term {
 public:
  static constexpr const char* name = "centrifugal drive";
  static constexpr Role role = Role::drive;
  template <class P>
  static constexpr bool present = P::rotating;

  CentrifugalDrive(const Tube& tube, Plane plane)
      : drift_(-tube.t_over_e(plane) *
               tube.rotation.drive[Index{plane.species} * tube.z.count + plane.z]) {}

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    const double omega = here.ky * drift_;
    sources.template add<0>(omega * times_i(here.p), omega * times_i(here.a()));
    return []<class T>(const Velocity<T>& /*at*/, Rate<P, T>& /*rate*/) {};
  }

  // It acts through the fields alone, as the gradient drive does.
  static double largest_frequency(const Tube& /*tube*/, const Extremes& /*k*/) { return 0; }

 private:
  double drift_;  // omega_* / ky
};

}  // namespace alfven::gyrokinetic
