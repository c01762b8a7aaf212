// One rank's part of a flux tube: its grids, its tables and the order of its data. Python fills it
// in, in setup/tube.py, and docs/gyrokinetic.md defines the symbols.
//
// The distribution is stored as [species][z][mu][ky][kx][v], with v in vectors. A "plane" is all of
// one (species, z, mu), a "mode" one (ky, kx), and a "row" the velocities of one mode of a plane.
// Indices count from the rank's first point. Ghosts in z and mu exist only where ranks split them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <stdexcept>
#include <vector>

#include "core/complex.hpp"
#include "core/threads.hpp"
#include "models/gyrokinetic/rotation.hpp"
#include "parallel/communicator.hpp"
#include "parallel/process_grid.hpp"

namespace alfven::gyrokinetic {

struct Species {
  double charge, mass, density, temperature, thermal_speed;
  double density_gradient, temperature_gradient;
  double collision_frequency;  // of the Lenard-Bernstein operator

  ALFVEN_FIELDS(charge, mass, density, temperature, thermal_speed, density_gradient,
                temperature_gradient, collision_frequency)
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

// The third field, B, and phi are solved for together; see fields.hpp.
struct Compressibility {
  double coupling, stiffness;  // sum_s (n e^2 / T) I[J0 W F], and the same of W^2 plus 1 / beta
};

// The Maxwellian over exp(-v^2/2). The argument may also hold a potential energy.
inline double maxwellian_of_mu_b(double mu_b) {
  return std::pow(2 * std::numbers::pi, -1.5) * std::exp(-mu_b);
}

struct Setup {
  Extent ky, z, mu, v;
  int nkx;
  std::vector<Species> species;

  bool nonlinear, electromagnetic, compressible, fixed_mu, z_filter, gyro_collisions, conserving;
  bool single_precision;  // of h in the stages
  bool skips_axis;        // the planes u = 0, which have no weight, are not advanced
  Scheme scheme;
  LineEnd line_end;
  double z_diffusion, beta, debye_length_squared, adiabatic_response, shearing_rate;
  double excess_charge;  // each species' part in what a neutral plasma's n e sum to by rounding
  std::vector<double> collision_rates;  // [species]: bounds on those of coulomb.hpp

  double dz, dv, v_max, kx_spacing;
  std::vector<double> kx_values, ky_values;
  std::vector<double> all_ky;  // those of all ranks, for the bracket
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

  // For the conservative scheme.
  double mean_length, damping_length;  // see terms/linear/z_damping.hpp
  double outflow_per_permittivity;     // see terms/linear/outflow.hpp
  double keeping_permittivity;         // see charge_keeper.hpp; 0 if no mode needs that

  // phi = phi_response * charge and A = a_response * current. With adiabatic electrons the row
  // ky = 0 gains phi_response * zonal_gain[kx] * n <n phi>, with n = rotation.adiabatic_density.
  std::vector<double> zonal_gain;

  Rotation rotation;

  ALFVEN_FIELDS(ky, z, mu, v, nkx, species, nonlinear, electromagnetic, compressible, excess_charge,
                fixed_mu, z_filter, gyro_collisions, conserving, single_precision, skips_axis,
                scheme, line_end, z_diffusion, beta, debye_length_squared, adiabatic_response,
                shearing_rate, collision_rates, dz, dv, v_max, kx_spacing, kx_values, ky_values,
                all_ky, twist, twist_phase, x_points, y_points, dx, dy, db_dz, jacobian, drift_x,
                drift_y, curvature_y, du, line_weight, b, gxx, gxy, gyy, u, volume, mean_length,
                damping_length, outflow_per_permittivity, keeping_permittivity, zonal_gain,
                rotation)
};

// The set-up, with what follows from it.
struct Tube : Setup {
  explicit Tube(const Setup& setup) : Setup(setup), kx_moves(ky.count), kx_offsets(ky.count) {}

  double shear_time = 0;
  // [ky]. By then flow shear has moved a row by so many places in kx, and its kx by an offset more.
  std::vector<long> kx_moves;
  std::vector<double> kx_offsets;

  // From responses.hpp. A vector may be read from any place in J0 and W.
  std::vector<double> j0, j1;                    // [plane][mode], with ghosts; J1 if `conserving`
  std::vector<double> k_perp_squared;            // [z][mode], with ghosts
  std::vector<Screening> screening;              // [z][mode]
  std::vector<double> phi_response, a_response;  // [z][mode]

  // Only if `compressible`, that is with the parallel magnetic perturbation B. A particle feels it
  // as the potential W B, with W = (T / e) mu 2 J1(a) / a and a the argument of J0.
  std::vector<double> w;                           // [plane][mode], with ghosts
  std::vector<Compressibility> compressibility;    // [z][mode]
  std::vector<double> cross_response, b_response;  // [z][mode]

  int species_count() const { return static_cast<int>(species.size()); }
  template <class V = Pack>
  int packs() const {
    return (v.count + lanes_of<V> - 1) / lanes_of<V>;
  }
  Index modes() const { return Index{ky.count} * nkx; }
  template <class V = Pack>
  Index plane_size() const {
    return modes() * packs<V>();
  }
  Index stored_planes() const { return Index{species_count()} * z.stored() * mu.stored(); }
  int first_advanced_mu() const {
    return static_cast<int>(skips_axis && mu.first == 0 && mu.count > 1);
  }
  int z_reach() const { return scheme == Scheme::upwind ? 3 : 2; }

  double kx(int row, int place) const { return kx_values[place] + kx_offsets[row]; }
  double speed(int global) const { return (global - 0.5 * (v.total - 1)) * dv; }
  double larmor_radius(int s, int at) const {
    const Species& one = species[s];
    return std::sqrt(one.temperature * one.mass) / (std::abs(one.charge) * b[stored_z(at)]);
  }
  // b / k_perp^2 in the collisions, or 0 if they leave out the finite Larmor radius.
  double gyro_diffusion(int s, int at) const {
    return gyro_collisions ? std::pow(larmor_radius(s, at), 2) : 0;
  }
  double k_squared(Index stored_level, double k_x, double k_y) const {
    return gxx[stored_level] * k_x * k_x + 2 * gxy[stored_level] * k_x * k_y +
           gyy[stored_level] * k_y * k_y;
  }
  // F(v) = exp(-v^2/2), and 0 beyond the grid.
  double maxwellian(int global) const {
    return global >= 0 && global < v.total ? std::exp(-0.5 * std::pow(speed(global), 2)) : 0.0;
  }
  double t_over_e(Plane p) const {
    return species[p.species].temperature / species[p.species].charge;
  }
  // mu B / T, on the plane or `levels` further along z.
  double mu_b(Plane p, int levels = 0) const {
    p.z = level_beside(p.z, levels);
    return u[stored_z_mu(p)] * u[stored_z_mu(p)] / 2;
  }
  // Likewise the energy over T in the centrifugal force and the equilibrium's potential.
  double potential_energy(Plane p, int levels = 0) const {
    const Index level = stored_z(level_beside(p.z, levels));
    return rotation.potential_energy[Index{p.species} * z.stored() + level];
  }
  // The sum of the two. The Maxwellian goes as exp(-v^2 / 2 - exponent).
  double exponent(Plane p, int levels = 0) const {
    return mu_b(p, levels) + potential_energy(p, levels);
  }
  // A species' density on a level, over its `density`.
  double density_factor(int s, int at) const { return std::exp(-potential_energy({s, at, 0})); }
  double adiabatic_response_at(int at) const {
    return adiabatic_response * rotation.adiabatic_density[at];
  }
  bool rotates() const { return rotation.frequency != 0 || rotation.gradient != 0; }
  // B J: the length of the field line in a unit of z.
  double length(int at) const { return b[stored_z(at)] * jacobian[at]; }
  // v_s / (B J): how fast z changes at v = 1.
  double along_line(Plane p) const { return species[p.species].thermal_speed / length(p.z); }
  // n_s times the plane's weight in velocity integrals. `density_factor` is in the Maxwellian.
  double weight(Plane p) const {
    return species[p.species].density * volume[Index{p.z} * mu.count + p.mu];
  }

  // The level so many further along z: a ghost where ranks split z, and otherwise periodic.
  int level_beside(int at, int levels) const {
    return z.is_split() ? at + levels : (at + levels + z.total) % z.total;
  }
  // -1 if a level lies below the tube, 1 if above, and otherwise 0.
  int side_of(int at) const {
    return z.first + at < 0 ? -1 : static_cast<int>(z.first + at >= z.total);
  }
  // The factor on what comes from the other end of the tube, to a level on this side of it.
  Complex phase_from(int side, int row) const {
    if (side == 0) return {1, 0};
    return side > 0 ? conj(twist_phase[row]) : twist_phase[row];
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
  Ranks(Communicator comm, ProcessGrid::Axes axes)
      : all(std::move(comm)), grid{std::move(axes), all.rank()} {
    if (grid.size() != all.size()) throw std::invalid_argument("the axes do not fit the ranks");
  }

  Communicator all;
  ProcessGrid grid;
  Communicator z = all.split(grid.leader({"z"}));
  Communicator velocities = all.split(grid.leader({"v", "mu", "species"}));
  Communicator alone = all.split(all.rank());
  bool overlap = true;
};

}  // namespace alfven::gyrokinetic
