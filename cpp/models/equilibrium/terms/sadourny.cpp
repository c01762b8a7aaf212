#include "models/equilibrium/terms/sadourny.hpp"

#include <algorithm>
#include <limits>

namespace alfven::equilibrium {

void assemble(const Grid& grid, bool toroidal, bool voronoi, const Stencils& to) {
  for_each_node(grid.rings, [&](const Node& node) {
    const Index a = node.number();
    const std::array<Node, 6> round = node.neighbours();
    std::array<double, 6> weights{};
    double area = 0, least = std::numeric_limits<double>::infinity();
    for (int side = 0; side < 6; ++side) {
      const int next = (side + 1) % 6;
      const Index b = round[side].number(), c = round[next].number();
      to.neighbours[6 * a + side] = static_cast<int>(round[side].ring <= grid.rings ? b : a);
      if (std::max(round[side].ring, round[next].ring) > grid.rings) continue;
      const double br = grid.r[b] - grid.r[a], bz = grid.z[b] - grid.z[a];
      const double cr = grid.r[c] - grid.r[a], cz = grid.z[c] - grid.z[a];
      const double twice_area = br * cz - bz * cr, both = br * cr + bz * cz;
      const double bb = br * br + bz * bz, cc = cr * cr + cz * cz;
      // The cotangents keep their signs: clipped, the operator would not be consistent.
      const double facing_ab = (cc - both) / twice_area / 2,
                   facing_ac = (bb - both) / twice_area / 2;
      const double factor = toroidal ? 3 / (grid.r[a] + grid.r[b] + grid.r[c]) : 1;
      weights[side] += factor * facing_ab;
      weights[next] += factor * facing_ac;
      area += voronoi ? (facing_ab * bb + facing_ac * cc) / 4 : twice_area / 6;
      least = std::min(least, twice_area / 2);
    }
    std::ranges::copy(weights, &to.weights[6 * a]);
    to.areas[a] = area;
    to.least_triangles[a] = least;
  });
}

}  // namespace alfven::equilibrium
