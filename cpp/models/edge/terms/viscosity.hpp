// The viscous stress on an ion species. Along the field it is Braginskii's, with a limit at a share
// of the pressure p. Across the field it is anomalous. That of atoms is p / nu in all directions.
//
//   Pi = Pi_B / sqrt(1 + (Pi_B / (limit p))^2),    Pi_B = -0.96 p tau d_par u
//   Pi_y = -m n nu du/dy
//
// A viscosity here is the force between two faces over the difference of their velocities, in kg/s.
#pragma once

#include "models/edge/setup.hpp"

namespace alfven::edge {

// -Pi_B / p, over the difference of u between the ends of a cell.
inline double stress_per_slip(const Cell& cell, double tau, double squared_thermal_speed) {
  return 0.96 * tau * free_path_factor(tau * tau * squared_thermal_speed) / cell.parallel_length;
}

// The viscosity between the ends of a cell, before the limit.
inline double parallel_viscosity(const Cell& cell, double n, double ti, double stress_per_slip) {
  return electron_volt * n * ti * stress_per_slip * cell.volume / cell.parallel_length;
}

// The force on the lower of two neighbours is viscosity * slip + skew, where columns slant.
struct Shear {
  double viscosity, skew;
};

// Between the ends of a cell, for a dynamic viscosity `mu` across the surfaces and that share of it
// along them. `radial_slope` is that of u along the column.
inline Shear poloidal_shear(const Cell& cell, double mu, double poloidal_share,
                            double radial_slope) {
  const double area = cell.volume / cell.length;
  return {mu * area * (poloidal_share + cell.slant * cell.slant) / cell.length,
          -mu * area * cell.slant * radial_slope};
}

// Through a face across y.
inline Shear radial_shear(const Face& face, double mu, double poloidal_slope) {
  return {mu * face.area / face.distance, -mu * face.area * face.slant * poloidal_slope};
}

}  // namespace alfven::edge
