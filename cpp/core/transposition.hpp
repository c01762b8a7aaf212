// Turns the lanes of vectors from one axis of an array to another.
#pragma once

#include <array>
#include <bit>

#include "core/simd.hpp"

namespace alfven {

// Takes N vectors that hold records of N numbers, and leaves the k-th of each record in vector k.
template <std::size_t N>
ALFVEN_INLINE void deinterleave(std::array<Pack, N>& packs) {
  unrolled<std::countr_zero(N)>([&](int /*stage*/) ALFVEN_INLINE_LAMBDA {
    const std::array<Pack, N> from = packs;
    unrolled<N / 2>([&](int i) ALFVEN_INLINE_LAMBDA {
      packs[i] = detail::pick<0, 2>(from[2 * i], from[2 * i + 1], detail::all_lanes);
      packs[i + N / 2] = detail::pick<1, 2>(from[2 * i], from[2 * i + 1], detail::all_lanes);
    });
  });
}

// Calls store(i, p) for each i below `lanes`, where lane j of p is lane i of load(j).
template <class Load, class Store>
ALFVEN_INLINE void transpose_tile(const Load& load, const Store& store) {
  std::array<Pack, lanes> tile;
  unrolled<lanes>([&](int i) ALFVEN_INLINE_LAMBDA { tile[i] = load(i); });
  deinterleave(tile);
  unrolled<lanes>([&](int i) ALFVEN_INLINE_LAMBDA { store(i, tile[i]); });
}

}  // namespace alfven
