#include "models/gyrokinetic/step/momentum_flux.hpp"

#include <cmath>

#include "models/gyrokinetic/step/transfer.hpp"

namespace alfven::gyrokinetic {
namespace {

void add(MomentumFlux& total, double weight, const MomentumFlux& part) {
  total.es += weight * part.es;
  total.em += weight * part.em;
  total.bpar += weight * part.bpar;
  total.perpendicular += weight * part.perpendicular;
}

// The sums of g, v g and v^2 g over a row.
std::array<Complex, 3> moments_of_g(const State<Pack>& state, Plane plane, Index mode) {
  ComplexPack density{}, flow{}, pressure{};
  NonAdiabatic(state, plane).for_each_vector(mode, [&](int k, const ComplexPack& g) {
    density += g;
    flow += state.velocities()[k].v * g;
    pressure += state.velocities()[k].v_squared * g;
  });
  return {sum(density), sum(flow), sum(pressure)};
}

// The flux of one row, over n m ky and its weights.
MomentumFlux flux_of(const State<Pack>& state, Plane plane, int j, int i) {
  const Tube& tube = state.tube;
  const Rotation& rotation = tube.rotation;
  const Index level = tube.stored_z(plane.z), mode = Index{j} * tube.nkx + i;
  const Index point = level * tube.modes() + mode;
  const auto g = moments_of_g(state, plane, mode);

  const double speed = tube.species[plane.species].thermal_speed;
  const Complex phi = state.fields[point].phi, v_a = speed * state.fields[point].a;
  const Complex b = tube.compressible ? state.b[point] : Complex{};
  const double k_perp_squared = tube.k_perp_squared[point], u = tube.u[tube.stored_z_mu(plane)];
  const double a = tube.larmor_radius(plane.species, plane.z) * u * std::sqrt(k_perp_squared);
  const double j0 = tube.j0[tube.stored(plane) * tube.modes() + mode];
  const double j1_over_a = a != 0 ? ::j1(a) / a : 0.5;
  const double w = tube.t_over_e(plane) * u * u / tube.b[level] * j1_over_a;

  const double along = speed * rotation.lever[plane.z];
  const double carried = rotation.frequency * std::pow(rotation.radius[plane.z], 2);
  const auto parallel = [&](int power, Complex x) {
    return dot(times_i(carried * g[power] + along * g[power + 1]), x);
  };
  const double k_x = tube.kx(j, i) * tube.gxx[level] + tube.ky_values[j] * tube.gxy[level];
  const double k = rotation.pitch * k_x / tube.b[level];
  const double by_phi = k * w * dot(g[0], phi), by_a = -k * w * dot(g[1], v_a);
  const double by_b =
      -k * std::pow(speed * u, 2) / k_perp_squared * (j0 - j1_over_a) * dot(g[0], b);
  return {.es = parallel(0, j0 * phi) + by_phi,
          .em = parallel(1, -j0 * v_a) + by_a,
          .bpar = parallel(0, w * b) + by_b,
          .perpendicular = by_phi + by_a + by_b};
}

}  // namespace

std::vector<MomentumFlux> momentum_fluxes(const State<Pack>& state) {
  const Tube& tube = state.tube;
  std::vector<MomentumFlux> totals(tube.species_count() * tube.modes());
  parallel_for(Index{tube.species_count()} * tube.ky.count, [&](Index task) {
    const int s = static_cast<int>(task / tube.ky.count),
              j = static_cast<int>(task % tube.ky.count);
    for (int z = 0; z < tube.z.count && tube.ky_values[j] != 0; ++z) {
      for (int mu = 0; mu < tube.mu.count; ++mu) {
        const Plane plane{s, z, mu};
        const double weight =
            tube.line_weight[z] * tube.weight(plane) * tube.species[s].mass * tube.ky_values[j];
        for (int i = 0; i < tube.nkx; ++i) {
          add(totals[task * tube.nkx + i], weight, flux_of(state, plane, j, i));
        }
      }
    }
  });
  return totals;
}

}  // namespace alfven::gyrokinetic
