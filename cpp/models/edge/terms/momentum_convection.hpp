// The momentum that mass carries with it, div(m u G), less u times the equation of continuity.
//
// So mass that enters at the rate M with the velocity w exerts the force M (w - u) and leaves the
// heat M (w - u)^2 / 2, whether it comes from upwind, from a reaction or from a source.
#pragma once

#include "models/edge/setup.hpp"

namespace alfven::edge {

struct Mixing {
  double force, heat;
};

// `slip` is w - u.
inline Mixing mixing(double mass_rate, double slip) {
  return {mass_rate * slip, mass_rate * slip * slip / 2};
}

// M at the faces a and b, for a flow of mass from a to b: only the one downwind gains any.
inline std::array<double, 2> entering_mass(double flow) {
  return {std::max(-flow, 0.0), std::max(flow, 0.0)};
}

// The force on a, and its opposite on b, if that flow carries `rise` more than the upwind velocity.
inline double second_order_force(double flow, double rise) { return -flow * rise; }

}  // namespace alfven::edge
