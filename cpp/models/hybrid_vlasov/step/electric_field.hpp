// E on the edges by upwind constrained transport (Londrillo and Del Zanna, J. Comput. Phys. 195,
// 17, 2004), for E = -U x B + J x B / rho_q + eta |B| J / rho_q. The electrons' pressure is
// polytropic, so its field is a gradient and has no part in Faraday's law.
#pragma once

#include "models/hybrid_vlasov/step/mesh.hpp"

namespace alfven::hybrid_vlasov {

// The largest over this rank's edges, in 1/s.
struct FieldRates {
  double waves;    // speed over cell size, which the Courant numbers refer to
  double damping;  // half the fastest decay that the diffusive terms give
};

// Fills `Mesh::current` from B1, ghosts included.
void find_current(Mesh& mesh, FieldView magnetic);

// Fills `Mesh::electric` on this rank's edges, from B1, its current and `Mesh::ions`.
FieldRates find_electric(Mesh& mesh, FieldView magnetic);

}  // namespace alfven::hybrid_vlasov
