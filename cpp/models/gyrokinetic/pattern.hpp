// The messages of the gyrokinetic step. They depend only on the extents of a Tube, and not on its
// tables.
#pragma once

#include <span>

#include "models/gyrokinetic/setup.hpp"
#include "parallel/transpose.hpp"

namespace alfven::gyrokinetic {

// The size of a vector, which a plan may give for another machine.
struct Width {
  int doubles, velocities;  // the second is twice the first in single precision
};

// One thread's task: consecutive planes in mu.
struct Group {
  int species, z, first_mu, count;

  Plane plane(int i) const { return {species, z, first_mu + i}; }
};

// The order in which a stage visits the planes, cut into slices that each wait for their own halos.
// The fields of those patterns are h and the ghosts in v.
struct SweepPattern {
  struct Slice {
    Index first, count;  // of the groups
    std::vector<Pattern> halos;
  };

  SweepPattern(const Tube& tube, const ProcessGrid& grid, int largest_group, Width width);

  std::vector<Group> groups;
  std::vector<Slice> slices;
};

// The ghosts in z of phi and A.
Pattern field_halo(const Tube& tube, const ProcessGrid& grid);

// Whether ranks that split ky form the bracket by PlaneSwaps, or else by LineTransposes.
bool swaps_planes(Index groups, int ranks);

// The messages of exchanged_bracket.hpp. In a round each rank takes one group of planes, but for
// the last, where they may run out. The groups must outlive this. The fields are
//   0: h on the way out, and the term on the way back
//   1: the guests, which are the other ranks' rows of the group taken, as [rank][plane][ky]
//   2: the potentials on this rank's rows, as [taker][ky]
//   3: those of the group taken, on all rows
class PlaneSwaps {
 public:
  PlaneSwaps(const Tube& tube, const ProcessGrid& grid, std::span<const Group> groups, Width width);

  std::span<const Group> groups_of(Index round) const {
    return groups_.subspan(round * takers_)
        .first(std::min(takers_, std::ssize(groups_) - round * takers_));
  }
  // How many ky of the guests come before those of a rank.
  int guests_before(const Extent& rows) const {
    return rows.first - (rows.first > own_.first ? own_.count : 0);
  }

  std::vector<Pattern> out, back;  // by round

 private:
  std::span<const Group> groups_;
  Index takers_;
  Extent own_;
};

// Those of transposed_bracket.hpp, for one group. The columns are pairs of x.
struct LineTransposes {
  LineTransposes(const Tube& tube, const ProcessGrid& grid, const std::vector<Group>& groups,
                 Width width);

  TransposeLayout out, back;
};

// The part of a rank's z and ky on which it does the collisions, if `parts` ranks split the
// velocities and species. It counts from the rank's first point, and may have no z.
struct CollisionShare {
  Extent z, ky;
};
CollisionShare collision_share(int z, int ky, int parts, int part);

// From h, as field 0, to all velocities and species on that part, as field 1. Collisions are always
// in double precision, with `width` velocities in a vector.
Pattern collision_transpose(const Tube& tube, int all_species, const ProcessGrid& grid,
                            int width = lanes);

}  // namespace alfven::gyrokinetic
