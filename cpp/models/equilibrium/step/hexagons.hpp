// The hexagonal grid: node 0 is the axis, and ring k has 6 k nodes, anticlockwise from a cut. Its
// connections never change; only the nodes move.
#pragma once

#include <array>
#include <span>

#include "core/threads.hpp"

namespace alfven::equilibrium {

struct Node {
  int ring, index;

  Index number() const {
    if (ring == 0) return 0;
    return 1 + 3 * Index{ring} * (ring - 1) + (index + 6 * ring) % (6 * ring);
  }

  // Anticlockwise. Some lie on the next ring, whether the grid has that or not.
  std::array<Node, 6> neighbours() const {
    if (ring == 0) return {{{1, 0}, {1, 1}, {1, 2}, {1, 3}, {1, 4}, {1, 5}}};
    const int i = (index + 6 * ring) % (6 * ring), sector = i / ring;
    const Node out{ring + 1, i + sector}, in{ring - 1, i - sector};
    const Node last = i % ring == 0 ? Node{ring + 1, out.index - 1} : Node{ring - 1, in.index - 1};
    if (i % ring == 0)
      return {{last, out, {ring + 1, out.index + 1}, {ring, i + 1}, in, {ring, i - 1}}};
    return {{out, {ring + 1, out.index + 1}, {ring, i + 1}, in, last, {ring, i - 1}}};
  }
};

constexpr Index nodes_up_to(int ring) { return 1 + 3 * Index{ring} * (ring + 1); }

struct Grid {
  int rings;
  std::span<const double> r, z;
};

// Calls visit(node) for all nodes, with the threads sharing out the rings.
template <class Visit>
void for_each_node(int rings, const Visit& visit) {
  parallel_for(rings + 1, [&](Index ring) {
    for (int i = 0; i < (ring == 0 ? 1 : 6 * ring); ++i) visit(Node{static_cast<int>(ring), i});
  });
}

}  // namespace alfven::equilibrium
