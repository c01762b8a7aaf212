// Anomalous heat conduction across the flux surfaces: q = -n chi dT/dy.
#pragma once

#include "models/edge/terms/particle_flux.hpp"

namespace alfven::edge {

// The power through a face. A wall has a decay length; the core may have a temperature.
inline double cross_field_conduction(const Transport& given, Fluid fluid, const Face& face,
                                     double n_chi, ConstValues t, const Slopes& slopes) {
  const double kappa = electron_volt * n_chi, conductance = kappa * face.area;
  if (face.interior()) {
    return diffusion(face, kappa, 0, t[face.low], t[face.high], slopes.tangential(face))
        .of(face, t);
  }
  const double inside = t[face.inside()], core = given.core_temperature[fluid];
  if (face.kind == Kind::wall) {
    return face.outward() * conductance * given.temperature_decay * inside;
  }
  return face.kind == Kind::core && core > 0 ? conductance * (core - inside) / face.distance : 0;
}

}  // namespace alfven::edge
