// The constants of a run. Units are Gaussian with c = 1; docs/pic.md has the equations.
#pragma once

#include <array>
#include <cstdint>
#include <numbers>
#include <vector>

#include "core/box.hpp"
#include "core/fields.hpp"

namespace alfven::pic {

inline constexpr double four_pi = 4 * std::numbers::pi;

enum class FieldRule { periodic, conducting, magnetic, inflow, open };
enum class ParticleRule { periodic, reflecting, absorbing, thermal, injecting, open };

struct FaceRules {
  FieldRule fields;
  ParticleRule particles;

  ALFVEN_FIELDS(fields, particles)
};

struct Species {
  double charge_over_mass;
  Point lattice;  // particles that a cell is filled with, along each axis
  bool injected;  // if not, an injecting face is a thermal one

  ALFVEN_FIELDS(charge_over_mass, lattice, injected)
};

struct Setup {
  int dimensions;
  std::array<double, 3> spacing;
  double dt, theta;
  std::vector<Species> species;
  std::array<std::array<FaceRules, 2>, 3> faces;  // [axis][low, high]
  bool ids, external_electric, external_magnetic;
  std::uint64_t seed;

  double tolerance;
  int max_iterations, restart;
  bool centred_b;
  int smoothing_passes;
  double smoothing_weight;
  long smoothing_every;
  double gauss_strength, gauss_charge_rate, gauss_field_rate;

  ALFVEN_FIELDS(dimensions, spacing, dt, theta, species, faces, ids, external_electric,
                external_magnetic, seed, tolerance, max_iterations, restart, centred_b,
                smoothing_passes, smoothing_weight, smoothing_every, gauss_strength,
                gauss_charge_rate, gauss_field_rate)

  int species_count() const { return static_cast<int>(species.size()); }
  double cell_volume() const { return spacing[0] * spacing[1] * spacing[2]; }
  double beta(int s) const { return species[s].charge_over_mass * dt / 2; }
  bool smooths(long step) const {
    return smoothing_passes > 0 && (step + 1) % smoothing_every == 0;
  }

  template <class Rule>
  bool any_face(Rule FaceRules::* what, Rule rule) const {
    for (int axis = 0; axis < dimensions; ++axis) {
      if (faces[axis][0].*what == rule || faces[axis][1].*what == rule) return true;
    }
    return false;
  }

  // Whether a face takes this component of E out of the unknowns.
  bool holds_electric(int axis, int side, int component) const {
    const FieldRule rule = faces[axis][side].fields;
    if (component == axis) return rule == FieldRule::magnetic;
    return rule == FieldRule::conducting || rule == FieldRule::inflow;
  }

  // A conductor keeps the normal B that it has, and a magnetic wall has no tangential B.
  bool holds_magnetic(int axis, int side, int component) const {
    return faces[axis][side].fields != FieldRule::open && !holds_electric(axis, side, component);
  }
};

// What has entered the box, by cause. The energy changes by the sum of the first five.
struct Ledger {
  enum Entry { theta, residual, external, face_fields, face_particles, charge, entries };
  std::array<double, entries> values{};

  double& operator[](Entry entry) { return values[entry]; }

  void add(const Ledger& other, double scale = 1) {
    for (int entry = 0; entry < entries; ++entry) values[entry] += scale * other.values[entry];
  }
};

}  // namespace alfven::pic
