// One rank's box of the fields, which have a regular decomposition of their own. B1 is on each
// cell's lower faces; E and J are on the edges between those faces; the moments are on centres.
#pragma once

#include "models/hybrid_vlasov/pattern.hpp"
#include "models/hybrid_vlasov/setup.hpp"
#include "parallel/halo.hpp"
#include "parallel/mesh_loops.hpp"

namespace alfven::hybrid_vlasov {

// What the ions give to the fields. `weight` and `weighted_flow` make the velocity of Ohm's law.
enum Source { weight, weighted_flow, charge_density = 4, mass_density, pressure, sources };

// What the fields give back, as in `Forces`.
inline constexpr int work_components = 9, force_components = 11;  // where they start, and all

// A boundary's face of B1 that is a sum of shares of solved ones. Indices are into one component.
struct FaceCopy {
  int component;
  Index to, from;
  double share;
};

struct InflowFace {
  int component, face;
  Index to;
  double from_potential;  // which the inflow's own B adds to
};

struct Mesh {
  Mesh(const Setup& setup, Communicator ranks, Subdomain box)
      : setup(setup), comm(std::move(ranks)), subdomain(std::move(box)) {}

  const Setup& setup;
  const Communicator comm;
  const Subdomain subdomain;

  Field magnetic{subdomain, 3};
  Field moments{subdomain, 2 * sources};  // at the start of the step, and at its end
  Field ions{subdomain, sources};         // at one time, with the velocity in place of the flow
  Field current{subdomain, 3}, electric{subdomain, 3};
  Field forces{subdomain, force_components};

  // Fixed, and filled in from Python. A face or an edge is solved if it touches a plasma cell.
  Field background{subdomain, 3};        // B0, averaged over cells
  Field background_edges{subdomain, 9};  // [edge][component]
  Field solved_faces{subdomain, 3}, solved_edges{subdomain, 3};
  std::vector<FaceCopy> face_copies{};
  std::vector<InflowFace> inflow_faces{};
  std::vector<std::pair<Index, Index>>
      stand_ins{};  // cells that store no f, and whose moments they take

  Halo vector_ghosts{comm, field_halo(subdomain)};

  // The cells with so many ghosts on the low and the high side.
  Box grown(int low, int high) const {
    Box box = subdomain.cells();
    for (int axis = 0; axis < 3; ++axis) {
      if (setup.resolves(axis)) box = box.with(axis, -low, box.high[axis] + high);
    }
    return box;
  }
};

// Steps between neighbours, which are 0 along an axis of one cell: there every difference vanishes.
struct Steps {
  explicit Steps(const Mesh& mesh) {
    for (int axis = 0; axis < 3; ++axis) {
      index[axis] = mesh.subdomain.stride(axis);
      inverse_length[axis] = mesh.setup.resolves(axis) ? 1 / mesh.setup.spacing[axis] : 0;
    }
  }

  std::array<Index, 3> index{};
  Vector inverse_length{};
};

}  // namespace alfven::hybrid_vlasov
