// One rank's part of a flux tube: its grids, its tables and the order of its data. Python fills it
// in (models/gyrokinetic/tube.py), and docs/gyrokinetic.md defines the symbols.
//
// The distribution is stored as [species][z][mu][ky][kx][v], with v in vectors. A "plane" is all of
// one (species, z, mu), a "mode" one (ky, kx), and a "row" the velocities of one mode of a plane.
// Indices count from the rank's first point. Ghosts in z and mu exist only where ranks split them.
#pragma once

#include <cstdint>
#include <vector>

#include "core/complex.hpp"
#include "core/threads.hpp"
#include "parallel/process_grid.hpp"

namespace alfven::gyrokinetic {

struct Species {
  double charge, mass, density, temperature, thermal_speed;
  double density_gradient, temperature_gradient, collision_frequency;
};

enum class LineEnd : std::uint8_t { outflow, mixed, zero };

struct Plane {
  int species, z, mu;
};

struct Potentials {
  Complex phi, a;
};

struct Tube {
  Extent ky, z, mu, v;
  int nkx;
  std::vector<Species> species;

  bool nonlinear, electromagnetic, fixed_mu, upwind, z_filter, gyro_collisions;
  LineEnd line_end;
  double z_diffusion;

  double dz, dv, inverse_dv, v_max;
  std::vector<double> kx_values, ky_values;
  // Leaving the top of the tube, a mode goes on `twist` places up in kx, over `twist_phase`.
  std::vector<int> twist;            // [ky]
  std::vector<Complex> twist_phase;  // [ky]
  int x_points, y_points;            // real-space grid of the bracket
  double dx, dy;

  // [z]
  std::vector<double> b, db_dz, jacobian, drift_x, drift_y, curvature_y, du;
  std::vector<double> line_weight;  // sums to 1 over all ranks

  std::vector<double> u;               // [z][mu], with ghosts
  std::vector<double> volume;          // [z][mu]: 2 pi dv du c u
  std::vector<double> j0;              // [plane][mode], with ghosts
  std::vector<double> k_perp_squared;  // [z][mode]

  // phi = phi_response * charge and A = a_response * current, both [z][mode]. With adiabatic
  // electrons the row ky = 0 gains phi_response * zonal_gain[kx] * <phi>.
  std::vector<double> phi_response, a_response, zonal_gain;

  int species_count() const { return static_cast<int>(species.size()); }
  int packs() const { return packs_for(v.count); }
  Index modes() const { return Index{ky.count} * nkx; }
  Index plane_size() const { return modes() * packs(); }
  Index stored_planes() const { return Index{species_count()} * z.stored() * mu.stored(); }
  int z_reach() const { return upwind ? 3 : 2; }

  // Place of a point in the tables "with ghosts".
  Index stored_z(int at) const { return at + z.ghosts; }
  Index stored_z_mu(Plane p) const { return stored_z(p.z) * mu.stored() + p.mu + mu.ghosts; }
  Index stored(Plane p) const {
    return Index{p.species} * z.stored() * mu.stored() + stored_z_mu(p);
  }
};

// The ranks, in the groups that talk to each other.
struct Ranks {
  explicit Ranks(ProcessGrid process_grid)
      : grid(std::move(process_grid)),
        xy(grid.along({"xy"})),
        z(grid.along({"z"})),
        velocities(grid.along({"v", "mu", "species"})) {}

  ProcessGrid grid;
  Communicator xy, z, velocities;
  bool overlap = true;
};

}  // namespace alfven::gyrokinetic
