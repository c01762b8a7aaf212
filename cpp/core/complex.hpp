// Complex numbers whose parts are scalars or vectors, mixed freely. Unlike std::complex, a
// product has no branch for infinities.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "core/counted.hpp"
#include "core/float_pack.hpp"

namespace alfven {

template <class T>
concept Real = std::same_as<T, double> || SimdVector<T> || std::same_as<T, Counted>;

template <Real T>
struct ComplexOf {
  T re, im;
};

using Complex = ComplexOf<double>;
using ComplexPack = ComplexOf<Pack>;

template <Real T>
ALFVEN_INLINE ComplexOf<T> complex(T re, T im) {
  return {re, im};
}

template <Real A, Real B>
ALFVEN_INLINE auto operator+(const ComplexOf<A>& a, const ComplexOf<B>& b) {
  return complex(a.re + b.re, a.im + b.im);
}

template <Real A, Real B>
ALFVEN_INLINE auto operator-(const ComplexOf<A>& a, const ComplexOf<B>& b) {
  return complex(a.re - b.re, a.im - b.im);
}

template <Real A, Real B>
ALFVEN_INLINE auto operator*(const ComplexOf<A>& a, const ComplexOf<B>& b) {
  return complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

template <Real A, Real B>
ALFVEN_INLINE auto operator*(A a, const ComplexOf<B>& b) {
  return complex(a * b.re, a * b.im);
}

template <Real T>
ALFVEN_INLINE void operator+=(ComplexOf<T>& a, const ComplexOf<T>& b) {
  a = a + b;
}

template <Real T>
ALFVEN_INLINE void operator-=(ComplexOf<T>& a, const ComplexOf<T>& b) {
  a = a - b;
}

template <Real T>
ALFVEN_INLINE ComplexOf<T> conj(const ComplexOf<T>& a) {
  return {a.re, -a.im};
}

template <Real T>
ALFVEN_INLINE ComplexOf<T> times_i(const ComplexOf<T>& a) {
  return {-a.im, a.re};
}

// Part by part: GCC copies a whole struct through the stack.
template <SimdVector V>
ALFVEN_INLINE void store(ComplexOf<V>& to, const ComplexOf<V>& value) {
  to.re = value.re;
  to.im = value.im;
}

template <SimdVector V>
ALFVEN_INLINE void set_lane(ComplexOf<V>& all, int lane, Complex value) {
  set_lane(all.re, lane, value.re);
  set_lane(all.im, lane, value.im);
}

// Asks for the value `ahead` places on, which need not exist. A processor's own prefetcher cannot
// follow the dozen streams of a stencil.
template <SimdVector V>
ALFVEN_INLINE void prefetch(const ComplexOf<V>& value,
                            std::size_t ahead = 1024 / sizeof(ComplexPack)) {
  constexpr std::size_t cache_line = 64;
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(&value) + ahead * sizeof(value);
  for (std::size_t byte = 0; byte < sizeof(value); byte += cache_line) {
    __builtin_prefetch(reinterpret_cast<const void*>(address + byte));  // NOLINT(*-no-int-to-ptr)
  }
}

// Re(conj(a) b).
template <Real A, Real B>
ALFVEN_INLINE auto dot(const ComplexOf<A>& a, const ComplexOf<B>& b) {
  return a.re * b.re + a.im * b.im;
}

template <int First, SimdVector V>
ALFVEN_INLINE ComplexOf<V> window(const ComplexOf<V>& low, const ComplexOf<V>& high) {
  return {window<First>(low.re, high.re), window<First>(low.im, high.im)};
}

template <SimdVector V>
ALFVEN_INLINE Complex sum(const ComplexOf<V>& values) {
  V both = pair_sums(values.re, values.im);
  for (int width = lanes_of<V>; width > 2; width /= 2) both = pair_sums(both, both);
  return {both[0], both[1]};
}

}  // namespace alfven
