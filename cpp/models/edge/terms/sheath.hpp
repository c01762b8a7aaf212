// The sheath at a target. All ions enter it at their common speed of sound (Bohm's criterion), and
// each fluid loses the heat flux gamma T G. With currents, the potential sets the electrons' flux,
// and each takes with it the change of that potential from its floating value.
#pragma once

#include <numbers>

#include "models/edge/setup.hpp"

namespace alfven::edge {

inline double sheath_speed(double pressure, double mass_density) {
  return std::sqrt(pressure / mass_density);
}

// The potential at which no current flows, over Te.
inline double floating_potential(double te, double sound_speed) {
  return std::log(std::sqrt(electron_volt * te / (2 * std::numbers::pi * electron_mass)) /
                  sound_speed);
}

// The electrons' flux over the ions' charge flux, where phi lies `excess` times Te above floating.
// It levels off where the sheath would vanish.
inline double sheath_electron_share(double excess) {
  constexpr double most = 20;
  return most / (1 + (most - 1) * std::exp(excess));
}

// The share of the Bohm flux that the E x B drift carries, by Chodura's condition on the sum of
// both. `drift` is over that flux. The parallel flow does not turn back.
inline double sheath_drift_share(double drift) { return std::tanh(drift); }

// The power into the target, for so many particles in a second.
inline double sheath_heat(const Transport& given, Fluid fluid, double particles, double t,
                          double excess) {
  return (given.sheath_factor[fluid] + excess) * electron_volt * t * particles;
}

}  // namespace alfven::edge
