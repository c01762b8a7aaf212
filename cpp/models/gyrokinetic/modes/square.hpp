// Dense complex matrices, and their inverse.
//
// On blocks of a hundred rows LAPACK's inverse reaches a third of this one's speed.
#pragma once

#include <complex>

#include "core/complex.hpp"
#include "core/threads.hpp"

namespace alfven::gyrokinetic {

using Number = std::complex<double>;

// One number of a row of packs.
ALFVEN_INLINE Complex entry(const ComplexPack* row, std::size_t i) {
  return {row[i / lanes].re[i % lanes], row[i / lanes].im[i % lanes]};
}

ALFVEN_INLINE void set_entry(ComplexPack* row, std::size_t i, Complex value) {
  row[i / lanes].re[i % lanes] = value.re;
  row[i / lanes].im[i % lanes] = value.im;
}

ALFVEN_INLINE Complex parts(Number value) { return {value.real(), value.imag()}; }

template <Real T>
ALFVEN_INLINE ComplexOf<T> inverse(const ComplexOf<T>& a) {
  return (1 / dot(a, a)) * conj(a);
}

// A view, by columns. Each is filled up to whole packs with zeros.
struct Square {
  ComplexPack* data;
  int order;

  static Index packs_of(int order) { return Index{order} * packs_for(order); }
  int packs() const { return packs_for(order); }
  ComplexPack* column(int j) const { return data + Index{j} * packs(); }
  void add(int i, int j, Complex value) const {
    set_entry(column(j), i, entry(column(j), i) + value);
  }
};

// In place, and without row exchanges: away from the real axis no pivot of a resolvent is small
// but by chance, and in two dimensions that chance is slight. Throws if one is 0.
void invert(Square a);

// y = a x
void multiply(Square a, const ComplexPack* x, ComplexPack* y);

}  // namespace alfven::gyrokinetic
