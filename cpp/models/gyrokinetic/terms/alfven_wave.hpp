// The fastest wave that streaming and the field equations make together:
//
//   (omega / k_parallel)^2 = skin / ((1 + beta skin / k_perp^2) eps) + 3 v_s^2
//
// Here skin is sum_s (n e^2 / m) Gamma_0, and eps the permittivity. At beta = 0 and small k_perp
// this shear Alfven wave outruns the fastest electrons on the grid.
#pragma once

#include "models/gyrokinetic/setup.hpp"
#include "models/gyrokinetic/terms/bessel.hpp"

namespace alfven::gyrokinetic {

// The permittivity and the skin term in the continuum, for a tube that has all species.
inline Screening screening_at(const Tube& tube, int z, double k_perp_squared) {
  Screening sum{tube.debye_length_squared * k_perp_squared + tube.adiabatic_response_at(z), 0};
  for (int s = 0; s < tube.species_count(); ++s) {
    const Species& species = tube.species[s];
    const double n_e_squared =
        species.density * tube.density_factor(s, z) * species.charge * species.charge;
    const double polarised =
        one_less_gamma_0(k_perp_squared * std::pow(tube.larmor_radius(s, z), 2));
    sum.permittivity += n_e_squared / species.temperature * polarised;
    sum.skin += n_e_squared / species.mass * (1 - polarised);
  }
  return sum;
}

// The speed on one level of a whole tube. least_k_perp_squared(z) is the smallest of a row of ky.
template <class Wavenumbers>
double alfven_wave_speed(const Tube& tube, int z, const Wavenumbers& least_k_perp_squared) {
  const auto [permittivity, skin] = screening_at(tube, z, least_k_perp_squared(z));
  double current = 0, change_of_b = 0, fastest = 0;
  // The potential at a point drives the current at its neighbours, where k_perp may be larger.
  for (const int side : {-1, 1}) {
    const int there = (z + side + tube.z.total) % tube.z.total;
    const double k_perp_squared = least_k_perp_squared(there);
    const double their_skin = screening_at(tube, there, k_perp_squared).skin;
    current += their_skin / (1 + tube.beta * their_skin / k_perp_squared) / 2;
    change_of_b = std::max(change_of_b, std::abs(tube.b[there] / tube.b[z] - 1));
  }
  // At the scale of the grid this scheme's slope of phi varies with mu, and A screens only the
  // mean.
  if (tube.scheme == Scheme::conservative && tube.electromagnetic) {
    current += skin * change_of_b * change_of_b;
  }
  for (const Species& species : tube.species) fastest = std::max(fastest, species.thermal_speed);
  return std::sqrt((permittivity > 0 ? current / permittivity : 0) + 3 * fastest * fastest);
}

}  // namespace alfven::gyrokinetic
