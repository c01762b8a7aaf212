// The correction of Gauss's law. Particles slide down the potential
//   R_s = strength (mean rho - mean div E / 4 pi) / rho_s,
// in which the means are running ones over time. Positions do not enter the energy.
#pragma once

#include "models/pic/step/mesh.hpp"

namespace alfven::pic {

class GaussCorrection {
 public:
  explicit GaussCorrection(Mesh& mesh)
      : mesh_(mesh),
        ghosts_(mesh.comm, nudge_halo(mesh.subdomain, mesh.nudge_potential.components())) {}

  // Updates the correction's potentials from the deposited densities and the new E.
  void update_potentials();

 private:
  Mesh& mesh_;
  Halo ghosts_;
};

}  // namespace alfven::pic
