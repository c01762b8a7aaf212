// The flux of ions: convection along the field, and anomalous diffusion across it.
//
//   G = (b n u, -D dn/dy)
#pragma once

#include "models/edge/setup.hpp"

namespace alfven::edge {

// The particles that cross a face in a second are from_low n_low - from_high n_high + given.
struct Crossing {
  double from_low, from_high, given;

  // A flux between two cells, or out of the one cell beside a boundary.
  static Crossing symmetric(const Face& face, double out, double given = 0) {
    return {face.low < 0 ? 0 : out, face.high < 0 ? 0 : out, given};
  }
};

// Convection takes the upwind density.
inline Crossing particle_convection(const Face& face, double u) {
  const double flow = face.parallel_area() * u;
  return {std::max(flow, 0.0), std::max(-flow, 0.0), 0};
}

// A `core_density` of 0 closes the core boundary.
inline Crossing particle_diffusion(const Transport& given, const Face& face, double core_density) {
  const double conductance = given.diffusion * face.area;
  if (face.interior()) return Crossing::symmetric(face, conductance / face.distance);
  if (face.kind == Kind::wall) return Crossing::symmetric(face, conductance * given.density_decay);
  const double out = face.kind == Kind::core && core_density > 0 ? conductance / face.distance : 0;
  return Crossing::symmetric(face, out, out * core_density);
}

}  // namespace alfven::edge
