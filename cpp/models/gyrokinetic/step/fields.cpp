#include "models/gyrokinetic/step/fields.hpp"

#include <algorithm>

#include "models/gyrokinetic/pattern.hpp"

namespace alfven::gyrokinetic {
namespace {

constexpr Index doubles_per_mode = sizeof(Potentials) / sizeof(double);

}  // namespace

Fields::Fields(const Tube& tube, const Ranks& ranks)
    : tube_(tube),
      ranks_(ranks),
      potentials_(tube.z.stored() * tube.modes()),
      b_(tube.compressible ? potentials_.size() : 0),
      zonal_average_(tube.nkx),
      halo_(ranks.all, field_halo(tube, ranks.grid)) {}

std::span<Potentials> Fields::owned() {
  return {&potentials_[tube_.stored_z(0) * tube_.modes()],
          static_cast<std::size_t>(tube_.z.count * tube_.modes())};
}

std::span<Complex> Fields::owned_b() {
  if (!tube_.compressible) return {};
  return {&b_[tube_.stored_z(0) * tube_.modes()], owned().size()};
}

void Fields::solve() {
  const std::span<Potentials> fields = owned();
  const std::span<Complex> b = owned_b();
  ranks_.velocities.sum({&fields[0].phi.re, fields.size() * doubles_per_mode}, "field sum");
  if (!b.empty()) ranks_.velocities.sum({&b[0].re, 2 * b.size()}, "field sum");
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields[i].a = tube_.a_response[i] * fields[i].a;
    if (b.empty()) {
      fields[i].phi = tube_.phi_response[i] * fields[i].phi;
    } else {
      std::tie(fields[i].phi, b[i]) = phi_and_b(tube_, i, fields[i].phi, b[i]);
    }
  }
  if (!tube_.zonal_gain.empty()) add_zonal_response();
  fill_ghosts();
}

// Adiabatic electrons do not respond to the flux-surface average of phi, weighted by their density.
void Fields::add_zonal_response() {
  const std::span<Potentials> fields = owned();
  const auto for_each_zonal_mode = [&](const auto& body) {
    for (int z = 0; z < tube_.z.count; ++z) {
      for (int kx = 0; kx < tube_.nkx; ++kx) body(z, kx, z * tube_.modes() + kx);
    }
  };
  const std::vector<double>& density = tube_.rotation.adiabatic_density;
  std::ranges::fill(zonal_average_.doubles(), 0.0);
  for_each_zonal_mode([&](int z, int kx, Index i) {
    zonal_average_[kx] += (tube_.line_weight[z] * density[z]) * fields[i].phi;
  });
  ranks_.z.sum(zonal_average_.doubles(), "zonal sum");
  for_each_zonal_mode([&](int z, int kx, Index i) {
    fields[i].phi +=
        (tube_.phi_response[i] * tube_.zonal_gain[kx] * density[z]) * zonal_average_[kx];
  });
}

void Fields::fill_ghosts() {
  halo_.fill(std::array{potentials_.doubles().data(), b_.doubles().data()});
}

}  // namespace alfven::gyrokinetic
