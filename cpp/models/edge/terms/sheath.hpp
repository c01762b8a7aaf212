// The sheath at a target. All ions enter it at their common speed of sound (Bohm's criterion), and
// each fluid loses the heat flux gamma T G.
#pragma once

#include "models/edge/setup.hpp"

namespace alfven::edge {

inline double sheath_speed(double pressure, double mass_density) {
  return std::sqrt(pressure / mass_density);
}

// The power into the target, for so many particles in a second.
inline double sheath_heat(const Transport& given, Fluid fluid, double particles, double t) {
  return given.sheath_factor[fluid] * electron_volt * t * particles;
}

}  // namespace alfven::edge
