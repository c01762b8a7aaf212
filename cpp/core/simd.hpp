// The machine's widest vector of doubles. Kernels see the instruction set only through this file.
// These are the compilers' vector types, since std::experimental::simd cannot shift lanes.
#pragma once

#include <cstdint>
#include <utility>

#if defined(__AVX512F__)
#include <immintrin.h>
#endif

#define ALFVEN_INLINE [[gnu::always_inline]] inline

namespace alfven {

#if defined(__AVX512F__)
inline constexpr int lanes = 8;
#elif defined(__AVX__)
inline constexpr int lanes = 4;
#else
inline constexpr int lanes = 2;
#endif

using Pack [[gnu::vector_size(lanes * sizeof(double))]] = double;

constexpr int packs_for(int count) { return (count + lanes - 1) / lanes; }

// body(0), ..., body(N - 1), unrolled, so that arrays indexed by the argument stay in registers.
template <int N, class Body>
ALFVEN_INLINE void unrolled(const Body& body) {
#pragma GCC unroll 16
  for (int i = 0; i < N; ++i) body(i);
}

namespace detail {

// Lanes First, First + Step, ... of the sequence (low, high).
template <int First, int Step, int... Lane>
ALFVEN_INLINE Pack pick(Pack low, Pack high, std::integer_sequence<int, Lane...> /*lanes*/) {
#if defined(__clang__)
  return __builtin_shufflevector(low, high, (First + Step * Lane)...);
#else
  using Indices [[gnu::vector_size(sizeof(Pack))]] = std::int64_t;
  return __builtin_shuffle(low, high, Indices{(First + Step * Lane)...});
#endif
}

inline constexpr std::make_integer_sequence<int, lanes> all_lanes;

}  // namespace detail

// The vector that begins at lane `First` of `low` and runs on into `high`.
template <int First>
ALFVEN_INLINE Pack window(Pack low, Pack high) {
#if defined(__AVX512F__)
  // Compilers would take a general permutation, which ties up a register for its indices.
  return Pack(_mm512_maskz_alignr_epi64(0xff, __m512i(high), __m512i(low), First));
#else
  return detail::pick<First, 1>(low, high, detail::all_lanes);
#endif
}

// Sums of adjacent lanes: those of `low`, then those of `high`.
ALFVEN_INLINE Pack pair_sums(Pack low, Pack high) {
  return detail::pick<0, 2>(low, high, detail::all_lanes) +
         detail::pick<1, 2>(low, high, detail::all_lanes);
}

ALFVEN_INLINE double sum(Pack values) {
  for (int width = lanes; width > 1; width /= 2) values = pair_sums(values, values);
  return values[0];
}

ALFVEN_INLINE Pack max(Pack a, Pack b) { return a > b ? a : b; }
ALFVEN_INLINE Pack abs(Pack a) { return max(a, -a); }

}  // namespace alfven
