// The linear terms on each plane and the functions of v, tabulated once.
#pragma once

#include <vector>

#include "gyrokinetic_terms.hpp"

namespace alfven::gyrokinetic {

// One vector of a row.
template <class V>
struct Velocities : LinearTerms::InV<V> {
  V owned;  // 1, or 0 on the lanes that only fill up the last vector
};

class Coefficients {
 public:
  explicit Coefficients(const Tube& tube);

  template <class V = Pack>
  const Velocities<V>* velocities() const {
    return std::get<std::vector<Velocities<V>>>(velocities_).data();
  }

  const LinearTerms& terms(Plane p) const { return terms_[(p.species * z_ + p.z) * mu_ + p.mu]; }

  // E / F(v), where E is the Maxwellian times e_s / T_s, and holds the density's variation along
  // the line. Also defined on ghost planes.
  double response(Index stored_plane) const { return response_[stored_plane]; }

 private:
  Index z_, mu_;
  std::tuple<std::vector<Velocities<Pack>>, std::vector<Velocities<FloatPack>>> velocities_;
  std::vector<LinearTerms> terms_;
  std::vector<double> response_;
};

}  // namespace alfven::gyrokinetic
