#include "parallel/partition.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace alfven {
namespace {

using Bounds = std::vector<long>;

long heaviest(std::span<const long> before, const Bounds& bounds) {
  long most = 0;
  for (std::size_t part = 0; part + 1 < bounds.size(); ++part) {
    most = std::max(most, before[bounds[part + 1]] - before[bounds[part]]);
  }
  return most;
}

// Closes each part once it holds its share of what is left.
Bounds greedy(std::span<const long> before, int parts) {
  Bounds bounds{0};
  for (int left = parts; left > 1; --left) {
    const long done = before[bounds.back()], goal = done + (before.back() - done) / left;
    const auto from = before.begin() + bounds.back();
    bounds.push_back(std::lower_bound(from, before.end(), goal) - before.begin());
  }
  bounds.push_back(std::ssize(before) - 1);
  return bounds;
}

// Moves items between neighbours as long as the heavier of the two gets lighter.
void diffuse(std::span<const long> before, Bounds& bounds) {
  for (bool moved = true; std::exchange(moved, false);) {
    for (std::size_t part = 1; part + 1 < bounds.size(); ++part) {
      const long low = bounds[part - 1], high = bounds[part + 1];
      const auto heavier = [&](long cut) {
        return std::max(before[cut] - before[low], before[high] - before[cut]);
      };
      long& cut = bounds[part];
      for (; cut > low && heavier(cut - 1) < heavier(cut); moved = true) --cut;
      for (; cut < high && heavier(cut + 1) < heavier(cut); moved = true) ++cut;
    }
  }
}

// Fills each part but the last as far as `limit` allows.
Bounds filled(std::span<const long> before, int parts, long limit) {
  Bounds bounds{0};
  for (int part = 1; part < parts; ++part) {
    const long most = before[bounds.back()] + limit;
    bounds.push_back(std::ranges::upper_bound(before, most) - before.begin() - 1);
  }
  bounds.push_back(std::ssize(before) - 1);
  return bounds;
}

}  // namespace

std::vector<long> balanced_partition(std::span<const long> before, int parts) {
  Bounds best = greedy(before, parts);
  diffuse(before, best);
  long too_light = (before.back() + parts - 1) / parts - 1;
  while (too_light + 1 < heaviest(before, best)) {
    const long limit = std::midpoint(too_light, heaviest(before, best));
    if (Bounds trial = filled(before, parts, limit); heaviest(before, trial) <= limit) {
      best = std::move(trial);
      diffuse(before, best);
    } else {
      too_light = limit;
    }
  }
  return best;
}

std::vector<long> weighted_partition(std::span<const long> weights, int parts) {
  const long total = std::max(std::reduce(weights.begin(), weights.end()), 1L);
  std::vector<long> bounds(parts + 1);
  long before = 0;
  for (const long weight : weights) {
    const double middle = static_cast<double>(2 * before + weight) / static_cast<double>(2 * total);
    ++bounds[1 + std::min(static_cast<int>(middle * parts), parts - 1)];
    before += weight;
  }
  std::inclusive_scan(bounds.begin(), bounds.end(), bounds.begin());
  return bounds;
}

}  // namespace alfven
