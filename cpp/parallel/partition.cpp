#include "parallel/partition.hpp"

#include <algorithm>
#include <numeric>

#include "parallel/deal.hpp"

namespace alfven {

std::vector<long> weighted_partition(std::span<const long> weights, int parts) {
  const long total = std::max(std::reduce(weights.begin(), weights.end()), 1L);
  std::vector<long> sizes(parts);
  long before = 0;
  for (const long weight : weights) {
    const double middle = static_cast<double>(2 * before + weight) / static_cast<double>(2 * total);
    ++sizes[std::min(static_cast<int>(middle * parts), parts - 1)];
    before += weight;
  }
  return running_sums(sizes);
}

}  // namespace alfven
