#include "models/gyrokinetic/step/fields.hpp"

#include <algorithm>

#include "models/gyrokinetic/pattern.hpp"

namespace alfven::gyrokinetic {
namespace {

constexpr Index doubles_per_mode = sizeof(Potentials) / sizeof(double);

}  // namespace

Fields::Fields(const Tube& tube, const Coefficients& coefficients, const Ranks& ranks)
    : tube_(tube),
      coefficients_(coefficients),
      ranks_(ranks),
      shares_(tube.stored_planes() * tube.modes()),
      potentials_(tube.z.stored() * tube.modes()),
      zonal_average_(tube.nkx),
      halo_(ranks.all, field_halo(tube, ranks.grid)) {}

std::span<Potentials> Fields::owned() {
  return {&potentials_[tube_.stored_z(0) * tube_.modes()],
          static_cast<std::size_t>(tube_.z.count * tube_.modes())};
}

void Fields::solve() {
  const Index modes = tube_.modes();
  const std::span<Potentials> fields = owned();
  parallel_for(tube_.z.count, [&](Index z) {
    Potentials* __restrict total = &fields[z * modes];
    std::fill_n(total, modes, Potentials{});
    for (int s = 0; s < tube_.species_count(); ++s) {
      const Potentials* share = &shares_[tube_.stored({s, static_cast<int>(z), 0}) * modes];
      for (int mu = 0; mu < tube_.mu.count; ++mu, share += modes) {
        for (Index mode = 0; mode < modes; ++mode) {
          total[mode].phi += share[mode].phi;
          total[mode].a += share[mode].a;
        }
      }
    }
  });
  ranks_.velocities.sum({&fields[0].phi.re, fields.size() * doubles_per_mode}, "field sum");
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields[i] = {tube_.phi_response[i] * fields[i].phi, tube_.a_response[i] * fields[i].a};
  }
  if (!tube_.zonal_gain.empty()) add_zonal_response();
  fill_ghosts();
}

// Adiabatic electrons do not respond to the flux-surface average of phi.
void Fields::add_zonal_response() {
  const std::span<Potentials> fields = owned();
  const auto for_each_zonal_mode = [&](const auto& body) {
    for (int z = 0; z < tube_.z.count; ++z) {
      for (int kx = 0; kx < tube_.nkx; ++kx) body(z, kx, z * tube_.modes() + kx);
    }
  };
  std::ranges::fill(zonal_average_.doubles(), 0.0);
  for_each_zonal_mode(
      [&](int z, int kx, Index i) { zonal_average_[kx] += tube_.line_weight[z] * fields[i].phi; });
  ranks_.z.sum(zonal_average_.doubles(), "zonal sum");
  for_each_zonal_mode([&](int /*z*/, int kx, Index i) {
    fields[i].phi += (tube_.phi_response[i] * tube_.zonal_gain[kx]) * zonal_average_[kx];
  });
}

void Fields::fill_ghosts() { halo_.fill(std::array{potentials_.doubles().data()}); }

}  // namespace alfven::gyrokinetic
