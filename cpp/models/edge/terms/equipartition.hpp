// The heat that collisions pass from electrons to ions: Q = 3 (m_e / m) ne (Te - Ti) / tau_e.
#pragma once

#include "models/edge/setup.hpp"

namespace alfven::edge {

// Q in W/m^3. `squares_over_mass` is the sum of Z^2 n / m over the ions.
inline double equipartition(const Transport& given, double ne, double squares_over_mass, double te,
                            double ti) {
  return 3 * electron_mass * electron_volt * ne * squares_over_mass * given.coulomb_logarithm /
         (3.44e11 * te * std::sqrt(te)) * (te - ti);
}

}  // namespace alfven::edge
