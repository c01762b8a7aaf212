// The machine's widest vector of floats, beside simd.hpp's of doubles.
#pragma once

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

// Lanes First, First + 2, ... of the sequence (low, high).
template <int First>
ALFVEN_INLINE Floats every_other(Floats low, Floats high) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(low, high, (First + 2 * Lane)...);
  }(std::make_integer_sequence<int, float_lanes>{});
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
