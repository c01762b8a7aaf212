// The flux of diffusing atoms: G = -grad(n T) / (m nu).
//
// Charge exchange gives hydrogen the ions' temperature, and nu is its frequency. Other atoms keep
// the wall's energy, and fly until they are ionised. That frequency as nu gives the same reach.
#pragma once

#include <numbers>

#include "models/edge/terms/particle_flux.hpp"

namespace alfven::edge {

// T of an impurity atom, in eV: 2/3 of the 3 eV with which a kinetic atom leaves a wall.
inline constexpr double impurity_atom_temperature = 2;

// nu of an impurity atom: ionisation, and Langevin's momentum transfer from the hydrogen ions.
inline double impurity_atom_collisions(const Element& element, double hydrogen_density,
                                       double ionisation_frequency) {
  return 2e-15 * hydrogen_density / element.mass_number + ionisation_frequency;
}

inline Crossing atom_diffusion(const Element& element, const Face& face, double nu, double t_low,
                               double t_high) {
  const double mobility = electron_volt / element.mass() * face.area / (nu * face.distance);
  return {mobility * t_low, mobility * t_high, 0};
}

// A boundary receives the density times a quarter of the mean speed. A target returns all of it.
inline Crossing atom_loss(const Element& element, const Face& face, double albedo, double t) {
  const double lost = face.kind == Kind::target ? 0 : 1 - albedo;
  const double speed = std::sqrt(electron_volt / element.mass() * t / (2 * std::numbers::pi));
  return Crossing::symmetric(face, lost * face.area * speed);
}

}  // namespace alfven::edge
