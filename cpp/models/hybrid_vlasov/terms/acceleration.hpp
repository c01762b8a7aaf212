// dv/dt = (q/m) [(v - U + J/rho_q) x B + E_p], with the fields frozen but U following the ions.
// That is a rigid rotation about the population's own mean velocity, which an ODE gives.
#pragma once

#include "models/hybrid_vlasov/step/cell.hpp"

namespace alfven::hybrid_vlasov {

inline constexpr int most_acceleration_subcycles = 100'000;

// The duration may be negative. Returns false, with nothing done, beyond that many subcycles.
bool accelerate(const Setup& setup, Cell& cell, double duration);

// Gives the ions, by their pressures, what the fields' last step took from B and not for the flow.
void add_dissipated_heat(const Setup& setup, Cell& cell);

// Once the blocks of an accelerated cell have been adjusted and measured, and before its budget is
// collected. `time` is the acceleration's, or 0 if it was too short to tell the rate of spreading.
void find_deficit(const Population& population, const Vector& magnetic, double time, Ions& ions);

}  // namespace alfven::hybrid_vlasov
