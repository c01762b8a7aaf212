// Passes over the vectors of a Krylov method. They go by fixed blocks, so that sums do not depend
// on the thread count. A complex vector is one of doubles, with real and imaginary parts in turn.
#pragma once

#include <algorithm>
#include <span>

#include "core/simd.hpp"
#include "core/threads.hpp"

namespace alfven {

inline constexpr Index block_doubles = 2048, block_packs = block_doubles / lanes;

constexpr Index blocks_for(Index packs) { return (packs + block_packs - 1) / block_packs; }

inline Pack* packs(std::span<double> values) { return reinterpret_cast<Pack*>(values.data()); }

// kernel(begin, end) for each block of so many packs.
template <class Kernel>
void for_each_block(Index packs, const Kernel& kernel) {
  parallel_for(blocks_for(packs), [&](Index block) {
    kernel(block * block_packs, std::min(packs, (block + 1) * block_packs));
  });
}

// The sum of term(i) over begin <= i < end, and over its lanes.
template <class Term>
ALFVEN_INLINE double sum_over(Index begin, Index end, const Term& term) {
  Pack even{}, odd{};
  Index i = begin;
  for (; i + 1 < end; i += 2) {
    even += term(i);
    odd += term(i + 1);
  }
  if (i < end) even += term(i);
  return sum(even + odd);
}

// Each pair of lanes, as a complex number, times i.
ALFVEN_INLINE Pack pairs_times_i(Pack values) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(-values, values, (Lane % 2 * lanes + (Lane ^ 1))...);
  }(detail::all_lanes);
}

// The products of the pairs of lanes, as complex numbers.
ALFVEN_INLINE Pack pair_products(Pack a, Pack b) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(a, a, (Lane & ~1)...) * b +
           __builtin_shufflevector(a, a, (Lane | 1)...) * pairs_times_i(b);
  }(detail::all_lanes);
}

}  // namespace alfven
