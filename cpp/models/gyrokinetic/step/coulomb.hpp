// Advances dh/dt = C[g] over any time, for the operators of coulomb_operator.hpp. The velocities of
// one z and mode stay in cache while a Chebyshev series sums the exponential. The fields follow h
// within the series, but for the flux-surface average that adiabatic electrons need.
//
// Ranks may not split v, mu or the species.
#pragma once

#include "models/gyrokinetic/step/fields.hpp"
#include "models/gyrokinetic/terms/coulomb_operator.hpp"

namespace alfven::gyrokinetic {

// The species take turns. Two half steps in opposite orders are accurate to second order.
enum class Order : bool { forwards, backwards };

class Coulomb {
 public:
  // All three must outlive it.
  Coulomb(const Tube& tube, const Coefficients& coefficients, const CoulombTables& tables);

  // `fields` must be those of `h`. They are out of date afterwards.
  void advance(ComplexPack* h, Fields& fields, double time, Order order);

  // The rate at which collisions change the free energy: [species][z][mode].
  std::vector<double> dissipation(const ComplexPack* h, Fields& fields) const;

 private:
  template <bool Compressible>
  class Block;

  const Tube& tube_;
  const Coefficients& coefficients_;
  const CoulombTables& tables_;
  std::vector<Pack> inverse_f_;              // 1 / F(v), or 0 beyond v_max
  std::vector<std::vector<double>> series_;  // [species]
};

}  // namespace alfven::gyrokinetic
