// Uneven work in contiguous parts of even weight: rows over threads, or cells over ranks.
#pragma once

#include <span>
#include <vector>

namespace alfven {

// Part p is items bounds[p] to bounds[p + 1]. An item goes to the part that holds the middle of its
// weight, so no part exceeds the mean by more than one item. Weights are whole numbers, which add
// up alike in any order.
std::vector<long> weighted_partition(std::span<const long> weights, int parts);

}  // namespace alfven
