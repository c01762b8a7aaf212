// The cubic spline of f in all four dimensions, on ranks that share v. The solve along v passes
// through the ranks as a pipeline over z, so the coefficients are those of one rank to the last
// bit. Each rank then takes copies of as many neighbouring rows of v as its feet can reach.
#pragma once

#include "models/drift_kinetic/pattern.hpp"
#include "models/drift_kinetic/step/volume_spline.hpp"

namespace alfven::drift_kinetic {

class Spline4d {
 public:
  Spline4d(const Mesh& mesh, const Communicator& comm);

  void fit(const Distribution& f);

  // Makes ready for feet that lie up to so many cells in v from this rank's nodes. Collective.
  void reach(int cells);

  // The spline at one place in each lane, in cells. Outside the range of r or v it is f_eq.
  Pack operator()(Pack r, Pack theta, Pack z, Pack v) const;

  const VolumeSpline volume;

 private:
  struct Link {
    Exchange from_below, to_above, from_above, to_below;
  };

  void make_room(int cells);
  void solve_along_v();
  Pack* row(int v) { return c_.data() + (v - window_.first) * volume.size; }

  const Mesh& mesh_;
  const Communicator& comm_;
  NaturalSpline in_v_;
  int reach_ = 0;
  bool has_ghosts_ = false;
  Window window_{};
  Array<Pack> c_;            // [v][z][theta][r]
  std::vector<Link> links_;  // by plane of z
  Exchange ghosts_;
};

}  // namespace alfven::drift_kinetic
