#include "models/gyrokinetic/step/coefficients.hpp"

namespace alfven::gyrokinetic {

Coefficients::Coefficients(const Tube& tube)
    : z_(tube.z.count), mu_(tube.mu.count), velocities_(tube.packs()) {
  const LinearTerms::Tables tables(tube);
  for (int i = 0; i < tube.packs() * lanes; ++i) {
    const auto at = LinearTerms::in_v(tube, tables, tube.v.first + i);
    Velocities& pack = velocities_[i / lanes];
    const int lane = i % lanes;
    pack.v[lane] = at.v;
    pack.v_squared[lane] = at.v_squared;
    pack.f[lane] = at.f;
    pack.v_f[lane] = at.v_f;
    for (std::size_t n = 0; n < at.entries.size(); ++n) pack.entries[n][lane] = at.entries[n];
    pack.owned[lane] = i < tube.v.count ? 1 : 0;
  }

  terms_.reserve(tube.species_count() * z_ * mu_);
  for (int s = 0; s < tube.species_count(); ++s) {
    const double e_over_t = tube.species[s].charge / tube.species[s].temperature;
    for (int z = -tube.z.ghosts; z < tube.z.count + tube.z.ghosts; ++z) {
      for (int mu = -tube.mu.ghosts; mu < tube.mu.count + tube.mu.ghosts; ++mu) {
        response_.push_back(e_over_t * maxwellian_of_mu_b(tube.exponent({s, z, mu})));
      }
    }
    for (int z = 0; z < tube.z.count; ++z) {
      for (int mu = 0; mu < tube.mu.count; ++mu) terms_.emplace_back(tube, Plane{s, z, mu});
    }
  }
}

}  // namespace alfven::gyrokinetic
