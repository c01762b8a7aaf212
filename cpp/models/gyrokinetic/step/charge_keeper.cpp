#include "models/gyrokinetic/step/charge_keeper.hpp"

namespace alfven::gyrokinetic {

ChargeKeeper::ChargeKeeper(const Tube& tube, const Coefficients& coefficients, const Ranks& ranks)
    : tube_(tube),
      coefficients_(coefficients),
      ranks_(ranks),
      by_plane_(tube.stored_planes() * tube.modes()),
      totals_(tube.z.count * tube.modes()) {
  for (int k = 0; k < tube.packs(); ++k) {
    sum_of_f_ += sum(coefficients.velocities()[k].owned * coefficients.velocities()[k].f);
  }
}

void ChargeKeeper::measure(const State& state, Plane plane, int first_ky, int end_ky) {
  const Stencil stencil(state, plane, LineEnd::zero);
  const Index stored = tube_.stored(plane), modes = tube_.modes();
  const ZDamping& damping = coefficients_.terms(plane).term<ZDamping>();
  for (Index mode = Index{first_ky} * tube_.nkx; mode < Index{end_ky} * tube_.nkx; ++mode) {
    if (share(plane.z, mode) <= 0) continue;
    const auto density = [&](int n) {
      const auto [ky, kx] = std::div(static_cast<int>(mode), tube_.nkx);
      const Row row = stencil.along_z(n, ky, kx);
      ComplexPack total{};
      for (int k = 0; k < tube_.packs(); ++k) total += row.h[k];
      return total;
    };
    const double j0 = tube_.j0[stored * modes + mode];
    const double weight = tube_.species[plane.species].charge * tube_.weight(plane) * j0;
    const auto weights =
        damping.weights(tube_, tube_.k_perp_squared[tube_.stored_z(plane.z) * modes + mode]);
    by_plane_[stored * modes + mode] = {weight * sum(weighted_sum(weights, density)),
                                        weight * j0 * coefficients_.response(stored) * sum_of_f_};
  }
}

void ChargeKeeper::give_back(ComplexPack* h, double time) {
  const Index modes = tube_.modes();
  const auto for_each_row = [&](const auto& body) {
    parallel_for(tube_.z.count, [&](Index level) {
      const int z = static_cast<int>(level);
      for (Index mode = 0; mode < modes; ++mode) {
        const double given = share(z, mode);
        for (int s = 0; s < tube_.species_count() && given > 0; ++s) {
          for (int mu = 0; mu < tube_.mu.count; ++mu) {
            body(totals_[z * modes + mode], tube_.stored({s, z, mu}), mode, given);
          }
        }
      }
    });
  };
  std::ranges::fill(totals_.doubles(), 0.0);
  for_each_row([&](Charges& total, Index plane, Index mode, double /*given*/) {
    total.moved += by_plane_[plane * modes + mode].moved;
    total.of_e_j0 += by_plane_[plane * modes + mode].of_e_j0;
  });
  ranks_.velocities.sum(totals_.doubles(), "charge sum");
  for_each_row([&](const Charges& total, Index plane, Index mode, double given) {
    const Index row = plane * modes + mode;
    const double e_j0 = coefficients_.response(plane) * tube_.j0[row];
    const Complex amount = (-time * given * e_j0 / total.of_e_j0) * total.moved;
    for (int k = 0; k < tube_.packs(); ++k) {
      const Velocities& at = coefficients_.velocities()[k];
      h[row * tube_.packs() + k] += (at.owned * at.f) * amount;
    }
  });
}

}  // namespace alfven::gyrokinetic
