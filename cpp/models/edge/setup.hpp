// What a case gives, and the state that is sought. Units are SI, but temperatures are in eV.
#pragma once

#include <cmath>

#include "core/constants.hpp"
#include "models/edge/step/mesh.hpp"
#include "models/edge/terms/flux_limit.hpp"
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
  double binding, released;  // the energy that ionises it, and that its recombination sets free
  ALFVEN_FIELDS(element, charge, binding, released)
};

struct Transport {
  double coulomb_logarithm, viscous_limit;
  bool second_order;  // of convection; if not, it takes the upwind cell's value
  // Whether diffusing hydrogen atoms have parallel momentum, heat and a flux limit.
  bool fluid_atoms;
  double atom_limit;
  double density_decay, temperature_decay;  // inverse lengths at a wall
  // Each Fluid has its own of these. A core temperature of 0 means that the power is given.
  std::array<double, fluids> heat_limit, sheath_factor, core_temperature;
  ALFVEN_FIELDS(coulomb_logarithm, viscous_limit, second_order, fluid_atoms, atom_limit,
                density_decay, temperature_decay, heat_limit, sheath_factor, core_temperature)
};

// The anomalous diffusivities across the field. Those of heat come first, by Fluid.
enum Diffusivity : int { of_particles = fluids, of_momentum, diffusivities };

// The geometry of the drifts; see terms/drifts.hpp. It is empty if there are none.
struct Drifts {
  std::vector<int> corner_nodes;           // [cell][corner]
  std::vector<double> corner_weights;      // of each cell, in the potential at its corners
  std::vector<int> face_nodes;             // [face][end]
  std::vector<double> electric, magnetic;  // by face
  double mobility;                         // the anomalous conductivity, over e ne
  ALFVEN_FIELDS(corner_nodes, corner_weights, face_nodes, electric, magnetic, mobility)

  bool present() const { return !electric.empty(); }
};

// The rates of a nucleus in a molecule: see setup/atomic/breakup.py. `radiating` and `breaking` are
// in eV m^3/s.
enum MoleculeProcess : int {
  ionising,
  recombining,
  radiating,
  breaking,
  exchanging,
  scattering,
  molecule_processes
};

struct Setup {
  Mesh mesh;
  std::vector<Element> elements;  // the hydrogenic ones come first
  std::vector<Species> species;
  Transport transport;
  Rates rates;
  Rates molecule_rates;  // [hydrogenic element][MoleculeProcess]; empty if there are no molecules
  Drifts drifts;
  ALFVEN_FIELDS(mesh, elements, species, transport, rates, molecule_rates, drifts)
};

// The fluxes that have a limit. Those of heat come first, by Fluid, and then these three for each
// hydrogenic element. A stress is by cell, and the others by face.
enum Limited : int { ion_stress, atom_flux, atom_heat_flux, limited_per_hydrogen };
inline int limit_of(int hydrogen, Limited flux) {
  return fluids + limited_per_hydrogen * hydrogen + flux;
}

// The set-up, with the sources and boundaries that Python fills in and changes as a run goes on.
struct Problem : Setup {
  explicit Problem(Setup setup);

  int hydrogens;             // the number of hydrogenic elements
  std::vector<double> beta;  // the trace_beta of each impurity ion, and 0 for other species

  Rows ion_source, atom_source;  // [element][cell], per second; ions enter bare
  Rows power;                    // [fluid][cell]
  Rows recycling, albedo;        // [element][face]: the shares of ions and of atoms that return
  Rows reflected;                // [element][face]: the share of their energy that those keep
  Rows diffusivity;              // [Diffusivity][face]
  Rows duct;  // [1][face]: the gap to the real wall, as an area that diffusing atoms effuse through

  // Within a move the flux limits follow the lines of flux_limit.hpp.
  bool holding = false;
  Rows lag, held;  // [limited flux][face or cell]

  // With kinetic atoms these stand for what the Monte-Carlo trajectories found, by [element][cell].
  // An atom's mean parallel velocity is drift + following u, and its thermal energy about that is
  // warmth + warming Ti.
  bool kinetic = false;
  Rows escape;  // [element * sides + side][cell]: the flux through a face, over the density
  Rows drift, following, warmth, warming;
  Rows molecular;  // the share of the neutral nuclei that are in molecules

  bool has_molecules() const { return !molecule_rates.logarithms.empty(); }

  bool atoms_flow(int element) const {
    return transport.fluid_atoms && !kinetic && element < hydrogens;
  }
};

struct State {
  State(const Mesh& mesh, int species)
      : n(species, mesh.cell_count()),
        u(species, mesh.x_faces),
        t(fluids, mesh.cell_count()),
        potential(1, mesh.cell_count()),
        current(1, mesh.x_faces) {}

  Rows n;                   // [species][cell]
  Rows u;                   // [species][face across x]
  Rows t;                   // [fluid][cell]
  Rows potential, current;  // with drifts: in V by cell, and in A along the field by face across x
};

// Stands in for the impurities where only the hydrogenic species are evaluated. All but the last
// are per hydrogenic ion.
enum Impure : int { by_charge, by_square, by_mass, by_cooling, cooling_slope, impure_parts };

}  // namespace alfven::edge
