// Anomalous heat conduction across the flux surfaces: q = -n chi dT/dy.
#pragma once

#include "models/edge/setup.hpp"

namespace alfven::edge {

// The power through a face across y. A wall has a decay length; the core may have a temperature.
inline double cross_field_conduction(const Transport& given, Fluid fluid, const Face& face,
                                     double n, ConstValues temperature) {
  const double conductance = electron_volt * n * given.chi[fluid] * face.area;
  if (face.interior()) return -conductance * face.jump(temperature) / face.distance;
  const double t = temperature[face.inside()], core = given.core_temperature[fluid];
  if (face.kind == Kind::wall) return face.outward() * conductance * given.temperature_decay * t;
  return face.kind == Kind::core && core > 0 ? conductance * (core - t) / face.distance : 0;
}

}  // namespace alfven::edge
