// The enthalpy that particles carry, 5/2 T G, and the work v_y dpe/dy that their diffusion passes
// from the ions to the electrons.
#pragma once

#include "models/edge/setup.hpp"
#include "models/edge/step/slopes.hpp"

namespace alfven::edge {

// The power through a face. A given power from the core includes this flux.
inline double heat_convection(const Transport& given, Fluid fluid, const Face& face,
                              double particles, ConstValues temperature, const Slopes& slopes) {
  double t = face.upwind(temperature, particles) * slopes.raised(face, particles);
  const double core = given.core_temperature[fluid];
  if (face.kind == Kind::core && (core == 0 || particles > 0)) t = core;
  return 2.5 * electron_volt * t * particles;
}

// The work in W, at a face that so many electrons diffuse through in a second.
inline double cross_field_work(const Face& face, double particles, ConstValues ne, ConstValues pe) {
  return particles / face.between(ne) * face.jump(pe);
}

}  // namespace alfven::edge
