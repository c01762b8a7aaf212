// The messages of the hybrid-Vlasov step. They depend on which rank owns which cell, and not on
// what the cells hold.
#pragma once

#include "models/hybrid_vlasov/step/space.hpp"
#include "parallel/cell_halo.hpp"
#include "parallel/ghosts.hpp"

namespace alfven::hybrid_vlasov {

// The cells that a task reads in order to change one cell of some kind.
struct Reads {
  Pattern named;
  Kind kind;
  std::vector<Point> offsets;        // the cell's own first
  long (*pick)(const Space&, long);  // the cell that is read in place of a neighbour, or -1

  // The cell itself comes first. Cells of other kinds have no task, and read nothing.
  std::vector<long> of(const Space& space, const Cell& cell) const;
  CellPattern pattern(const Space& space) const;
};

// The body's surface mixes with the plasma round it. The content of a plasma cell's neighbours
// decides which blocks it keeps. The wave-propagation scheme reads a stencil two cells deep.
Reads round_body(const Space& space);
Reads neighbours_content(const Space& space);
Reads wave_stencil(const Space& space);

// The cells of other ranks that lie beyond the ends of the semi-Lagrangian scheme's pencils.
struct Pencil;
CellPattern pencil_ends(const Space& space, std::span<const Pencil> pencils);

// A rank's box of the fields, with two layers of ghosts along each axis of more than one cell.
Subdomain field_box(const Point& cells, Subdomain::Cuts cuts, int rank);
Pattern field_halo(const Subdomain& box);
Pattern moment_halo(const Subdomain& box);

// From field 0, which holds this rank's cells as [cell][component], to field 1, which is a Field of
// its box. The boxes belong to the first ranks; each of the others gives any box.
Pattern cells_to_mesh(const char* name, const Space& space, const Subdomain& box, int components);

}  // namespace alfven::hybrid_vlasov
