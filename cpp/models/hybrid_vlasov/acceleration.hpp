// dv/dt = (q/m) [(v - U + J/rho_q) x B + E_p], with the fields frozen but U following the ions.
// That is a rigid rotation about the population's own mean velocity, which an ODE gives.
#pragma once

#include "models/hybrid_vlasov/cell.hpp"

namespace alfven::hybrid_vlasov {

inline constexpr int most_acceleration_subcycles = 100'000;

// The duration may be negative. Returns false, with nothing done, beyond that many subcycles.
bool accelerate(const Setup& setup, Cell& cell, double duration);

}  // namespace alfven::hybrid_vlasov
