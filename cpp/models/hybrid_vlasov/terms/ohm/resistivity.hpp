// Resistivity in Ohm's law: E = eta J, with eta = resistivity |B| / rho_q. It only damps.
#pragma once

#include "models/hybrid_vlasov/terms/ohm/edge.hpp"

namespace alfven::hybrid_vlasov {

struct Resistivity {
  template <class T>
  ALFVEN_INLINE static T eta(const Setup& setup, const Abc<T>& b, T inverse_charge_density) {
    return setup.resistivity * sqrt(squared(b)) * inverse_charge_density;
  }

  template <class T>
  ALFVEN_INLINE static T electric(T eta, const Abc<T>& j) {
    return eta * j.a;
  }

  // The decay rate of the shortest wave, eta k^2 / mu0, where differences give k = 2 / dx.
  template <class T>
  ALFVEN_INLINE static T largest_frequency(T eta, const Abc<double>& per_dx) {
    return eta * (4 / mu0 * squared(per_dx));
  }
};

}  // namespace alfven::hybrid_vlasov
