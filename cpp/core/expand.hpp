// Loads of only those lanes whose bit is set. Bits beyond the vector's width are ignored.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/simd.hpp"

namespace alfven {

#if defined(__AVX2__)
inline constexpr bool has_masked_loads = true;
#else
inline constexpr bool has_masked_loads = false;
#endif

inline constexpr unsigned lane_bits = (1U << lanes) - 1;

namespace detail {

// For each set of bits, the 32-bit halves that each lane takes. The sign marks a chosen lane.
alignas(sizeof(Pack)) inline constexpr auto expansions = [] {
  std::array<std::array<std::uint32_t, std::size_t{2} * lanes>, lane_bits + 1> table{};
  for (unsigned bits = 0; bits <= lane_bits; ++bits) {
    for (unsigned lane = 0, taken = 0; lane < lanes; ++lane) {
      const unsigned chosen = bits >> lane & 1;
      table[bits][2 * lane] = 2 * taken;
      table[bits][2 * lane + 1] = (2 * taken + 1) | chosen << 31;
      taken += chosen;
    }
  }
  return table;
}();

ALFVEN_INLINE Pack expansion(unsigned bits) {
  return std::bit_cast<Pack>(expansions[bits & lane_bits]);
}

}  // namespace detail

// from[i] in each chosen lane i, and zero in the others, whose addresses need not exist.
ALFVEN_INLINE Pack load_chosen(const double* from, unsigned bits) {
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_pd(static_cast<__mmask8>(bits), from);
#elif defined(__AVX2__)
  return _mm256_maskload_pd(from, __m256i(detail::expansion(bits)));
#else
  Pack values{};
  unrolled<lanes>([&](int i) { values[i] = (bits >> i & 1) != 0 ? from[i] : 0; });
  return values;
#endif
}

// Consecutive values in the chosen lanes. It reads a whole vector, whose values may also
// show in the other lanes.
ALFVEN_INLINE Pack load_expanded(const double* from, unsigned bits) {
#if defined(__AVX512F__)
  // The instruction that is made for this is slower on AMD's processors.
  return Pack(
      _mm512_maskz_permutexvar_ps(0xffff, __m512i(detail::expansion(bits)), __m512(load(from))));
#elif defined(__AVX2__)
  return Pack(_mm256_permutevar8x32_ps(__m256(load(from)), __m256i(detail::expansion(bits))));
#else
  Pack values{};
  unrolled<lanes>([&](int i) { values[i] = (bits >> i & 1) != 0 ? *from++ : 0; });
  return values;
#endif
}

}  // namespace alfven
