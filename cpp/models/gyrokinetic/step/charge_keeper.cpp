#include "models/gyrokinetic/step/charge_keeper.hpp"

namespace alfven::gyrokinetic {

template <class V>
ChargeKeeper<V>::ChargeKeeper(const Tube& tube, const Coefficients& coefficients,
                              const Ranks& ranks)
    : tube_(tube),
      coefficients_(coefficients),
      ranks_(ranks),
      by_plane_(tube.stored_planes() * tube.modes()),
      totals_(tube.z.count * tube.modes()),
      kept_(tube.z.count) {
  for (int i = 0; i < tube.v.count; ++i) sum_of_f_ += tube.maxwellian(tube.v.first + i);
}

template <class V>
void ChargeKeeper<V>::measure(const State<V>& state, Plane plane, int first_ky, int end_ky) {
  const Stencil<V> stencil(state, plane, LineEnd::zero);
  const Index stored = tube_.stored(plane), modes = tube_.modes(), packs = tube_.packs<V>();
  const ZDamping& damping = coefficients_.terms(plane).template term<ZDamping>();
  for (const Index mode : kept_[plane.z]) {
    const auto [ky, kx] = std::div(static_cast<int>(mode), tube_.nkx);
    if (ky < first_ky || ky >= end_ky) continue;
    const auto density = [&, span = Span{ky, kx, 1}](int n) {
      const ComplexOf<V>* row = stencil.rows_along_z(n, span);
      ComplexOf<V> total{};
      for (int k = 0; k < packs; ++k) total += row[k];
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

template <class V>
void ChargeKeeper<V>::find_modes() {
  for (int z = 0; z < tube_.z.count; ++z) {
    kept_[z].clear();
    kept_[z].reserve(tube_.modes());
    for (Index mode = 0; mode < tube_.modes(); ++mode) {
      if (share(z, mode) > 0) kept_[z].push_back(mode);
    }
  }
}

template <class V>
void ChargeKeeper<V>::give_back(ComplexOf<V>* h, double time) {
  const Index modes = tube_.modes();
  const auto for_each_row = [&](const auto& body) {
    parallel_for(tube_.z.count, [&](Index level) {
      const int z = static_cast<int>(level);
      for (const Index mode : kept_[z]) {
        const double given = share(z, mode);
        for (int s = 0; s < tube_.species_count(); ++s) {
          for (int mu = tube_.first_advanced_mu(); mu < tube_.mu.count; ++mu) {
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
    for (int k = 0; k < tube_.packs<V>(); ++k) {
      const Velocities<V>& at = coefficients_.velocities<V>()[k];
      h[row * tube_.packs<V>() + k] += (at.owned * at.f) * amount;
    }
  });
}

template class ChargeKeeper<Pack>;
template class ChargeKeeper<FloatPack>;

}  // namespace alfven::gyrokinetic
