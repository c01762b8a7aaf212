#include "models/gyrokinetic/terms/coulomb_operator.hpp"

#include <cmath>

#include "core/array.hpp"

namespace alfven::gyrokinetic {

CoulombOperator::CoulombOperator(const Tube& tube, const Coefficients& coefficients,
                                 const CoulombTables& tables, int species, int z, Index mode)
    : rows_(tube.mu.count - 1),
      packs_(tube.packs()),
      b_(tube.gyro_diffusion(species, z) *
         tube.k_perp_squared[tube.stored_z(z) * tube.modes() + mode]),
      in_v_(tables.in_v.data()),
      in_u_(&tables.in_u[Index{z} * rows_]),
      fluxes_(thread_scratch<Fluxes, CoulombOperator>(Index{rows_} * packs_)) {
  const Index level = Index{species} * tube.z.count + z, size = Index{rows_} * packs_;
  all_ = &tables.all[level * size];
  inverse_norms_ = &tables.inverse_norms[3 * level];
  if (inverse_norms_[0] == 0) return;
  restoring_ = thread_scratch<std::array<Pack, 3>, CoulombOperator>(size);
  set_restoring_terms(tube, coefficients.velocities(), &tables.like[level * size], {species, z, 1},
                      mode);
}

// R_m(x) is the gyro-average of I[F grad(x exp(i k.rho)) . D . grad psi_m], where psi_m is the
// velocity along the field, the energy, and the velocity along k x B. All are real, so the first
// two go through `convergence` as one complex number.
void CoulombOperator::set_restoring_terms(const Tube& tube, const Velocities* velocities,
                                          const Diffusion* like, Plane first, Index mode) {
  const double k_rho = std::sqrt(b_);
  for (int row = 0; row < rows_; ++row) {
    const Plane plane{first.species, first.z, first.mu + row};
    const Index at = tube.stored(plane) * tube.modes() + mode;
    const double u = tube.u[tube.stored_z_mu(plane)];
    const double j0 = b_ > 0 ? tube.j0[at] : 1, j1 = b_ > 0 ? tube.j1[at] : 0;
    for (int k = 0; k < packs_; ++k) {
      const Index i = Index{row} * packs_ + k;
      const Diffusion& d = like[i];
      const Pack v = velocities[k].v;
      const ComplexPack flux_v{d.vv, d.vv * v + d.vu * u}, flux_u{d.vu, d.vu * v + d.uu * u};
      fluxes_[i] = {j0 * flux_v, j0 * flux_u, {j1 * d.vu, Pack{}}, {j1 * d.uu, Pack{}}};
      restoring_[i] = {-k_rho * j1 * flux_u.re, -k_rho * j1 * flux_u.im,
                       k_rho * j0 * d.uu + j1 / u * (d.across - d.uu)};
    }
  }
  for_each_point([&](int row, int k, Index i) {
    const ComplexPack first_two = convergence(row, k, &Fluxes::v, &Fluxes::u);
    restoring_[i][0] += first_two.re;
    restoring_[i][1] += first_two.im;
    restoring_[i][2] += convergence(row, k, &Fluxes::rough_v, &Fluxes::rough_u).re;
  });
}

// R_m(x) / N_m.
std::array<Complex, 3> CoulombOperator::moments(const ComplexPack* x) const {
  std::array<ComplexPack, 3> sums{};
  for (Index i = 0; i < Index{rows_} * packs_; ++i) {
    unrolled<3>([&](int m) { sums[m] += restoring_[i][m] * x[i]; });
  }
  return {inverse_norms_[0] * sum(sums[0]), inverse_norms_[1] * sum(sums[1]),
          inverse_norms_[2] * sum(sums[2])};
}

}  // namespace alfven::gyrokinetic
