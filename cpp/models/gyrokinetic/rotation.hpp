// The equilibrium of a plasma that rotates toroidally, as its own frame sees it. Python fills it
// in, in setup/rotation.py. Without rotation no table changes anything.
#pragma once

#include <vector>

#include "core/fields.hpp"

namespace alfven::gyrokinetic {

struct Rotation {
  double frequency, gradient;    // Omega, and -R dOmega/dx
  double centrifugal_frequency;  // Omega, or 0 if the centrifugal terms are left out
  double pitch;                  // R B_poloidal / |grad x|

  // [z]. A vector's x and y are its products with grad x and grad y, over B.
  std::vector<double> radius, lever;           // R, and R B_toroidal / B
  std::vector<double> axis_x, axis_y;          // of the unit vector along the axis of rotation
  std::vector<double> sideways_x, sideways_y;  // of b x grad R
  std::vector<double> dphi_dx, dphi_dr;        // of the equilibrium's potential Phi(x, R)
  std::vector<double> adiabatic_density;       // over its value at z = 0

  // [species][z], with ghosts: (e Phi - m Omega^2 (R^2 - R0^2) / 2) / T, which is 0 at z = 0.
  std::vector<double> potential_energy;
  std::vector<double> drive;          // [species][z]: see terms/linear/centrifugal_drive.hpp
  std::vector<double> energy_offset;  // [species]: what the heat flux adds to `potential_energy`

  ALFVEN_FIELDS(frequency, gradient, centrifugal_frequency, pitch, radius, lever, axis_x, axis_y,
                sideways_x, sideways_y, dphi_dx, dphi_dr, adiabatic_density, potential_energy,
                drive, energy_offset)
};

}  // namespace alfven::gyrokinetic
