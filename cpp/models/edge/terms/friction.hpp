// The Coulomb friction on an ion species a from all others, with the reduced mass m_ab:
//
//   F = sum_b Z_a^2 n_a Z_b^2 n_b (u_b - u_a) e^4 ln(Lambda) sqrt(m_ab) / (3 eps0^2 (2 pi Ti)^1.5)
#pragma once

#include <numbers>

#include "models/edge/setup.hpp"

namespace alfven::edge {

// The factor of Z_a^2 n_a Z_b^2 n_b (u_b - u_a) root_of_reduced_mass(a, b).
inline double friction_coefficient(const Transport& given, double ti) {
  const double constant = std::pow(electron_volt, 2.5) / std::pow(epsilon0, 2) /
                          (3 * std::pow(2 * std::numbers::pi, 1.5));
  return constant * given.coulomb_logarithm * std::sqrt(proton_mass / ti) / ti;
}

// `drag` is the sum over b of that factor times Z_b^2 n_b, and `pull` has u_b in it too.
inline double friction(double z2_n, double u, double drag, double pull) {
  return z2_n * (pull - drag * u);
}

}  // namespace alfven::edge
