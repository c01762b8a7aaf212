// The machine's widest vector of floats, beside simd.hpp's of doubles.
#pragma once

#include <array>

#include "core/simd.hpp"

namespace alfven {

inline constexpr int float_lanes = 2 * lanes;

using Floats [[gnu::vector_size(sizeof(Pack))]] = float;
using Ints [[gnu::vector_size(sizeof(Pack))]] = std::int32_t;  // and the result of a comparison

ALFVEN_INLINE Floats floats(float value) { return value - Floats{}; }

// With a constant operand, gcc would make these a comparison and a blend.
#if defined(__AVX512F__)
ALFVEN_INLINE Floats min(Floats a, Floats b) { return _mm512_maskz_min_ps(0xffff, a, b); }
ALFVEN_INLINE Floats max(Floats a, Floats b) { return _mm512_maskz_max_ps(0xffff, a, b); }
#elif defined(__AVX__)
ALFVEN_INLINE Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
ALFVEN_INLINE Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
#else
ALFVEN_INLINE Floats min(Floats a, Floats b) { return a < b ? a : b; }
ALFVEN_INLINE Floats max(Floats a, Floats b) { return a > b ? a : b; }
#endif

ALFVEN_INLINE Floats abs(Floats a) { return Floats(Ints(a) & INT32_MAX); }

// The sign bit of each lane, and a value with its sign turned where that bit is set.
ALFVEN_INLINE Ints sign_bits(Floats a) { return Ints(a) & INT32_MIN; }
ALFVEN_INLINE Floats turned(Floats a, Ints bits) { return Floats(Ints(a) ^ bits); }

// The sign bit says whether the two signs differ.
ALFVEN_INLINE Ints opposed(Floats a, Floats b) { return Ints(a) ^ Ints(b); }

// 1 / a to within an eighth, for a >= 0: enough to keep a product in range.
ALFVEN_INLINE Floats rough_inverse(Floats a) { return Floats(0x7F000000 - Ints(a)); }

// Whether a < b in any lane.
ALFVEN_INLINE bool any_less(Floats a, Floats b) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ) != 0;
#elif defined(__AVX__)
  return _mm256_movemask_ps(Floats(a < b)) != 0;
#else
  const Ints less = a < b;
  return (less[0] | less[1] | less[2] | less[3]) != 0;
#endif
}

// Whether the sign bit is set in any lane.
ALFVEN_INLINE bool any_sign(Ints bits) {
#if defined(__AVX512DQ__)
  return _mm512_movepi32_mask(__m512i(bits)) != 0;
#elif defined(__AVX__) && !defined(__AVX512F__)
  return _mm256_movemask_ps(Floats(bits)) != 0;
#else
  int all = 0;
  unrolled<float_lanes>([&](int lane) { all |= bits[lane]; });
  return all < 0;
#endif
}

// The same address. In a loop over a wide stencil, gcc would pass the values from one turn to the
// next, in more registers than there are.
ALFVEN_INLINE const Floats* loaded_afresh(const Floats* from) {
  asm("" : "+r"(from));
  return from;
}

// Lanes First, First + 2, ... of the sequence (low, high).
template <int First>
ALFVEN_INLINE Floats every_other(Floats low, Floats high) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(low, high, (First + 2 * Lane)...);
  }(std::make_integer_sequence<int, float_lanes>{});
}

// Of four vectors in a row, result r has the values r, r + 4, ...
ALFVEN_INLINE std::array<Floats, 4> every_fourth(const Floats* from) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  // Shuffles across the halves of a vector are slow, so they are left for one at the end.
  const auto even = [](Floats a, Floats b) -> Floats { return _mm256_shuffle_ps(a, b, 0x88); };
  const auto odd = [](Floats a, Floats b) -> Floats { return _mm256_shuffle_ps(a, b, 0xdd); };
  const auto ordered = [](Floats a) -> Floats {
    return _mm256_permutevar8x32_ps(a, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  };
#else
  const auto even = [](Floats a, Floats b) { return every_other<0>(a, b); };
  const auto odd = [](Floats a, Floats b) { return every_other<1>(a, b); };
  const auto ordered = [](Floats a) { return a; };
#endif
  const Floats low_even = even(from[0], from[1]), high_even = even(from[2], from[3]);
  const Floats low_odd = odd(from[0], from[1]), high_odd = odd(from[2], from[3]);
  return {ordered(even(low_even, high_even)), ordered(even(low_odd, high_odd)),
          ordered(odd(low_even, high_even)), ordered(odd(low_odd, high_odd))};
}

// `lanes` floats as doubles.
ALFVEN_INLINE Pack widen(const float* from) {
#if defined(__AVX512F__)
  return _mm512_maskz_cvtps_pd(0xff, _mm256_loadu_ps(from));
#elif defined(__AVX__)
  return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
  return Pack{from[0], from[1]};
#endif
}

// Sums in double precision of any number of vectors.
class WideSum {
 public:
  ALFVEN_INLINE void add(Floats values) {
    const auto* parts = reinterpret_cast<const float*>(&values);
    sums_ += widen(parts) + widen(parts + lanes);
  }
  double value() const { return sum(sums_); }

 private:
  Pack sums_{};
};

}  // namespace alfven
