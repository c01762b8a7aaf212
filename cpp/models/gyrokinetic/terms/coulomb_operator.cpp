#include "models/gyrokinetic/terms/coulomb_operator.hpp"

#include <cmath>

#include "core/array.hpp"

namespace alfven::gyrokinetic {

CoulombOperator::CoulombOperator(const Tube& tube, const CoulombTables& tables,
                                 const Speeds* speeds, int species, int z, Index mode)
    : tube_(tube),
      tables_(tables),
      speeds_(speeds),
      species_(species),
      z_(z),
      mode_(mode),
      level_(tables.level[z]),
      rows_(tube.mu.count - 1),
      packs_(tube.packs()),
      b_(tube.gyro_diffusion(species, z) *
         tube.k_perp_squared[tube.stored_z(z) * tube.modes() + mode]),
      in_v_(tables.in_v.data()),
      in_u_(&tables.in_u[level_ * rows_]),
      all_(&tables.all[(level_ * tube.species_count() + species) * size()]),
      fluxes_(thread_scratch<Fluxes, CoulombOperator>(size())) {}

CoulombOperator::Ring CoulombOperator::ring(int row) const {
  const Plane plane{species_, z_, row + 1};
  const Index at = tube_.stored(plane) * tube_.modes() + mode_;
  return {tube_.u[tube_.stored_z_mu(plane)], b_ > 0 ? tube_.j0[at] : 1, b_ > 0 ? tube_.j1[at] : 0};
}

// R(x) is the gyro-average of I[F grad(x exp(i k.rho)) . D . grad psi], where psi is the velocity
// along the field, the energy, and the velocity along k x B. All are real, so the first two go
// through `convergence` as one complex number.
void CoulombOperator::weigh_losses(int pair, MomentWeights* weights) const {
  const PairDiffusion* tensor =
      &tables_.of_pair[(level_ * std::ssize(tables_.partner) + pair) * size()];
  const double k_rho = std::sqrt(b_);
  for (int row = 0; row < rows_; ++row) {
    const auto [u, j0, j1] = ring(row);
    for (int k = 0; k < packs_; ++k) {
      const Index i = Index{row} * packs_ + k;
      const auto [across, excess] = tensor[i];
      const Pack v = speeds_[k].v;
      const Pack vv = across + excess * v * v, vu = excess * v * u, uu = across + excess * (u * u);
      const ComplexPack flux_v{vv, vv * v + vu * u}, flux_u{vu, vu * v + uu * u};
      store(fluxes_[i].v, j0 * flux_v);
      store(fluxes_[i].u, j0 * flux_u);
      fluxes_[i].rough_v.re = j1 * vu;
      fluxes_[i].rough_u.re = j1 * uu;
      weights[i] = {(-k_rho * j1) * flux_u.re, (-k_rho * j1) * flux_u.im,
                    (k_rho * j0) * uu - (j1 * u) * excess};
    }
  }
  for_each_point([&](int row, int k, Index i) {
    const ComplexPack first_two = convergence(row, k, &Fluxes::v, &Fluxes::u);
    weights[i][0] += first_two.re;
    weights[i][1] += first_two.im;
    weights[i][2] += convergence(row, k, &Fluxes::rough_v, &Fluxes::rough_u).re;
  });
}

void CoulombOperator::weigh_moments(MomentWeights* weights) const {
  const auto& [inverse_norm, mean_energy] =
      tables_.maxwellians[level_ * tube_.species_count() + species_];
  for (int row = 0; row < rows_; ++row) {
    const auto [u, j0, j1] = ring(row);
    const double mass =
        maxwellian_of_mu_b(u * u / 2) * tube_.volume[Index{z_} * tube_.mu.count + row + 1];
    for (int k = 0; k < packs_; ++k) {
      const Speeds& at = speeds_[k];
      const Pack heat = 0.5 * at.v * at.v_f + (u * u / 2 - mean_energy) * at.f;
      weights[Index{row} * packs_ + k] = {(inverse_norm[0] * mass * j0) * at.v_f,
                                          (inverse_norm[1] * mass * j0) * heat,
                                          (inverse_norm[2] * mass * j1 * u) * at.f};
    }
  }
}

}  // namespace alfven::gyrokinetic
