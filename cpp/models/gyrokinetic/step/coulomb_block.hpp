// The velocities of one species at one z and mode, as the collisions read and change them: over the
// Maxwellian, and with the fields that follow.
#pragma once

#include "core/array.hpp"
#include "models/gyrokinetic/step/fields.hpp"
#include "models/gyrokinetic/terms/coulomb_operator.hpp"

namespace alfven::gyrokinetic {

// The fields at one z and mode.
struct LocalFields {
  Complex phi, a, b;

  void add(double factor, const LocalFields& other) {
    phi += factor * other.phi, a += factor * other.a, b += factor * other.b;
  }
};

// The right-hand sides of their equations.
struct LocalSources {
  Complex charge, current, pressure;

  LocalFields solved(const Tube& tube, Index point) const {
    LocalFields fields{tube.phi_response[point] * charge, tube.a_response[point] * current, {}};
    if (tube.compressible)
      std::tie(fields.phi, fields.b) = phi_and_b(tube, point, charge, pressure);
    return fields;
  }
};

class CoulombBlock {
 public:
  // `f` is the Maxwellian's factor of u, and `mass` that times the volume.
  struct Row {
    Index first;  // in h
    double f, inverse_f, mass, inverse_mass, j0, w;
  };

  // `rows` is room for one Row for each mu.
  CoulombBlock(const Tube& tube, const CoulombTables& tables, const Speeds* speeds, int species,
               int z, Index mode, Row* rows)
      : collisions(tube, tables, speeds, species, z, mode),
        species(tube.species[species]),
        speeds_(speeds),
        axis_rate_(&tables.axis_rate[(Index{tables.level[z]} * tube.species_count() + species) *
                                     tube.packs()]),
        rows_(rows + 1),
        packs_(tube.packs()),
        on_g_(tube.gyro_collisions) {
    for (int mu = 0; mu < tube.mu.count; ++mu) {
      const Plane plane{species, z, mu};
      const Index at = tube.stored(plane) * tube.modes() + mode;
      const double f = maxwellian_of_mu_b(tube.exponent(plane));
      const double mass = f * tube.volume[Index{z} * tube.mu.count + mu];
      rows[mu] = {at * packs_,
                  f,
                  1 / f,
                  mass,
                  mu > 0 ? 1 / mass : 0,
                  tube.j0[at],
                  tube.compressible ? tube.w[at] : 0};
    }
  }

  // Row -1 is u = 0.
  ALFVEN_INLINE const Row& row(int row) const { return rows_[row]; }
  ALFVEN_INLINE const Speeds& speeds(int k) const { return speeds_[k]; }
  ALFVEN_INLINE Pack inverse_mass(int row, int k) const {
    return rows_[row].inverse_mass * speeds_[k].inverse_f;
  }

  // The factors of J0, W and v J0 in (g - h) / F.
  ALFVEN_INLINE LocalFields felt(const LocalFields& fields) const {
    const double e_over_t = species.charge / species.temperature;
    return {e_over_t * fields.phi, (-e_over_t * species.thermal_speed) * fields.a,
            e_over_t * fields.b};
  }

  // The same in (x - h / F). Without the finite Larmor radius x is f / F.
  ALFVEN_INLINE LocalFields in_x(const LocalFields& fields) const {
    const LocalFields all = felt(fields);
    return on_g_ ? all : LocalFields{{}, all.a, {}};
  }

  ALFVEN_INLINE ComplexPack shape(int row, int k, const LocalFields& factors) const {
    const Row& at = rows_[row];
    return (at.j0 * factors.phi + at.w * factors.b) + speeds_[k].v * (at.j0 * factors.a);
  }

  // `factors` are those of `in_x`.
  ALFVEN_INLINE ComplexPack x_of(const ComplexPack* h, int row, int k,
                                 const LocalFields& factors) const {
    prefetch(h[rows_[row].first + k], packs_);  // the next mode
    return (rows_[row].inverse_f * speeds_[k].inverse_f) * h[rows_[row].first + k] +
           shape(row, k, factors);
  }

  // From I[J0 h], I[v J0 h] and I[W h].
  ALFVEN_INLINE void add_sources(LocalSources& total, Complex of_j0, Complex of_v_j0,
                                 Complex of_w) const {
    const double n_e = species.density * species.charge;
    total.charge += n_e * of_j0;
    total.current += (n_e * species.thermal_speed) * of_v_j0;
    total.pressure += n_e * of_w;
  }

  // h += F change. The row u = 0 changes as the even polynomial through the next three does.
  ALFVEN_INLINE void add(ComplexPack* h, const ComplexPack* change) const {
    for (int k = 0; k < packs_; ++k) add(h, -1, k, on_axis(change, k));
    collisions.for_each_point([&](int row, int k, Index i) { add(h, row, k, change[i]); });
  }

  // That row also relaxes to the polynomial through x, at the rate of diffusion over one cell.
  ALFVEN_INLINE void relax_axis(ComplexPack* h, const ComplexPack* x, const LocalFields& factors,
                                double time) const {
    for (int k = 0; k < packs_; ++k) {
      const Pack relaxed = time * axis_rate_[k];
      add(h, -1, k, (relaxed / (1 + relaxed)) * (on_axis(x, k) - x_of(h, -1, k, factors)));
    }
  }

  CoulombOperator collisions;
  const Species& species;

 private:
  ALFVEN_INLINE ComplexPack on_axis(const ComplexPack* x, int k) const {
    return 1.5 * x[k] - 0.6 * x[packs_ + k] + 0.1 * x[2 * packs_ + k];
  }

  ALFVEN_INLINE void add(ComplexPack* h, int row, int k, const ComplexPack& change) const {
    h[rows_[row].first + k] += (rows_[row].f * speeds_[k].f) * change;
  }

  const Speeds* speeds_;
  const Pack* axis_rate_;
  const Row* rows_;
  int packs_;
  bool on_g_;
};

}  // namespace alfven::gyrokinetic
