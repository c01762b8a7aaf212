// Discrete Fourier transforms of a few points, in registers and in place:
// a[k] <- sum_j a[j] exp(Sign 2 pi i j k / N).
#pragma once

#include <array>
#include <numbers>
#include <type_traits>
#include <utility>

#include "core/complex.hpp"

namespace alfven {

template <class V, std::size_t N>
using Points = std::array<ComplexOf<V>, N>;

template <int Sign, class V>
ALFVEN_INLINE ComplexOf<V> quarter_turn(const ComplexOf<V>& a) {
  if constexpr (Sign > 0) return {-a.im, a.re};
  return {a.im, -a.re};
}

template <int Sign, class V>
ALFVEN_INLINE void butterfly(Points<V, 1>& /*a*/) {}

template <int Sign, class V>
ALFVEN_INLINE void butterfly(Points<V, 2>& a) {
  a = {a[0] + a[1], a[0] - a[1]};
}

template <int Sign, class V>
ALFVEN_INLINE void butterfly(Points<V, 3>& a) {
  constexpr double sine = std::numbers::sqrt3 / 2;
  const ComplexOf<V> even = a[1] + a[2], odd = quarter_turn<Sign>(a[1] - a[2]);
  const ComplexOf<V> middle = a[0] - 0.5 * even;
  a = {a[0] + even, middle + sine * odd, middle - sine * odd};
}

template <int Sign, class V>
ALFVEN_INLINE void butterfly(Points<V, 4>& a) {
  const ComplexOf<V> sum02 = a[0] + a[2], difference02 = a[0] - a[2];
  const ComplexOf<V> sum13 = a[1] + a[3], difference13 = quarter_turn<Sign>(a[1] - a[3]);
  a = {sum02 + sum13, difference02 + difference13, sum02 - sum13, difference02 - difference13};
}

template <int Sign, class V>
ALFVEN_INLINE void butterfly(Points<V, 5>& a) {
  constexpr double cos72 = 0.30901699437494742410, cos144 = -0.80901699437494742410;
  constexpr double sin72 = 0.95105651629515357212, sin144 = 0.58778525229247312917;
  const ComplexOf<V> even1 = a[1] + a[4], odd1 = quarter_turn<Sign>(a[1] - a[4]);
  const ComplexOf<V> even2 = a[2] + a[3], odd2 = quarter_turn<Sign>(a[2] - a[3]);
  const ComplexOf<V> cosines1 = a[0] + cos72 * even1 + cos144 * even2;
  const ComplexOf<V> cosines2 = a[0] + cos144 * even1 + cos72 * even2;
  const ComplexOf<V> sines1 = sin72 * odd1 + sin144 * odd2, sines2 = sin144 * odd1 - sin72 * odd2;
  a = {a[0] + even1 + even2, cosines1 + sines1, cosines2 + sines2, cosines2 - sines2,
       cosines1 - sines1};
}

template <int Sign, class V>
ALFVEN_INLINE void butterfly(Points<V, 8>& a) {
  constexpr double half_root = std::numbers::sqrt2 / 2;
  Points<V, 4> even{a[0], a[2], a[4], a[6]}, odd{a[1], a[3], a[5], a[7]};
  butterfly<Sign>(even);
  butterfly<Sign>(odd);
  const ComplexOf<V> one = odd[1] + quarter_turn<Sign>(odd[1]), two = quarter_turn<Sign>(odd[2]);
  const ComplexOf<V> three = quarter_turn<Sign>(odd[3]) - odd[3];
  a = {even[0] + odd[0], even[1] + half_root * one, even[2] + two, even[3] + half_root * three,
       even[0] - odd[0], even[1] - half_root * one, even[2] - two, even[3] - half_root * three};
}

// Good's prime-factor algorithm: coprime P and Q need no twiddle factors between them.
template <int Sign, int P, int Q, class V>
ALFVEN_INLINE void coprime_butterfly(Points<V, P * Q>& a) {
  std::array<Points<V, Q>, P> table;
  unrolled<Q>([&](int q) __attribute__((always_inline)) {
    Points<V, P> column;
    unrolled<P>([&](int p) { column[p] = a[(Q * p + P * q) % (P * Q)]; });
    butterfly<Sign>(column);
    unrolled<P>([&](int p) { table[p][q] = column[p]; });
  });
  unrolled<P>([&](int p) __attribute__((always_inline)) { butterfly<Sign>(table[p]); });
  unrolled<P * Q>([&](int k) { a[k] = table[k % P][k % Q]; });
}

template <int Sign, class V>
ALFVEN_INLINE void butterfly(Points<V, 6>& a) {
  coprime_butterfly<Sign, 2, 3>(a);
}

template <int Sign, class V>
ALFVEN_INLINE void butterfly(Points<V, 10>& a) {
  coprime_butterfly<Sign, 2, 5>(a);
}

template <int Sign, class V>
ALFVEN_INLINE void butterfly(Points<V, 12>& a) {
  coprime_butterfly<Sign, 3, 4>(a);
}

inline constexpr std::array radices{12, 10, 8, 6, 5, 4, 3, 2, 1};

// Calls body with `radix` as a compile-time constant.
template <std::size_t First = 0, class Body>
ALFVEN_INLINE void with_radix(int radix, const Body& body) {
  if constexpr (First < radices.size()) {
    if (radix == radices[First]) return body(std::integral_constant<int, radices[First]>{});
    with_radix<First + 1>(radix, body);
  }
}

}  // namespace alfven
