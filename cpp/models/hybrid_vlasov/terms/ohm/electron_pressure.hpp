// The electrons' pressure in Ohm's law:
//
//   E = -grad p_e / rho_q,    p_e = p_0 (rho_q / rho_0)^index
//
// This is the gradient of the enthalpy, so it has no curl. It acts on the ions alone, so its ion
// sound wave limits their step, and not the subcycles of the field.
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

  // The fastest ion sound wave on the mesh, where `response` is the ions' sum of n q^2 / m:
  // omega^2 = k^2 response d enthalpy / d rho_q. Centred differences give k = 1 / dx at most.
  static double largest_frequency(const Setup& setup, double charge_density, double response) {
    if (!(setup.translate && setup.accelerate && setup.electron_pressure > 0)) return 0;
    const double g = setup.electron_index, reference = setup.electron_charge_density;
    const double rho = std::max(charge_density, setup.least_charge_density);
    const double pressure = setup.electron_pressure * std::pow(rho / reference, g);
    double k_squared = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (setup.resolves(axis)) k_squared += std::pow(setup.spacing[axis], -2);
    }
    return rho > 0 && response > 0 ? std::sqrt(k_squared * response * g * pressure) / rho : 0;
  }
};

}  // namespace alfven::hybrid_vlasov
