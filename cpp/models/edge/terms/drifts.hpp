// The E x B drift, and the part of the diamagnetic drift that has a divergence. With
// W = 2 pi R B_toroidal / B^2, the flows in m^3/s through a face that runs from one node to another
// are
//
//   E x B: W (phi_1 - phi_0),    diamagnetic: -(T / Z) (W_1 - W_0)
//
// `Drifts::electric` is W and `Drifts::magnetic` is W_0 - W_1, with the sign of the face.
#pragma once

#include "models/edge/setup.hpp"

namespace alfven::edge {

inline double electric_drift(const Drifts& drifts, int f, ConstValues on_nodes) {
  return drifts.electric[f] *
         (on_nodes[drifts.face_nodes[2 * f + 1]] - on_nodes[drifts.face_nodes[2 * f]]);
}

// The electrons have a charge of -1.
inline double magnetic_drift(const Drifts& drifts, int f, double t, int charge) {
  return drifts.magnetic[f] * t / charge;
}

}  // namespace alfven::edge
