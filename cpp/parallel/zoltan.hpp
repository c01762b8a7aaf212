// Zoltan's partitioners, in a build that has found them.
#pragma once

#include <string>
#include <vector>

#include "parallel/communicator.hpp"

namespace alfven {

bool has_zoltan();

// This rank's cells.
struct CellGraph {
  int dimensions;
  std::vector<long> numbers;
  std::vector<double> weights, coordinates;  // the second as [cell][axis]
  std::vector<long> degrees, neighbours, neighbour_owners;
};

// The new rank of each cell. `method` is one of Zoltan's LB_METHOD. Collective.
std::vector<int> zoltan_partition(const Communicator& comm, const std::string& method,
                                  CellGraph& graph, double tolerance);

}  // namespace alfven
