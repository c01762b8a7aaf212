// The machine's widest vector of doubles. Kernels see the instruction set only through this file.
// These are the compilers' vector types, since std::experimental::simd cannot shift lanes.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <utility>

#if defined(__AVX__)
#include <immintrin.h>
#endif

#if defined(__SANITIZE_ADDRESS__)
#define ALFVEN_INLINE inline
#define ALFVEN_INLINE_LAMBDA
#else
#define ALFVEN_INLINE [[gnu::always_inline]] inline
#define ALFVEN_INLINE_LAMBDA __attribute__((always_inline))
#endif

namespace alfven {

#if defined(__AVX512F__)
inline constexpr int lanes = 8;
#elif defined(__AVX__)
inline constexpr int lanes = 4;
#else
inline constexpr int lanes = 2;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int vector_registers = 32;
#else
inline constexpr int vector_registers = 16;
#endif

using Pack [[gnu::vector_size(lanes * sizeof(double))]] = double;

using Mask = decltype(Pack{} < Pack{});

constexpr int packs_for(int count) { return (count + lanes - 1) / lanes; }

// body(0), ..., body(N - 1), unrolled, so that arrays indexed by the argument stay in registers.
template <int N, class Body>
ALFVEN_INLINE void unrolled(const Body& body) {
#pragma GCC unroll 32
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

// Lane i is the sum of values[i].
template <int Count = lanes>
ALFVEN_INLINE Pack sum_each(const Pack* values) {
  if constexpr (Count == 1) {
    return values[0];
  } else {
    return pair_sums(sum_each<Count / 2>(values), sum_each<Count / 2>(values + Count / 2));
  }
}

ALFVEN_INLINE Pack broadcast(double value) { return value - Pack{}; }
ALFVEN_INLINE Pack min(Pack a, Pack b) { return a < b ? a : b; }
ALFVEN_INLINE Pack max(Pack a, Pack b) { return a > b ? a : b; }
ALFVEN_INLINE Pack abs(Pack a) { return max(a, -a); }

// For a formula that is a template on its number type.
template <std::floating_point T>
ALFVEN_INLINE T min(T a, T b) {
  return a < b ? a : b;
}
template <std::floating_point T>
ALFVEN_INLINE T max(T a, T b) {
  return a > b ? a : b;
}
template <std::floating_point T>
ALFVEN_INLINE T abs(T a) {
  return max(a, -a);
}

ALFVEN_INLINE Pack sqrt(Pack a) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_pd(0xff, a);
#elif defined(__AVX__)
  return _mm256_sqrt_pd(a);
#else
  return Pack{__builtin_sqrt(a[0]), __builtin_sqrt(a[1])};
#endif
}

// The first `count` lanes, and zeros in the rest. A count beyond the vector's width means all.
ALFVEN_INLINE Pack first_lanes(Pack values, int count) {
  Mask index;
  unrolled<lanes>([&](int lane) { index[lane] = lane; });
  return index < count ? values : Pack{};
}

// Bit i says whether lane i lies outside [0, 1), as one that is not a number does.
ALFVEN_INLINE unsigned outside_unit_interval(Pack values) {
#if defined(__AVX512F__)
  return _mm512_cmp_pd_mask(values, Pack{}, _CMP_NGE_UQ) |
         _mm512_cmp_pd_mask(values, broadcast(1), _CMP_GE_OQ);
#elif defined(__AVX__)
  return _mm256_movemask_pd(_mm256_or_pd(_mm256_cmp_pd(values, Pack{}, _CMP_NGE_UQ),
                                         _mm256_cmp_pd(values, broadcast(1), _CMP_GE_OQ)));
#else
  unsigned bits = 0;
  unrolled<lanes>([&](int i) { bits |= unsigned{!(values[i] >= 0 && values[i] < 1)} << i; });
  return bits;
#endif
}

// Lists first + i for each bit i that is set, and returns how many are. Needs room for `lanes`.
ALFVEN_INLINE int list_lanes(unsigned bits, int first, int* list) {
#if defined(__AVX512VL__)
  const __m256i all =
      _mm256_add_epi32(_mm256_set1_epi32(first), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  _mm256_storeu_epi32(list, _mm256_maskz_compress_epi32(static_cast<__mmask8>(bits), all));
  return std::popcount(bits);
#elif defined(__AVX2__) && !defined(__AVX512F__)
  // For each set of bits, a byte for each lane that it lists.
  static constexpr std::uint32_t lists[] = {0,     0,       1,       0x100,    2,     0x200,
                                            0x201, 0x20100, 3,       0x300,    0x301, 0x30100,
                                            0x302, 0x30200, 0x30201, 0x3020100};
  const __m128i chosen = _mm_cvtepu8_epi32(_mm_cvtsi32_si128(static_cast<int>(lists[bits])));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(list), _mm_add_epi32(chosen, _mm_set1_epi32(first)));
  return std::popcount(bits);
#else
  int count = 0;
  unrolled<lanes>([&](int lane) {
    list[count] = first + lane;
    count += static_cast<int>(bits >> lane & 1);
  });
  return count;
#endif
}

// Stops the compiler from loading a value again for each use.
ALFVEN_INLINE void keep_in_register([[maybe_unused]] Pack& value) {
#if defined(__x86_64__)
  asm("" : "+v"(value));
#endif
}

// These two take addresses of any alignment.
ALFVEN_INLINE Pack load(const double* from) {
  Pack values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

// Writes the first `count` lanes, of at most all.
ALFVEN_INLINE void store(double* to, Pack values, int count = lanes) {
#if defined(__AVX512F__)
  _mm512_mask_storeu_pd(to, static_cast<__mmask8>((1U << count) - 1), values);
#else
  if (count == lanes) {
    std::memcpy(to, &values, sizeof values);
  } else {
    for (int lane = 0; lane < count; ++lane) to[lane] = values[lane];
  }
#endif
}

}  // namespace alfven
