// The pattern that fills the ghost layer round a rank's box, edges and corners included, with one
// message for each neighbour. Ghosts beyond a wall are left alone.
#pragma once

#include "parallel/pattern.hpp"
#include "parallel/subdomain.hpp"

namespace alfven {

// A deposit from cells to nodes reaches only the ghosts on the high sides.
enum class Sides : bool { both, high };

// Where the values of an array lie in one of a pattern's fields.
struct Storage {
  int field;
  Box stored;                   // the points that it holds
  Index origin;                 // the offset of the point 0
  std::array<Index, 3> stride;  // which is 1 along x
  Strip::Repeat components;
};

// Adds the edges and the ghosts of one array, of which this rank owns the points `owned`.
void add_ghosts(Pattern& pattern, const Subdomain& subdomain, const Box& owned,
                const Storage& array, Sides sides = Sides::both);

// For one Field of the subdomain.
Pattern ghost_pattern(Pattern named, const Subdomain& subdomain, int components,
                      Sides sides = Sides::both);

}  // namespace alfven
