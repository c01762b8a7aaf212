// The force on an ion species of its own pressure, and of the electric field that holds back the
// electrons:
//
//   F = -d_par (n Ti) + Z e n E,    e ne E = -d_par pe - R_T
//
// R_T is the thermal force between electrons and ions; see thermal_force.hpp.
#pragma once

#include "models/edge/setup.hpp"

namespace alfven::edge {

// Both forces are in N, at an interior face.
inline double pressure_force(const Face& face, ConstValues n, ConstValues ti) {
  const double jump = n[face.high] * ti[face.high] - n[face.low] * ti[face.low];
  return -face.parallel_area() * electron_volt * jump;
}

// `charge_share` is the species' Z n over that of all ions, and `thermal_force` is R_T in N.
inline double electric_force(const Face& face, double charge_share, ConstValues pe,
                             double thermal_force) {
  return -charge_share * (face.parallel_area() * face.jump(pe) + thermal_force);
}

}  // namespace alfven::edge
