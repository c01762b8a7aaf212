// Uneven work in contiguous parts of even weight: rows over threads, or cells over ranks.
#pragma once

#include <span>
#include <vector>

namespace alfven {

// Part p is items bounds[p] to bounds[p + 1]. An item goes to the part that holds the middle of its
// weight, so no part exceeds the mean by more than one item. Weights are whole numbers, which add
// up alike in any order.
std::vector<long> weighted_partition(std::span<const long> weights, int parts);

// The same, with the lightest heaviest part that there is. `before[i]` is the weight of the items
// before i, up to their total. A greedy pass and diffusion (Lange et al., LNCS 7905, 97) mostly
// find it. Where they stall, bisection on the heaviest weight does.
std::vector<long> balanced_partition(std::span<const long> before, int parts);

}  // namespace alfven
