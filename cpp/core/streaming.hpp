// Stores that go straight to memory. The processor then need not first fetch what they replace.
#pragma once

#if defined(__AVX__)
#include <immintrin.h>
#endif

#include <bit>

#include "core/complex.hpp"

namespace alfven {

// For a value that will have left the cache before it is next read.
template <SimdVector V>
ALFVEN_INLINE void stream(ComplexOf<V>& to, const ComplexOf<V>& value) {
#if defined(__AVX512F__)
  _mm512_stream_pd(reinterpret_cast<double*>(&to.re), std::bit_cast<__m512d>(value.re));
  _mm512_stream_pd(reinterpret_cast<double*>(&to.im), std::bit_cast<__m512d>(value.im));
#elif defined(__AVX__)
  _mm256_stream_pd(reinterpret_cast<double*>(&to.re), std::bit_cast<__m256d>(value.re));
  _mm256_stream_pd(reinterpret_cast<double*>(&to.im), std::bit_cast<__m256d>(value.im));
#else
  store(to, value);
#endif
}

// A thread calls this before another may read what it has streamed.
inline void finish_streaming() {
#if defined(__AVX__)
  _mm_sfence();
#endif
}

}  // namespace alfven
