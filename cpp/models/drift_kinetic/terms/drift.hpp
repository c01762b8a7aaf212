// The E x B drift, df/dt + (phi_r df/dtheta - phi_theta df/dr) / r = 0: the step P of the split
// scheme. The feet do not depend on v, so here the lanes are values of v and nothing is gathered.
#pragma once

#include "models/drift_kinetic/step/splines.hpp"
#include "models/drift_kinetic/terms/field.hpp"

namespace alfven::drift_kinetic {

class Drift {
 public:
  // The drift on these planes of z.
  Drift(const Mesh& mesh, const Extent& planes);

  // Finds the feet of the characteristics, by the midpoint rule.
  void find_feet(const Field& field, double tau);

  int tasks() const { return packs_for(mesh_.nv); }

  // A task's share of the planes of all v, in place.
  void advance(int z, int task, Pack* const* f) const;

 private:
  struct Foot {
    std::array<double, 4> r, theta;  // weights
    int corner;                      // of the 16 coefficients
    int beyond;                      // the nearest node in r if the foot is outside, or else -1
  };

  // The splines through `count` planes, one in each lane, in this thread's work space.
  const Pack* fit(const Pack* const* planes, int count) const;
  void locate(Pack r, Pack theta, std::span<Foot> feet) const;
  Pack evaluate(const Pack* c, const Foot& foot) const;

  const Mesh& mesh_;
  Extent planes_;
  int row_;  // coefficients of one theta
  NaturalSpline in_r_;
  PeriodicSpline in_theta_;
  Array<Foot> feet_;  // [z][theta][r]
};

}  // namespace alfven::drift_kinetic
