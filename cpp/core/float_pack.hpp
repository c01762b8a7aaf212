// A vector of floats that stands in for a Pack. Unlike the compilers' own, it mixes with constants
// of type double, so a formula is written once for both precisions.
#pragma once

#include <array>
#include <type_traits>

#include "core/floats.hpp"

namespace alfven {

struct FloatPack {
  Floats values;

  FloatPack() = default;
  // NOLINTBEGIN(*-explicit-*)
  ALFVEN_INLINE constexpr FloatPack(Floats all) : values(all) {}
  ALFVEN_INLINE constexpr FloatPack(double each) : values(static_cast<float>(each) - Floats{}) {}
  // NOLINTEND(*-explicit-*)

  ALFVEN_INLINE float operator[](int lane) const { return values[lane]; }

  ALFVEN_INLINE friend constexpr FloatPack operator-(FloatPack a) { return -a.values; }
  ALFVEN_INLINE friend FloatPack operator+(FloatPack a, FloatPack b) { return a.values + b.values; }
  ALFVEN_INLINE friend FloatPack operator-(FloatPack a, FloatPack b) { return a.values - b.values; }
  ALFVEN_INLINE friend FloatPack operator*(FloatPack a, FloatPack b) { return a.values * b.values; }
  ALFVEN_INLINE friend FloatPack operator/(FloatPack a, FloatPack b) { return a.values / b.values; }
  ALFVEN_INLINE friend void operator+=(FloatPack& a, FloatPack b) { a.values += b.values; }
  ALFVEN_INLINE friend void operator-=(FloatPack& a, FloatPack b) { a.values -= b.values; }
  ALFVEN_INLINE friend FloatPack min(FloatPack a, FloatPack b) { return min(a.values, b.values); }
  ALFVEN_INLINE friend FloatPack max(FloatPack a, FloatPack b) { return max(a.values, b.values); }
  ALFVEN_INLINE friend FloatPack abs(FloatPack a) { return abs(a.values); }
};

template <class V>
concept SimdVector = std::same_as<V, Pack> || std::same_as<V, FloatPack>;

template <SimdVector V>
using ScalarOf = std::conditional_t<std::same_as<V, Pack>, double, float>;

template <SimdVector V>
inline constexpr int lanes_of = sizeof(V) / sizeof(ScalarOf<V>);

ALFVEN_INLINE void set_lane(Pack& all, int lane, double value) { all[lane] = value; }
ALFVEN_INLINE void set_lane(FloatPack& all, int lane, double value) {
  all.values[lane] = static_cast<float>(value);
}

// The vector whose lane i is at(i).
template <SimdVector V, class At>
ALFVEN_INLINE V from_lanes(const At& at) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) ALFVEN_INLINE_LAMBDA -> V {
    using Plain = std::conditional_t<std::same_as<V, Pack>, Pack, Floats>;
    return Plain{static_cast<ScalarOf<V>>(at(Lane))...};
  }(std::make_integer_sequence<int, lanes_of<V>>{});
}

ALFVEN_INLINE FloatPack narrowed(Pack low, Pack high) {
  using Half [[gnu::vector_size(sizeof(Pack) / 2)]] = float;
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) ALFVEN_INLINE_LAMBDA -> Floats {
    return __builtin_shufflevector(__builtin_convertvector(low, Half),
                                   __builtin_convertvector(high, Half), Lane...);
  }(std::make_integer_sequence<int, float_lanes>{});
}

// The first half of the lanes, or with `half` = 1 the second.
ALFVEN_INLINE Pack widened(const FloatPack& all, int half) {
  return widen(reinterpret_cast<const float*>(&all) + std::ptrdiff_t{half} * lanes);
}

// A vector's worth of doubles, from an address of any alignment.
template <SimdVector V>
ALFVEN_INLINE V load_as(const double* from) {
  if constexpr (std::same_as<V, Pack>) {
    return load(from);
  } else {
    return narrowed(load(from), load(from + lanes));
  }
}

// These three do what their namesakes in simd.hpp do.
template <int First>
ALFVEN_INLINE FloatPack window(FloatPack low, FloatPack high) {
#if defined(__AVX512F__)
  return Floats(
      _mm512_maskz_alignr_epi32(0xffff, __m512i(high.values), __m512i(low.values), First));
#elif defined(__AVX2__)
  // Compilers would take two general permutations and a blend.
  const __m256i middle = _mm256_permute2x128_si256(__m256i(low.values), __m256i(high.values), 0x21);
  return Floats(First < 4 ? _mm256_alignr_epi8(middle, __m256i(low.values), First % 4 * 4)
                          : _mm256_alignr_epi8(__m256i(high.values), middle, First % 4 * 4));
#else
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) ALFVEN_INLINE_LAMBDA -> Floats {
    return __builtin_shufflevector(low.values, high.values, (First + Lane)...);
  }(std::make_integer_sequence<int, float_lanes>{});
#endif
}

ALFVEN_INLINE FloatPack pair_sums(FloatPack low, FloatPack high) {
  return every_other<0>(low.values, high.values) + every_other<1>(low.values, high.values);
}

ALFVEN_INLINE FloatPack sqrt(FloatPack a) {
#if defined(__AVX512F__)
  return Floats(_mm512_maskz_sqrt_ps(0xffff, a.values));
#elif defined(__AVX__)
  return Floats(_mm256_sqrt_ps(a.values));
#else
  return from_lanes<FloatPack>([&](int lane) { return __builtin_sqrtf(a[lane]); });
#endif
}

// The sum of the lanes of each.
template <SimdVector V>
ALFVEN_INLINE std::array<ScalarOf<V>, 4> four_sums(V a, V b, V c, V d) {
  if constexpr (lanes_of<V> == 2) {
    return {a[0] + a[1], b[0] + b[1], c[0] + c[1], d[0] + d[1]};
  } else {
    V all = pair_sums(pair_sums(a, b), pair_sums(c, d));
    for (int width = lanes_of<V>; width > 4; width /= 2) all = pair_sums(all, all);
    std::array<ScalarOf<V>, 4> sums;
    std::memcpy(sums.data(), &all, sizeof sums);
    return sums;
  }
}

}  // namespace alfven
