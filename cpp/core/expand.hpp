// Loads of only those lanes whose bit is set. Bits beyond the vector's width are ignored.
#pragma once

#include <array>
#include <cstdint>

#include "core/simd.hpp"

namespace alfven {

#if defined(__AVX2__)
inline constexpr bool has_masked_loads = true;
#else
inline constexpr bool has_masked_loads = false;
#endif

inline constexpr unsigned lane_bits = (1U << lanes) - 1;

#if defined(__AVX2__) && !defined(__AVX512F__)
namespace detail {

// For each set of bits, the 32-bit halves that each lane takes. The sign marks a chosen lane.
alignas(32) inline constexpr auto expansions = [] {
  std::array<std::array<std::uint32_t, 8>, 16> table{};
  for (unsigned bits = 0; bits < 16; ++bits) {
    for (unsigned lane = 0, taken = 0; lane < 4; ++lane) {
      if ((bits >> lane & 1) == 0) continue;
      table[bits][2 * lane] = 2 * taken;
      table[bits][2 * lane + 1] = (2 * taken++ + 1) | 1U << 31;
    }
  }
  return table;
}();

ALFVEN_INLINE __m256i expansion(unsigned bits) {
  return _mm256_load_si256(reinterpret_cast<const __m256i*>(&expansions[bits & lane_bits]));
}

}  // namespace detail
#endif

// from[i] in each chosen lane i, and zero in the others, whose addresses need not exist.
ALFVEN_INLINE Pack load_chosen(const double* from, unsigned bits) {
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_pd(static_cast<__mmask8>(bits), from);
#elif defined(__AVX2__)
  return _mm256_maskload_pd(from, detail::expansion(bits));
#else
  Pack values{};
  unrolled<lanes>([&](int i) { values[i] = (bits >> i & 1) != 0 ? from[i] : 0; });
  return values;
#endif
}

// Consecutive values in the chosen lanes. The others hold zero or from[0]. Reads a whole vector.
ALFVEN_INLINE Pack load_expanded(const double* from, unsigned bits) {
#if defined(__AVX512F__)
  return _mm512_maskz_expand_pd(static_cast<__mmask8>(bits), load(from));
#elif defined(__AVX2__)
  return Pack(_mm256_permutevar8x32_ps(__m256(load(from)), detail::expansion(bits)));
#else
  Pack values{};
  unrolled<lanes>([&](int i) { values[i] = (bits >> i & 1) != 0 ? *from++ : 0; });
  return values;
#endif
}

}  // namespace alfven
