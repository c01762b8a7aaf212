// The constants of a run. Units are SI; docs/hybrid-vlasov.md has the equations.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "core/box.hpp"
#include "core/constants.hpp"
#include "core/fields.hpp"

namespace alfven::hybrid_vlasov {

// The operators below would hide those of points.
using alfven::operator+;
using alfven::operator-;

using Vector = std::array<double, 3>;

inline double dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Vector operator+(const Vector& a, const Vector& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
inline Vector operator-(const Vector& a, const Vector& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline Vector operator*(double s, const Vector& a) { return {s * a[0], s * a[1], s * a[2]}; }

struct Maxwellian {
  double density;
  Vector velocity, temperature;
};

struct Inflow {
  std::vector<std::array<double, 9>> rows;  // t, n, T, V, B
  double interval;
  ALFVEN_FIELDS(rows, interval)
};

struct Population {
  double mass, charge;
  Point blocks;
  Vector lowest, spacing;  // the velocity grid's low corner, and a cell
  int wall_margin;

  // f is stored in units of `threshold`. In SI its squares would underflow in single precision.
  double threshold;
  int halo;
  bool conserve_mass;
  enum class Follows { nothing, density, blocks } follows;
  std::array<double, 2> follow_values, follow_thresholds;

  std::array<Inflow, 6> inflows;  // by face
  double fluffiness;
  ALFVEN_FIELDS(mass, charge, blocks, lowest, spacing, wall_margin, threshold, halo, conserve_mass,
                follows, follow_values, follow_thresholds, inflows, fluffiness)

  // The density of a stored value of 1.
  double density_unit() const { return threshold * spacing[0] * spacing[1] * spacing[2]; }

  // The velocity at so many cells from the grid's low end.
  double velocity(int axis, double cells) const { return lowest[axis] + cells * spacing[axis]; }
};

struct Setup {
  Point cells;
  Vector spacing;
  std::vector<Population> populations;

  bool has_boundaries, leveque, translate, accelerate, advance_fields, conserve_energy;
  double fixed_step, max_step, min_step;  // the first is 0 for a step that adapts
  std::array<double, 2> courant, field_courant;
  double rotation;  // radians
  int acceleration_subcycles, field_subcycles;

  bool hall, upwind, directed_whistlers, mass_weighted;
  double resistivity, max_wave_speed;
  double least_charge_density, least_mass_density;
  double electron_pressure, electron_charge_density, electron_index;  // p_e at that density
  ALFVEN_FIELDS(cells, spacing, populations, has_boundaries, leveque, translate, accelerate,
                advance_fields, conserve_energy, fixed_step, max_step, min_step, courant,
                field_courant, rotation, acceleration_subcycles, field_subcycles, hall, upwind,
                directed_whistlers, mass_weighted, resistivity, max_wave_speed,
                least_charge_density, least_mass_density, electron_pressure,
                electron_charge_density, electron_index)

  int population_count() const { return static_cast<int>(populations.size()); }
  bool resolves(int axis) const { return cells[axis] > 1; }
};

// Density that has left or entered the plasma cells, by cause.
struct Budget {
  enum Entry { deleted, untranslated, wall, rescaled, boundaries, entries };
  std::array<double, entries> gained{};

  double& operator[](Entry entry) { return gained[entry]; }
  void add(const Budget& other, double scale = 1) {
    for (int entry = 0; entry < entries; ++entry) gained[entry] += scale * other.gained[entry];
  }
};

// Energy that the plasma cells have exchanged, each measured where it happens.
struct Ledger {
  enum Entry {
    face_particles,  // carried in by ions
    remap,           // added to the ions' exact motion by the remaps and the sparse store
    ion_work,        // on the ions, in that motion
    field_work,      // J . E on the edges, which B loses
    lorentz_work,    // U . (J x B) in the cells, which is the part of that meant for the flow
    pressure_work,   // on the ions, by the electrons' pressure, up to the time of the positions
    pressure_work_ahead,  // and in the half step after it
    entries
  };
  std::array<double, entries> energy{};

  double& operator[](Entry entry) { return energy[entry]; }
  void add(const Ledger& other, double scale = 1) {
    for (int entry = 0; entry < entries; ++entry) energy[entry] += scale * other.energy[entry];
  }
};

}  // namespace alfven::hybrid_vlasov
