#include "models/gyrokinetic/step/responses.hpp"

#include <algorithm>
#include <cmath>

#include "core/array.hpp"
#include "models/gyrokinetic/terms/bessel.hpp"

namespace alfven::gyrokinetic {
namespace {

// k_perp^2, J0, J1 and W on one level of z, which may be a ghost.
void tabulate_gyro_averages(Tube& tube, int z) {
  const Index level = tube.stored_z(z), modes = tube.modes();
  double* k_perp_squared = &tube.k_perp_squared[level * modes];
  for (int j = 0; j < tube.ky.count; ++j) {
    for (int i = 0; i < tube.nkx; ++i) {
      k_perp_squared[j * tube.nkx + i] = tube.k_squared(level, tube.kx(j, i), tube.ky_values[j]);
    }
  }
  for (int s = 0; s < tube.species_count(); ++s) {
    for (int mu = -tube.mu.ghosts; mu < tube.mu.count + tube.mu.ghosts; ++mu) {
      const Plane plane{s, z, mu};
      const double radius = tube.larmor_radius(s, z) * tube.u[tube.stored_z_mu(plane)];
      const double mu_over_e =
          tube.t_over_e(plane) * std::pow(tube.u[tube.stored_z_mu(plane)], 2) / (2 * tube.b[level]);
      for (Index mode = 0, i = tube.stored(plane) * modes; mode < modes; ++mode, ++i) {
        const double argument = radius * std::sqrt(k_perp_squared[mode]);
        tube.j0[i] = ::j0(argument);
        if (!tube.j1.empty()) tube.j1[i] = ::j1(argument);
        if (tube.compressible)
          tube.w[i] = mu_over_e * (argument != 0 ? 2 * ::j1(argument) / argument : 1);
      }
    }
  }
}

// This rank's share of sum_s (n e^2 / T) (1 - G0), and of the skin term. That is summed on the
// grid, as the current is: the two must cancel to high accuracy.
void sum_screening(Tube& tube, int z, double v_squared_f) {
  const Index modes = tube.modes();
  const double* k_perp_squared = &tube.k_perp_squared[tube.stored_z(z) * modes];
  Screening* sums = &tube.screening[z * modes];
  std::fill_n(sums, modes, Screening{});
  for (int s = 0; s < tube.species_count(); ++s) {
    const Species& species = tube.species[s];
    const double n_e_squared =
        species.density * tube.density_factor(s, z) * species.charge * species.charge;
    const double radius = tube.larmor_radius(s, z);
    for (Index mode = 0; mode < modes && tube.v.first == 0 && tube.mu.first == 0; ++mode) {
      sums[mode].permittivity += n_e_squared / species.temperature *
                                 one_less_gamma_0(k_perp_squared[mode] * radius * radius);
    }
    for (int mu = 0; mu < tube.mu.count && tube.electromagnetic; ++mu) {
      const double weight = n_e_squared / species.mass * v_squared_f *
                            tube.volume[Index{z} * tube.mu.count + mu] *
                            maxwellian_of_mu_b(tube.mu_b({s, z, mu}));
      const double* j0 = &tube.j0[tube.stored({s, z, mu}) * modes];
      for (Index mode = 0; mode < modes; ++mode) sums[mode].skin += weight * j0[mode] * j0[mode];
    }
  }
}

// This rank's share, on the grid. At small k_perp the species' parts of the coupling cancel.
void sum_compressibility(Tube& tube, int z, double sum_of_f) {
  const Index modes = tube.modes();
  Compressibility* sums = &tube.compressibility[z * modes];
  std::fill_n(sums, modes, Compressibility{});
  for (int s = 0; s < tube.species_count(); ++s) {
    for (int mu = 0; mu < tube.mu.count; ++mu) {
      const Plane plane{s, z, mu};
      const double f = sum_of_f * maxwellian_of_mu_b(tube.mu_b(plane));
      const double weight = f * tube.density_factor(s, z) * tube.weight(plane) *
                            tube.species[s].charge / tube.t_over_e(plane);
      const double excess = tube.excess_charge * f * tube.volume[Index{z} * tube.mu.count + mu] *
                            tube.mu_b(plane) / tube.b[tube.stored_z(z)];
      for (Index mode = 0, i = tube.stored(plane) * modes; mode < modes; ++mode, ++i) {
        sums[mode].coupling += weight * tube.j0[i] * tube.w[i] - excess;
        sums[mode].stiffness += weight * tube.w[i] * tube.w[i];
      }
    }
  }
}

// Inverts the equations of phi and B at one point.
void couple_phi_and_b(Tube& tube, Index i) {
  const double permittivity = tube.screening[i].permittivity;
  const double coupling = tube.compressibility[i].coupling;
  const double stiffness = tube.compressibility[i].stiffness += 1 / tube.beta;
  if (permittivity <= 0) return;
  const double determinant = permittivity * stiffness + coupling * coupling;
  tube.phi_response[i] = stiffness / determinant;
  tube.cross_response[i] = -coupling / determinant;
  tube.b_response[i] = -permittivity / determinant;
}

}  // namespace

void tabulate_responses(Tube& tube, const Communicator& velocities) {
  const Index modes = tube.modes(), points = tube.z.count * modes;
  tube.k_perp_squared.resize(tube.z.stored() * modes);
  tube.j0.resize(tube.stored_planes() * modes + float_lanes);
  tube.j1.resize(tube.conserving ? tube.j0.size() : 0);
  tube.screening.resize(points);
  tube.phi_response.resize(points);
  tube.a_response.resize(points);
  if (tube.compressible) {
    tube.w.resize(tube.j0.size());
    tube.compressibility.resize(points);
    tube.cross_response.resize(points);
    tube.b_response.resize(points);
  }

  double sum_of_f = 0, v_squared_f = 0;
  for (int i = 0; i < tube.v.count; ++i) {
    const double v = tube.speed(tube.v.first + i);
    sum_of_f += std::exp(-0.5 * v * v);
    v_squared_f += v * v * std::exp(-0.5 * v * v);
  }
  parallel_for(tube.z.stored(), [&](Index level) {
    const int z = static_cast<int>(level) - tube.z.ghosts;
    tabulate_gyro_averages(tube, z);
    if (z < 0 || z >= tube.z.count) return;
    sum_screening(tube, z, v_squared_f);
    if (tube.compressible) sum_compressibility(tube, z, sum_of_f);
  });
  velocities.sum({&tube.screening[0].permittivity, 2 * tube.screening.size()}, "screening");
  if (tube.compressible) {
    velocities.sum({&tube.compressibility[0].coupling, 2 * tube.screening.size()}, "screening");
  }

  // The fields vanish at k = 0.
  for (Index i = 0; i < points; ++i) {
    const double k_perp_squared = tube.k_perp_squared[tube.stored_z(0) * modes + i];
    if (k_perp_squared <= 0) continue;
    auto& [permittivity, skin] = tube.screening[i];
    permittivity += tube.debye_length_squared * k_perp_squared +
                    tube.adiabatic_response_at(static_cast<int>(i / modes));
    tube.phi_response[i] = permittivity > 0 ? 1 / permittivity : 0;
    if (tube.electromagnetic) tube.a_response[i] = 1 / (k_perp_squared / tube.beta + skin);
    if (tube.compressible) couple_phi_and_b(tube, i);
  }
}

}  // namespace alfven::gyrokinetic
