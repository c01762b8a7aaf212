// Acceleration along the field, df/dt - (D phi) df/dv = 0: the step V of the split scheme.
#pragma once

#include "models/drift_kinetic/setup.hpp"
#include "models/drift_kinetic/step/splines.hpp"

namespace alfven::drift_kinetic {

class Acceleration {
 public:
  explicit Acceleration(const Mesh& mesh) : mesh_(mesh), spline_(mesh.nv) {}

  // Line `theta` of one plane of z. `from` and `to` list the planes of all v, and may be the same.
  void advance(double tau, const Pack* phi_parallel, int theta, Pack* const* from,
               Pack* const* to) const;

 private:
  void evaluate(const Pack* c, Pack shift, Pack* const* to, Index at) const;
  void fill_outside(Pack shift, int first_r, Pack* const* to, Index at) const;

  const Mesh& mesh_;
  NaturalSpline spline_;
};

}  // namespace alfven::drift_kinetic
