// The messages of the gyrokinetic step. They depend only on the extents of a Tube, and not on its
// tables.
#pragma once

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

// The bracket's transposes where ranks split ky: the way out and the way back, for one slice.
struct BracketPattern {
  BracketPattern(const Tube& tube, const ProcessGrid& grid, const std::vector<Group>& groups,
                 Width width);

  // Whether the columns are whole groups of planes, as in exchanged_bracket.hpp, or else pairs of
  // x, as in transposed_bracket.hpp.
  bool swaps_planes;
  int slices;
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
