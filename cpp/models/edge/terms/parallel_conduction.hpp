// Braginskii's heat conduction along the field, with a limit at a share of free streaming:
//
//   q = q_B / (1 + |q_B| / q_max),    q_B = -kappa T^2.5 d_par T,    q_max = limit n T sqrt(T / m)
#pragma once

#include "models/edge/setup.hpp"

namespace alfven::edge {

// 3.16 ne tau_e Te / m_e over Te^2.5, with a fit to its dependence on Z_eff.
inline double electron_conductivity(const Transport& given, double z_eff) {
  return 3.16 * 4.226 * (z_eff + 0.24) / (z_eff + 4.24) * 3.5e11 * electron_volt * electron_volt /
         (electron_mass * given.coulomb_logarithm * z_eff);
}

// 3.9 n tau Ti / m over Ti^2.5, for the ions of one element. `time` is their ion_collision_time,
// and `over_squares` their sum of n / Z^2.
inline double ion_conductivity(const Element& element, double over_squares, double time) {
  return 3.9 * electron_volt * electron_volt * over_squares * time / element.mass();
}

// q_B through an interior face, in W/m^2.
inline double parallel_conduction(const Face& face, double kappa, ConstValues temperature) {
  const double t = face.between(temperature);
  return -kappa * t * t * std::sqrt(t) * face.jump(temperature) / face.parallel_distance();
}

// The free path in m that goes with a conductivity, roughly.
inline double conducting_path(double kappa, double streaming, double t) {
  return kappa * t * t / (3.5 * streaming * electron_volt * std::sqrt(electron_volt));
}

// q_max. `streaming` is the sum of n / sqrt(m) over the fluid's species.
inline double most_heat_flux(double limit, double streaming, double t) {
  const double joules = electron_volt * t;
  return limit * streaming * joules * std::sqrt(joules);
}

}  // namespace alfven::edge
