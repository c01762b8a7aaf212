// This rank's plasma cells as runs along one axis, each with the three cells beyond both ends that
// its remap reads.
#pragma once

#include "models/hybrid_vlasov/pattern.hpp"

namespace alfven::hybrid_vlasov {

inline constexpr int reach = 3;

struct Pencil {
  // Pencils change in place, so one reads another's cells from a snapshot, and another rank's from
  // a copy. Its own cells, round a periodic axis or at an outflow, and the boundaries' are live.
  struct Beyond {
    long number;
    enum { live, snapshot, copy } where;
    int index;
  };

  std::vector<Cell*> cells;
  std::array<Beyond, 2 * reach> beyond;  // the three below, then the three above, all ascending
  std::array<bool, 2> at_boundary;
  std::vector<int> needs;  // the transfers that it reads, and those that read it
};

// Without the places of the cells beyond their ends, or their needs.
std::vector<Pencil> cut_into_pencils(Space& space, int axis);

struct Pencils {
  // Collective.
  Pencils(Space& space, const Communicator& comm, int axis);

  std::vector<Pencil> pencils;
  std::vector<Cell*> snapshots;
  CellHalo halo;
};

}  // namespace alfven::hybrid_vlasov
