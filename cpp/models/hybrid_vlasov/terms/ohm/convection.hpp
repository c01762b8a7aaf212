// Convection in Ohm's law: E = -U x B. Its fastest wave is the magnetosonic one.
#pragma once

#include "models/hybrid_vlasov/terms/ohm/edge.hpp"

namespace alfven::hybrid_vlasov {

struct Convection {
  template <class T>
  ALFVEN_INLINE static T electric(T u_b, T u_c, const Abc<T>& b) {
    return b.b * u_c - b.c * u_b;
  }

  // The square of the Alfven speed.
  template <class T>
  ALFVEN_INLINE static T alfven_squared(const Abc<T>& b, T inverse_mass_density) {
    return squared(b) * (1 / mu0) * inverse_mass_density;
  }

  // The fast wave's speed in the frame of the flow. The ions' adiabatic index is taken as 3/2.
  template <class T>
  ALFVEN_INLINE static T wave_speed(T alfven_squared, T pressure, T inverse_mass_density) {
    return sqrt(alfven_squared + 1.5 * max(pressure, T{}) * inverse_mass_density);
  }
};

}  // namespace alfven::hybrid_vlasov
