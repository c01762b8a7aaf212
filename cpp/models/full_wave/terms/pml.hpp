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
  // Advances psi, and adds it to the field. `factor` is that of d in the field's own law.
  template <class T>
  ALFVEN_INLINE static void absorb(T& field, T& psi, T d, T b, T factor) {
    psi = multiply_add(b, psi + d, -d);
    field = multiply_add(factor, psi, field);
  }
};

}  // namespace alfven::full_wave
