// Ionisation, recombination and radiation, whose rates are in rates.hpp, and charge exchange:
//
//   dn_z/dt = ne (S_{z-1} n_{z-1} - (S_z + R_z) n_z + R_{z+1} n_{z+1})
//
// The momentum and heat that go with these particles are in momentum_convection.hpp.
#pragma once

#include "models/edge/setup.hpp"

namespace alfven::edge {

// dn_z/dt. frequency(process, k) and n(k) are those of the charge state z + k.
template <class Frequency, class Density>
double reaction_gain(const Element& element, int z, const Frequency& frequency, const Density& n) {
  double gain = -(frequency(ionisation, 0) + frequency(recombination, 0)) * n(0);
  if (z > 0) gain += frequency(ionisation, -1) * n(-1);
  if (z < element.nuclear_charge) gain += frequency(recombination, 1) * n(1);
  return gain;
}

// What one particle of a species costs the electrons, in eV/s. They gain the binding energy of the
// state below when it recombines, since its radiation includes that energy.
inline double electron_cooling(const Species& kind, double radiated, double ionisation_frequency,
                               double recombination_frequency) {
  return radiated + kind.binding * ionisation_frequency - kind.released * recombination_frequency;
}

// The frequency at which an atom exchanges charge with hydrogen ions.
inline double charge_exchange_frequency(const Element& atom, double hydrogen_density, double ti) {
  return hydrogen_density * 1.7e-14 * std::pow(0.3 * ti / atom.mass_number, 0.333);
}

}  // namespace alfven::edge
