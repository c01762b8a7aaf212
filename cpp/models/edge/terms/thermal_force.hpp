// The thermal forces on an ion species, which push impurities towards the hotter plasma:
//
//   F = 0.71 ne (Z^2 n / sum Z^2 n) d_par Te + beta n d_par Ti
//
// The hydrogen ions take the reaction to the second. Each force comes from the distortion that
// carries the heat, so where the free path is long it has the heat flux's limiting factor.
#pragma once

#include <numbers>

#include "models/edge/setup.hpp"

namespace alfven::edge {

// The first force in N, on all ions at an interior face. They share it by Z^2 n.
inline double electron_thermal_force(const Face& face, double ne, ConstValues te, double limiting) {
  return face.parallel_area() * 0.71 * electron_volt * ne * face.jump(te) * limiting;
}

// beta of a trace impurity in hydrogen.
inline double trace_beta(int charge, double mass_number, double hydrogen_mass_number) {
  const double mu = mass_number / (mass_number + hydrogen_mass_number);
  const double own =
      5 * std::numbers::sqrt2 * charge * charge * (1.1 * mu - 0.35) * mu * std::sqrt(mu);
  return 3 * (mu + own - 1) / (2.6 - 2 * mu + 5.4 * mu * mu);
}

// The second force in N. More impurities shorten the free path of the ions that push them:
// `squares_per_hydrogen` is the sum of Z^2 n over all ions, per hydrogen ion.
inline double ion_thermal_force(const Face& face, double trace_beta, double squares_per_hydrogen,
                                double n, ConstValues ti, double limiting) {
  const double beta = trace_beta / (1 + std::numbers::sqrt2 * (squares_per_hydrogen - 1));
  return face.parallel_area() * electron_volt * beta * n * face.jump(ti) * limiting;
}

}  // namespace alfven::edge
