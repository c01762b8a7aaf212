// Advances dh/dt = C[g] over any time, for the operators of coulomb_operator.hpp, on a tube that
// has all species and velocities. Those of one z and mode stay in cache while a Chebyshev series
// sums the exponential. The fields follow h within the series, but for the flux-surface average
// that adiabatic electrons need.
//
// Each species has its own series, since the electrons' is far the longest. It includes the
// exchange with all slower species, so each turn conserves momentum and energy by itself.
#pragma once

#include "models/gyrokinetic/step/coulomb_block.hpp"

namespace alfven::gyrokinetic {

// The species take turns. Two half steps in opposite orders are accurate to second order.
enum class Order : bool { forwards, backwards };

// The fields of a tube's first z and mode, in arrays that may hold more. `b` may be null.
struct FieldView {
  const Potentials* potentials;
  const Complex* b;
  Index z_stride;

  LocalFields at(int z, Index mode) const {
    const Index i = z * z_stride + mode;
    return {potentials[i].phi, potentials[i].a, b != nullptr ? b[i] : Complex{}};
  }
};

class Coulomb {
 public:
  // Both must outlive it.
  Coulomb(const Tube& tube, const CoulombTables& tables);

  // `fields` must be those of `h`. They are out of date afterwards.
  void advance(ComplexPack* h, FieldView fields, double time, Order order);

  // The rate at which collisions change the free energy: [z][mode][species].
  std::vector<double> dissipation(const ComplexPack* h, FieldView fields) const;

 private:
  class Point;

  const Tube& tube_;
  const CoulombTables& tables_;
  std::vector<Speeds> speeds_;
  std::vector<std::vector<double>> series_;  // [species]
};

}  // namespace alfven::gyrokinetic
