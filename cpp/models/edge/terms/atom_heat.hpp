// The heat that hydrogen atoms with momentum carry. They share the ions' temperature and equation:
//
//   q = 5/2 Ti G - 5/2 (p / (m nu)) grad Ti
//
// The conduction is limited to the 2 Ti that each atom of a half Maxwellian carries.
#pragma once

#include "models/edge/terms/atom_diffusion.hpp"

namespace alfven::edge {

// The free conduction over its limit, at an interior face.
inline double atom_heat_excess(const Element& element, const Face& face, double nu, ConstValues ti,
                               const Slopes& slopes) {
  const double length = 2.5 * std::numbers::pi * effusion_speed(element, face.between(ti)) / nu;
  const double across = face.relative_jump(ti) / face.distance;
  return length * std::sqrt(squared_gradient(face, across, slopes.tangential(face)));
}

// The free conduction in W. `viscosity` is p / nu.
inline double atom_conduction(const Element& element, const Face& face, double viscosity,
                              ConstValues ti, const Slopes& slopes) {
  const double kappa = 2.5 * electron_volt * viscosity / element.mass();
  return diffusion(face, kappa, 1, ti[face.low], ti[face.high], slopes.tangential(face))
      .of(face, ti);
}

// The power that atoms leave on a surface. Those that it returns keep the share `reflected` of the
// energy with which they hit: 2 Ti as atoms, and 2 Ti + 3 Te as the ions that it recycles.
inline double atom_surface_heat(double hits, double albedo, double recycled, double reflected,
                                double te, double ti) {
  return electron_volt *
         (2 * ti * hits * (1 - albedo * reflected) - recycled * reflected * (2 * ti + 3 * te));
}

}  // namespace alfven::edge
