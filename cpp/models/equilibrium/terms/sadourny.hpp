// Sadourny's operator: the normal gradient round a node's Voronoi cell,
//   sum over neighbours b of w_ab (u_b - u_a) = A_a f_a.
// Each triangle adds c cot(the angle opposite ab) / 2 to w_ab, where c is 1, or 1 / R at its
// centroid.
#pragma once

#include "models/equilibrium/step/hexagons.hpp"

namespace alfven::equilibrium {

// Six neighbours and six weights for each node. A neighbour beyond the grid is the node itself.
struct Stencils {
  std::span<int> neighbours;
  std::span<double> weights, areas, least_triangles;  // the last is signed
};

void assemble(const Grid& grid, bool toroidal, bool voronoi, const Stencils& to);

}  // namespace alfven::equilibrium
