// The machine's vector, for kernels that are compiled in both precisions.
#pragma once

#include "core/floats.hpp"

namespace alfven {

template <class Real>
struct Lanes {
  using Vector [[gnu::vector_size(sizeof(Pack))]] = Real;
  using Unaligned [[gnu::vector_size(sizeof(Pack)), gnu::aligned(sizeof(Real))]] = Real;
  static constexpr int width = sizeof(Pack) / sizeof(Real);
};

// From any address, and to an aligned one.
template <class Real>
ALFVEN_INLINE typename Lanes<Real>::Vector get(const Real* from) {
  return *reinterpret_cast<const typename Lanes<Real>::Unaligned*>(from);
}

template <class Real>
ALFVEN_INLINE void put(Real* to, typename Lanes<Real>::Vector values) {
  *reinterpret_cast<typename Lanes<Real>::Vector*>(to) = values;
}

// a b + c, rounded alike wherever it is inlined. Left to itself, a compiler may fuse either product
// of a b + c d.
#if defined(__AVX512F__)
ALFVEN_INLINE Pack multiply_add(Pack a, Pack b, Pack c) { return _mm512_fmadd_pd(a, b, c); }
ALFVEN_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
#elif defined(__FMA__)
ALFVEN_INLINE Pack multiply_add(Pack a, Pack b, Pack c) { return _mm256_fmadd_pd(a, b, c); }
ALFVEN_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
#else
template <class Vector>
ALFVEN_INLINE Vector multiply_add(Vector a, Vector b, Vector c) {
  return a * b + c;
}
#endif

// The vector that begins one lane before `high`.
ALFVEN_INLINE Pack one_back(Pack low, Pack high) { return window<lanes - 1>(low, high); }

ALFVEN_INLINE Floats one_back(Floats low, Floats high) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(low, high, (float_lanes - 1 + Lane)...);
  }(std::make_integer_sequence<int, float_lanes>{});
}

}  // namespace alfven
