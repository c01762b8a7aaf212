// The flux of diffusing atoms, and its limit at a share of the flux of a half Maxwellian:
//
//   G = G_0 / sqrt(1 + (|G_0| / G_max)^2),    G_0 = -grad(n T) / (m nu),
//   G_max = limit n sqrt(T / (2 pi m))
//
// Charge exchange gives hydrogen the ions' temperature. Other atoms keep the wall's energy, and fly
// until they are ionised. That frequency as nu gives the same reach. Where hydrogen atoms have an
// equation of parallel momentum, this is the flux across the field alone.
#pragma once

#include <numbers>

#include "models/edge/terms/particle_flux.hpp"

namespace alfven::edge {

// T of an impurity atom, in eV: 2/3 of the 3 eV with which a kinetic atom leaves a wall.
inline constexpr double impurity_atom_temperature = 2;

// In a thin plasma the walls of the vessel bound an atom's free path, to about this in m.
inline constexpr double longest_free_path = 0.25;

// The flux of a half Maxwellian, over the density: a quarter of the mean speed.
inline double effusion_speed(const Element& element, double t) {
  return std::sqrt(electron_volt / element.mass() * t / (2 * std::numbers::pi));
}

// nu of a hydrogen atom with momentum.
inline double fluid_atom_collisions(const Element& element, double t, double exchange_frequency,
                                    double ionisation_frequency) {
  return exchange_frequency + ionisation_frequency +
         std::sqrt(electron_volt / element.mass() * t) / longest_free_path;
}

// nu of an impurity atom: ionisation, and Langevin's momentum transfer from the hydrogen ions.
inline double impurity_atom_collisions(const Element& element, double hydrogen_density,
                                       double ionisation_frequency) {
  return 2e-15 * hydrogen_density / element.mass_number + ionisation_frequency;
}

// |grad q|^2 at an interior face, from the slopes across it and along it.
inline double squared_gradient(const Face& face, double across, double tangential) {
  const bool in_row = face.direction == poloidal;
  const double by_x = in_row ? across : tangential;
  const double by_y = (in_row ? tangential : across) - face.slant * by_x;
  return by_x * by_x + by_y * by_y;
}

// |G_0| / G_max, with the upwind density in G_max. `tangential` is the relative slope of the
// pressure.
inline double atom_flux_excess(const Transport& given, const Element& element, const Face& face,
                               double nu, double t, ConstValues pressure, double tangential) {
  const double low = pressure[face.low], high = pressure[face.high];
  const double upwind = 2 * std::max(low, high) / (low + high);
  const double length =
      2 * std::numbers::pi * effusion_speed(element, t) / (nu * given.atom_limit * upwind);
  const double across = face.relative_jump(pressure) / face.distance;
  return length * std::sqrt(squared_gradient(face, across, tangential));
}

inline Crossing atom_diffusion(const Element& element, const Face& face, double nu,
                               double poloidal_share, ConstValues n, ConstValues pressure,
                               double tangential) {
  const double low = pressure[face.low], high = pressure[face.high];
  const Crossing by_pressure =
      diffusion(face, 1 / (element.mass() * nu), poloidal_share, low, high, tangential);
  return {by_pressure.from_low * low / n[face.low], by_pressure.from_high * high / n[face.high], 0};
}

// The flow past a face through the gap between the mesh and the wall, which returns `albedo`.
inline Crossing atom_bypass(const Element& element, double duct, double albedo, double t_low,
                            double t_high) {
  return {albedo * duct * effusion_speed(element, t_low),
          albedo * duct * effusion_speed(element, t_high), 0};
}

// A boundary receives the flux of a half Maxwellian, and returns the share `albedo`.
inline Crossing atom_loss(const Element& element, const Face& face, double albedo, double t) {
  return Crossing::symmetric(face, (1 - albedo) * face.surface() * effusion_speed(element, t));
}

}  // namespace alfven::edge
