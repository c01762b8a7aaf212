// One rank's fields. E, J and the mass matrices are on nodes; B is on cell centres.
#pragma once

#include "models/pic/pattern.hpp"
#include "models/pic/setup.hpp"
#include "parallel/halo.hpp"
#include "parallel/mesh_loops.hpp"

namespace alfven::pic {

// The mass matrix between two nodes depends only on their midpoint. So a node has 2^D blocks of
// 3 x 3: block `kind` lies half a cell further along each axis whose bit is set in `kind`.
constexpr int mass_components(int dimensions) { return 9 << dimensions; }

// What a cell emits and is refilled with: the components of `Mesh::sources` for one species.
enum Source { source_charge, source_drift, source_spread = 4, source_components = 7 };

struct Mesh {
  Mesh(const Setup& setup, const Communicator& comm, Subdomain part)
      : setup(setup), comm(comm), subdomain(std::move(part)) {}

  const Setup& setup;
  const Communicator& comm;
  const Subdomain subdomain;

  Field electric{subdomain, 3}, magnetic{subdomain, 3};
  Field gauss_means{subdomain, 2};  // of rho and of div E, on centres

  // What the particles feel, on nodes.
  Field acting_electric{subdomain, 3}, acting_magnetic{subdomain, 3};
  Field nudge_potential{subdomain, setup.gauss_strength > 0 ? setup.species_count() : 0};

  // What they deposit. A wall node's sums are not yet divided by its volume.
  Field moments{subdomain, mass_components(setup.dimensions) + 3 + setup.species_count()};
  FieldView mass() const { return moments; }
  FieldView implicit_current() const { return moments.from(mass_components(setup.dimensions)); }
  FieldView charge_densities() const { return implicit_current().from(3); }

  // Fixed, and filled in from Python. A node on a wall has half a cell's volume. A weight is the
  // inverse of that volume, or 0 for a component that a wall holds fixed.
  Field volume{subdomain, 1}, electric_weight{subdomain, 3}, magnetic_weight{subdomain, 3};
  Field held_magnetic{subdomain, 3};  // what the walls hold
  Field external_magnetic{subdomain, setup.external_magnetic ? 3 : 0};
  Field external_electric{subdomain, setup.external_electric ? 3 : 0};
  Field background{subdomain, 1};  // charge density, on centres

  // An open face carries 4 pi J = conductance E + face_current.
  Field conductance{subdomain, setup.any_face(&FaceRules::fields, FieldRule::open) ? 3 : 0};
  Field face_current{subdomain, conductance.components()};

  Field sources{subdomain, setup.any_face(&FaceRules::particles, ParticleRule::thermal) ||
                                   setup.any_face(&FaceRules::particles, ParticleRule::injecting)
                               ? source_components * setup.species_count()
                               : 0};

  Halo vector_ghosts{comm, field_halo(subdomain)};

  // Runs a stencil on a vector field over a box, the interior first, while the ghosts travel.
  template <class Kernel>
  void fill_during(FieldView field, const Box& box, const Kernel& kernel) {
    const Box interior = subdomain.interior(box);
    vector_ghosts.start(field);
    for_each_pack(subdomain, interior, kernel);
    vector_ghosts.finish(field);
    for_each_rim(box, interior, [&](const Box& rim) { for_each_pack(subdomain, rim, kernel); });
  }

  // The cells that this rank's nodes touch.
  Box cells_round_nodes() const {
    Box box = subdomain.cells();
    for (int axis = 0; axis < setup.dimensions; ++axis) {
      if (!subdomain.touches_wall(axis, 0)) box.low[axis] = -1;
    }
    return box;
  }
};

}  // namespace alfven::pic
