// The flux of ions: convection along the field and by the drifts, and anomalous diffusion across
// the flux surfaces.
//
//   G = (b n u, -D dn/dy) + n v_drift
#pragma once

#include "models/edge/setup.hpp"
#include "models/edge/step/slopes.hpp"

namespace alfven::edge {

// What crosses a face in a second is from_low q_low - from_high q_high + given. Neither factor is
// negative, so a cell that empties gives nothing.
struct Crossing {
  double from_low, from_high, given;

  // A flux between two cells, or out of the one cell beside a boundary.
  static Crossing symmetric(const Face& face, double out, double given = 0) {
    return {face.low < 0 ? 0 : out, face.high < 0 ? 0 : out, given};
  }

  double of(const Face& face, ConstValues q) const {
    return given + (face.low < 0 ? 0 : from_low * q[face.low]) -
           (face.high < 0 ? 0 : from_high * q[face.high]);
  }

  Crossing operator+(const Crossing& other) const {
    return {from_low + other.from_low, from_high + other.from_high, given + other.given};
  }
};

// `flow` is in m^3/s.
inline Crossing particle_convection(const Face& face, double flow, const Slopes& density) {
  const double raised = flow * density.raised(face, flow);
  return {std::max(raised, 0.0), std::max(-raised, 0.0), 0};
}

// The flux -D (poloidal_share dq/dx, dq/dy) through an interior face, on nine points. `tangential`
// is the relative slope of q along the face. It is taken times the harmonic mean of q.
inline Crossing diffusion(const Face& face, double diffusivity, double poloidal_share, double q_low,
                          double q_high, double tangential) {
  const double direct = face.direction == radial ? 1 : poloidal_share + face.slant * face.slant;
  const double conductance = diffusivity * face.area, out = conductance * direct / face.distance;
  const double skew = conductance * face.slant * tangential * 2 / (q_low + q_high);
  return {out + std::max(skew, 0.0) * q_high, out + std::max(-skew, 0.0) * q_low, 0};
}

// Nothing diffuses into a target. A `core_density` of 0 closes the core boundary.
inline Crossing particle_diffusion(const Transport& given, const Face& face, double diffusivity,
                                   ConstValues n, const Slopes& slopes, double core_density) {
  if (face.interior()) {
    return diffusion(face, diffusivity, 0, n[face.low], n[face.high], slopes.tangential(face));
  }
  const double conductance = diffusivity * face.area;
  if (face.kind == Kind::wall) return Crossing::symmetric(face, conductance * given.density_decay);
  const double out = face.kind == Kind::core && core_density > 0 ? conductance / face.distance : 0;
  return Crossing::symmetric(face, out, out * core_density);
}

}  // namespace alfven::edge
