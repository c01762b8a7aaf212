#include "solvers/hierarchical/graph.hpp"

#include <algorithm>
#include <vector>

namespace alfven::hierarchical {
namespace {

void search_breadth_first(Graph graph, int source, std::span<int> distance) {
  std::ranges::fill(distance, -1);
  distance[source] = 0;
  std::vector<int> queue{source};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const int node = queue[next];
    for (const int neighbour : graph.neighbours(node)) {
      if (distance[neighbour] >= 0) continue;
      distance[neighbour] = distance[node] + 1;
      queue.push_back(neighbour);
    }
  }
}

}  // namespace

void measure_from_landmarks(Graph graph, std::span<int> landmarks, std::span<int> distances) {
  std::vector<int> nearest(graph.size());
  search_breadth_first(graph, 0, nearest);
  for (Index k = 0; k < std::ssize(landmarks); ++k) {
    landmarks[k] = static_cast<int>(std::ranges::max_element(nearest) - nearest.begin());
    const std::span<int> distance = distances.subspan(k * graph.size(), graph.size());
    search_breadth_first(graph, landmarks[k], distance);
    for (int i = 0; i < graph.size(); ++i) {
      nearest[i] = k == 0 ? distance[i] : std::min(nearest[i], distance[i]);
    }
  }
}

}  // namespace alfven::hierarchical
