// What a case gives, and the state that is sought. Units are SI, but temperatures are in eV.
#pragma once

#include <cmath>

#include "core/constants.hpp"
#include "models/edge/step/mesh.hpp"
#include "models/edge/terms/rates.hpp"

namespace alfven::edge {

enum Fluid : int { electrons, ions, fluids };

// An element or isotope. Its species are its charge states, from the atom on.
struct Element {
  int first, nuclear_charge;
  double mass_number;
  double core_density;  // of the bare ion; 0 if its flux is given
  ALFVEN_FIELDS(first, nuclear_charge, mass_number, core_density)

  double mass() const { return mass_number * proton_mass; }
  int last() const { return first + nuclear_charge; }
  bool hydrogenic() const { return nuclear_charge == 1; }
};

struct Species {
  int element, charge;
  double binding;  // the energy that ionises it
  ALFVEN_FIELDS(element, charge, binding)
};

struct Transport {
  double diffusion, viscosity, coulomb_logarithm, viscous_limit;
  double density_decay, temperature_decay;  // inverse lengths at a wall
  // Each Fluid has its own of these. A core temperature of 0 means that the power is given.
  std::array<double, fluids> chi, heat_limit, sheath_factor, core_temperature;
  ALFVEN_FIELDS(diffusion, viscosity, coulomb_logarithm, viscous_limit, density_decay,
                temperature_decay, chi, heat_limit, sheath_factor, core_temperature)
};

struct Setup {
  Mesh mesh;
  std::vector<Element> elements;  // the hydrogenic ones come first
  std::vector<Species> species;
  Transport transport;
  Rates rates;
  ALFVEN_FIELDS(mesh, elements, species, transport, rates)
};

// The set-up, with the sources and boundaries that Python fills in and changes as a run goes on.
struct Problem : Setup {
  explicit Problem(Setup setup);

  int hydrogens;             // the number of hydrogenic elements
  std::vector<double> beta;  // the trace_beta of each impurity ion, and 0 for other species

  Rows ion_source, atom_source;  // [element][cell], per second; ions enter bare
  Rows power;                    // [fluid][cell]
  Rows recycling, albedo;        // [element][face]: the shares of ions and of atoms that return

  // In a collisionless plasma a limited flux is nearly a step function of its gradient, on which
  // Newton's method fails. So within a move, this share of each limiting factor is held.
  double lag = 0;
  Rows held_heat, held_stress;  // [fluid][face] and [species][cell]
  double lagged(double factor, double held) const { return factor + lag * (held - factor); }

  // With kinetic atoms these stand for what the Monte-Carlo trajectories found, by [element][cell].
  // An atom's mean parallel velocity is drift + following u, and its thermal energy about that is
  // warmth + warming Ti.
  bool kinetic = false;
  Rows escape;  // [element * sides + side][cell]: the flux through a face, over the density
  Rows drift, following, warmth, warming;
};

struct State {
  State(const Mesh& mesh, int species)
      : n(species, mesh.cell_count()), u(species, mesh.x_faces), t(fluids, mesh.cell_count()) {}

  Rows n;  // [species][cell]
  Rows u;  // [species][face across x]
  Rows t;  // [fluid][cell]
};

// Stands in for the impurities where only the hydrogenic species are evaluated. All but the last
// are per hydrogenic ion.
enum Impure : int { by_charge, by_square, by_mass, by_cooling, cooling_slope, impure_parts };

}  // namespace alfven::edge
