// The last closed surface of a flux that rises outwards from the magnetic axis.
#pragma once

#include "models/equilibrium/step/spline_flux.hpp"

namespace alfven::equilibrium {

struct Landmark {
  double r, z, psi;
};

struct CriticalPoints {
  std::vector<Landmark> minima, saddles;  // each in order of rising flux
};

CriticalPoints critical_points(const SplineFlux& flux);

// Whether the flux rises all the way from the axis to a point. In a private region it does not.
bool in_sight(const SplineFlux& flux, const Landmark& axis, const Landmark& point);

// Where the innermost surface that touches a wall does so. Its flux is infinite if none does.
// The wall is a ring of [R, Z], with the first again at the end.
Landmark contact(const SplineFlux& flux, const Landmark& axis, std::span<const double> wall);

// How far along a ray from the axis the flux gets to a level; if it turns before, to its maximum.
double distance_to(const SplineFlux& flux, const Landmark& axis, double angle, double level);

}  // namespace alfven::equilibrium
