// Integrals over v, by the trapezoidal rule. f_eq is subtracted before summing, since the
// difference may be a millionth of it.
#pragma once

#include "models/drift_kinetic/setup.hpp"

namespace alfven::drift_kinetic {

class Moments {
 public:
  explicit Moments(const Mesh& mesh);

  // Integrates f - f_eq on line `theta` of the planes `rows`, `stride` apart from `f` on.
  void density(const Pack* f, Index stride, const Extent& rows, int theta, Pack* plane) const;

  // Everywhere, from this rank's v alone.
  void density(const Distribution& f, Volume& to) const;

  // From this rank's v alone. `kinetic` gets the integral of (f - f_eq) v^2 / 2. `by_z` gets the
  // integral of f^2 r over each plane without its factor dr dtheta, and then the least f on each.
  void others(const Distribution& f, Volume& kinetic, std::span<double> by_z) const;

 private:
  double weight(int v) const { return v == 0 || v == mesh_.nv - 1 ? mesh_.dv / 2 : mesh_.dv; }

  const Mesh& mesh_;
  Array<Pack> f_eq_, area_;  // [v][r] and [r]
};

}  // namespace alfven::drift_kinetic
