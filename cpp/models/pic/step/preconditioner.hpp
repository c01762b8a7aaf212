// A near inverse of the field operator: a few sweeps of z <- (D + s)^-1 (r + s z - C z).
// C = (theta dt)^2 curl curl, s is just over half its largest eigenvalue, and D is the rest of the
// operator's 3 x 3 block on a node. D's symmetric part is at least 1, so the sweeps contract for
// any density and field, which Chebyshev's would not: whistlers make the spectrum complex.
#pragma once

#include "models/pic/step/mesh.hpp"

namespace alfven::pic {

class Preconditioner {
 public:
  // `curl` is work space on centres.
  Preconditioner(Mesh& mesh, FieldView curl);

  // Sets the diagonal and the sweeps from the mass matrices of this step.
  void prepare();
  void apply(FieldView residual, FieldView correction);

 private:
  Mesh& mesh_;
  FieldView curl_;
  Field inverse_;  // (D + s)^-1 by rows, with zeros for what the walls hold
  double largest_eigenvalue_, shift_;
  int sweeps_ = 0;
};

}  // namespace alfven::pic
