// One rank's part of a flux tube: its grids, its tables and the order of its data. Python fills it
// in (models/gyrokinetic/tube.py), and docs/gyrokinetic.md defines the symbols.
//
// The distribution is stored as [species][z][mu][ky][kx][v], with v in vectors. A "plane" is all of
// one (species, z, mu), a "mode" one (ky, kx), and a "row" the velocities of one mode of a plane.
// Indices count from the rank's first point. Ghosts in z and mu exist only where ranks split them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "core/complex.hpp"
#include "core/threads.hpp"
#include "parallel/process_grid.hpp"

namespace alfven::gyrokinetic {

struct Species {
  double charge, mass, density, temperature, thermal_speed;
  double density_gradient, temperature_gradient;
  double collision_frequency;  // of the Lenard-Bernstein operator
};

// The differences along the field line. The last two are GKV's.
enum class Scheme : std::uint8_t { conservative, centred, upwind };

enum class LineEnd : std::uint8_t { outflow, mixed, zero };

struct Plane {
  int species, z, mu;
};

struct Potentials {
  Complex phi, a;
};

struct Screening {
  double permittivity, skin;
};

// The Maxwellian over exp(-v^2/2).
inline double maxwellian_of_u(double u) {
  return std::pow(2 * std::numbers::pi, -1.5) * std::exp(-u * u / 2);
}

struct Tube {
  Extent ky, z, mu, v;
  int nkx;
  std::vector<Species> species;

  bool nonlinear, electromagnetic, fixed_mu, z_filter, gyro_collisions, conserving;
  Scheme scheme;
  LineEnd line_end;
  double z_diffusion, beta, debye_length_squared, adiabatic_response, shearing_rate;
  std::vector<double> collision_rates;  // [species]: bounds on those of coulomb.hpp

  double dz, dv, inverse_dv, v_max;
  std::vector<double> kx_values, ky_values;
  // [ky]. Flow shear has moved a row by so many places in kx, and its kx by an offset more.
  std::vector<long> kx_moves;
  std::vector<double> kx_offsets;
  // Leaving the top of the tube, a mode goes on `twist` places up in kx, over `twist_phase`.
  std::vector<int> twist;            // [ky]
  std::vector<Complex> twist_phase;  // [ky]
  int x_points, y_points;            // real-space grid of the bracket
  double dx, dy;

  // [z]
  std::vector<double> db_dz, jacobian, drift_x, drift_y, curvature_y, du;
  std::vector<double> line_weight;  // sums to 1 over all ranks

  std::vector<double> b, gxx, gxy, gyy;  // [z], with ghosts
  std::vector<double> u;                 // [z][mu], with ghosts
  std::vector<double> volume;            // [z][mu]: 2 pi dv du c u

  // Of the conservative scheme, from models/gyrokinetic/streaming.py.
  std::vector<double> mirror_force;     // [z][mu]: its mu B'
  std::vector<double> mirror_weights;   // [-2, -1, 1, 2][v], for all v: its d/dv
  std::vector<double> damping_profile;  // [z]: a factor on z_diffusion
  double damping_wavenumber, outflow_per_permittivity;
  double keeping_permittivity;  // see charge_keeper.hpp; 0 if no mode needs that

  // phi = phi_response * charge and A = a_response * current. With adiabatic electrons the row
  // ky = 0 gains phi_response * zonal_gain[kx] * <phi>.
  std::vector<double> zonal_gain;

  // From responses.hpp.
  std::vector<double> j0, j1;                    // [plane][mode], with ghosts; J1 if `conserving`
  std::vector<double> k_perp_squared;            // [z][mode], with ghosts
  std::vector<Screening> screening;              // [z][mode]
  std::vector<double> phi_response, a_response;  // [z][mode]

  int species_count() const { return static_cast<int>(species.size()); }
  int packs() const { return packs_for(v.count); }
  Index modes() const { return Index{ky.count} * nkx; }
  Index plane_size() const { return modes() * packs(); }
  Index stored_planes() const { return Index{species_count()} * z.stored() * mu.stored(); }
  int z_reach() const { return scheme == Scheme::upwind ? 3 : 2; }

  double kx(int row, int place) const { return kx_values[place] + kx_offsets[row]; }
  double speed(int global) const { return (global - 0.5 * (v.total - 1)) * dv; }
  double larmor_radius(int s, int at) const {
    const Species& one = species[s];
    return std::sqrt(one.temperature * one.mass) / (std::abs(one.charge) * b[stored_z(at)]);
  }

  // The conservative scheme's damping is this times PlaneFactors::z_damping.
  double damping_rise(double k_squared) const {
    return std::sqrt(damping_wavenumber * damping_wavenumber + k_squared);
  }
  // Of what leaves by an end of the line, in the conservative scheme.
  double absorbed_share(int at, Index mode) const {
    return std::min(1.0, outflow_per_permittivity * screening[at * modes() + mode].permittivity);
  }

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
