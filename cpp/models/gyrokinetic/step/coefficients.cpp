#include "models/gyrokinetic/step/coefficients.hpp"

namespace alfven::gyrokinetic {

namespace {

template <class V>
std::vector<Velocities<V>> tabulate_in_v(const Tube& tube) {
  const LinearTerms::Tables tables(tube);
  std::vector<Velocities<V>> row(tube.packs<V>());
  for (int i = 0; i < tube.packs<V>() * lanes_of<V>; ++i) {
    const auto at = LinearTerms::in_v(tube, tables, tube.v.first + i);
    Velocities<V>& pack = row[i / lanes_of<V>];
    const int lane = i % lanes_of<V>;
    set_lane(pack.v, lane, at.v);
    set_lane(pack.v_squared, lane, at.v_squared);
    set_lane(pack.f, lane, at.f);
    set_lane(pack.v_f, lane, at.v_f);
    for (std::size_t n = 0; n < at.entries.size(); ++n)
      set_lane(pack.entries[n], lane, at.entries[n]);
    set_lane(pack.owned, lane, i < tube.v.count ? 1 : 0);
  }
  return row;
}

}  // namespace

Coefficients::Coefficients(const Tube& tube)
    : z_(tube.z.count),
      mu_(tube.mu.count),
      velocities_(tabulate_in_v<Pack>(tube), tabulate_in_v<FloatPack>(tube)) {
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
