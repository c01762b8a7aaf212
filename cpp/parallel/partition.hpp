// Uneven work in contiguous parts of even weight: rows over threads, or cells over ranks.
#pragma once

#include <span>
#include <vector>

#include "core/threads.hpp"
#include "parallel/communicator.hpp"

namespace alfven {

// Part p is items bounds[p] to bounds[p + 1]. An item goes to the part that holds the middle of its
// weight, so no part exceeds the mean by more than one item. Weights are whole numbers, which add
// up alike in any order.
using Bounds = std::vector<long>;

Bounds weighted_partition(std::span<const long> weights, int parts);

// The same over ranks, each of which gives the weights of the cells that it holds now.
Bounds weighted_partition(const Communicator& comm, std::span<const long> weights);

// Cells in global order, each with its own number of values: particles, say, or sparse blocks.
struct Ragged {
  std::vector<long> counts;
  std::vector<double> values;
};

// Moves the cells to the ranks that `bounds` gives them. Collective.
Ragged migrate(const Communicator& comm, const Ragged& cells, const Bounds& bounds);

}  // namespace alfven
