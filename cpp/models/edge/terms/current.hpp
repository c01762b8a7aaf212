// The currents, whose divergence is 0. Besides the diamagnetic one in drifts.hpp they are
//
//   j_par = sigma (d_par pe / (e ne) + 0.71 d_par Te - d_par phi),    j_y = -e ne mobility dphi/dy
//
// The second stands for the inertial and viscous currents.
#pragma once

#include "models/edge/setup.hpp"
#include "models/edge/step/slopes.hpp"

namespace alfven::edge {

// The voltage that drives the parallel current through an interior face. The thermal force has the
// heat flux's limiting factor.
inline double driving_voltage(const Face& face, ConstValues ne, ConstValues te,
                              ConstValues potential, double limiting) {
  return face.between(te) * std::log(ne[face.high] / ne[face.low]) +
         (1 + 0.71 * limiting) * face.jump(te) - face.jump(potential);
}

// Spitzer's resistance in ohms, from centre to centre.
inline double parallel_resistance(const Transport& given, const Face& face, double z_eff,
                                  double te) {
  const double conductivity = 1.96 * 3.44e11 * electron_volt * electron_volt * te * std::sqrt(te) /
                              (electron_mass * given.coulomb_logarithm * z_eff);
  return face.parallel_distance() / (conductivity * face.parallel_area());
}

// The heat that the current carries by the thermal force, in W.
inline double thermoelectric_heat(double current, double te, double limiting) {
  return -0.71 * limiting * te * current;
}

// The anomalous current in A, through an interior face.
inline double cross_field_current(const Drifts& drifts, const Face& face, double ne,
                                  ConstValues potential, const Slopes& slopes) {
  const double direct = face.direction == radial ? 1 : face.slant * face.slant;
  return -electron_volt * ne * drifts.mobility * face.area *
         (direct * face.jump(potential) / face.distance - face.slant * slopes.tangential(face));
}

}  // namespace alfven::edge
