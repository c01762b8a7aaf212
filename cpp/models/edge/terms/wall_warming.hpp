// The heat that gas at the wall's temperature gives to a plasma that is nearly as cold:
//
//   Q = nu n T_wall (T_wall / T)^4
//
// It stands for no rate in particular. It keeps a corner that no power reaches from cooling without
// end, and vanishes wherever an atom can be ionised.
#pragma once

#include "core/constants.hpp"

namespace alfven::edge {

// Q in W/m^3.
inline double wall_warming(double n, double t) {
  constexpr double wall_temperature = 0.026, frequency = 1e6;
  const double square = wall_temperature * wall_temperature / (t * t);
  return frequency * n * electron_volt * wall_temperature * square * square;
}

}  // namespace alfven::edge
