// The electrons' pressure in Ohm's law:
//
//   E = -grad p_e / rho_q,    p_e = p_0 (rho_q / rho_0)^index
//
// This is the gradient of the enthalpy, so it has no curl. It acts on the ions alone, and adds no
// frequency to the subcycles of the field.
#pragma once

#include <algorithm>

#include "models/hybrid_vlasov/terms/ohm/edge.hpp"

namespace alfven::hybrid_vlasov {

struct ElectronPressure {
  // The enthalpy per charge, in V.
  static double enthalpy(const Setup& setup, double charge_density) {
    const double g = setup.electron_index, reference = setup.electron_charge_density;
    const double logarithm =
        std::log(std::max(charge_density, setup.least_charge_density) / reference);
    return setup.electron_pressure / reference * g *
           (g == 1 ? logarithm : std::expm1((g - 1) * logarithm) / (g - 1));
  }

  // E in a cell, from the enthalpy in the cells on either side.
  template <class T>
  ALFVEN_INLINE static T electric(T below, T above, double per_dx) {
    return (below - above) * (0.5 * per_dx);
  }
};

}  // namespace alfven::hybrid_vlasov
