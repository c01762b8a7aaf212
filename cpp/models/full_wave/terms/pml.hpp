// The perfectly matched layer, in convolutional form. In Faraday's and Ampere's laws each
// difference d across the layer becomes d + psi, with
//
//   psi <- b psi + (b - 1) d,    b = exp(-sigma dt / eps0).
//
// This integrates the decay exactly, so the layer sets no limit on the step.
#pragma once

#include "models/full_wave/terms/components.hpp"

namespace alfven::full_wave {

struct Pml {
  // Advances psi, and returns d + psi. Where b is 1 and psi is 0, that is d to the bit.
  template <class T>
  ALFVEN_INLINE static T stretched(T d, T& psi, T b) {
    psi = multiply_add(b, psi + d, -d);
    return d + psi;
  }
};

}  // namespace alfven::full_wave
