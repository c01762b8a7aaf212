// Braginskii's collision time of an ion a among all ions b, with n in m^-3 and Ti in eV:
//
//   tau_a = 2.1e13 A_a Ti^1.5 / (Z_a^2 ln(Lambda) sqrt(2) sum_b Z_b^2 n_b sqrt(A_ab))
//
// A_ab is the reduced mass number. It depends on the elements alone, so summing Z^2 n by element
// first makes the cost of all collisions linear in the number of species.
#pragma once

#include <numbers>

#include "models/edge/setup.hpp"

namespace alfven::edge {

inline double root_of_reduced_mass(const Element& a, const Element& b) {
  return std::sqrt(a.mass_number * b.mass_number / (a.mass_number + b.mass_number));
}

// Z_a^2 tau_a / Ti^1.5, where `targets` is the sum over b.
inline double ion_collision_time(const Transport& given, const Element& a, double targets) {
  return 2.1e13 * a.mass_number / (given.coulomb_logarithm * std::numbers::sqrt2 * targets);
}

}  // namespace alfven::edge
