// The radial flux of toroidal angular momentum (Sugama and Horton, Phys. Plasmas 5, 2560, 1998).
// With X = J0 phi + W B - v_s v J0 A, it is n m ky I[Re(-i conj(g) Y)] for the sum Y of
//
//   parallel        (v_s v R B_toroidal / B + Omega R^2) X
//   perpendicular   i K (W (phi - v_s v A) - (v_s u / k_perp)^2 (J0 - J1 / a) B)
//
// Here a is the argument of J0, and K = k . grad psi / B for the poloidal flux psi.
#pragma once

#include <vector>

#include "models/gyrokinetic/step/state.hpp"

namespace alfven::gyrokinetic {

// Field-line averages for one species and mode. The parts by field add up to the whole flux.
struct MomentumFlux {
  double es, em, bpar;
  double perpendicular;  // its share of those three
};

// This rank's share of the sums: [species][mode].
std::vector<MomentumFlux> momentum_fluxes(const State<Pack>& state);

}  // namespace alfven::gyrokinetic
