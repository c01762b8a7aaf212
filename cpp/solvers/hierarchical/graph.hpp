// The graph of a symmetric sparse matrix.
#pragma once

#include <cstdint>
#include <span>

#include "core/threads.hpp"

namespace alfven::hierarchical {

struct Graph {
  std::span<const std::int32_t> starts, columns;

  int size() const { return static_cast<int>(starts.size()) - 1; }
  std::span<const std::int32_t> neighbours(int node) const {
    return columns.subspan(starts[node], starts[node + 1] - starts[node]);
  }
};

// Fills a row of `distances` for each landmark, with the number of edges from it to every node of a
// connected graph. Each landmark is the node that lies farthest from those before it.
void measure_from_landmarks(Graph graph, std::span<int> landmarks, std::span<int> distances);

}  // namespace alfven::hierarchical
