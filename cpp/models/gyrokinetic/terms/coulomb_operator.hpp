// The Lorentz and the conserving collision operator on the velocities of one species, z and mode.
// With x = g / F, and b = (k_perp rho_s)^2, they are defined by
//
//   -I[y C[F x]] = I[F (grad y . D . grad x + b (D_uu + D_across) y x / 2)]
//                  - sum_m R_m(y) R_m(x) / N_m
//
// which no x can make negative. The R_m give back the momentum along and across the field, and the
// energy, that the first line takes from a species in collisions with itself. They are built from
// the same differences, so the two cancel to rounding. setup/coulomb.py makes the
// tables, and docs/gyrokinetic.md has the formulas.
//
// A "block" is [mu][v] without u = 0, which has no volume.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "models/gyrokinetic/step/coefficients.hpp"
#include "models/gyrokinetic/terms/differences.hpp"

namespace alfven::gyrokinetic {

// Weights of the points -2 to 2; zero beyond the grid. The slope alone would not see a sawtooth, so
// the square of the roughness, a fourth difference, is added to its square.
template <class T>
struct Differences {
  std::array<T, 5> slope, roughness, slope_transposed, roughness_transposed;
};

// The tensor D, times F and the volume. `across` is the part at right angles to the velocity.
struct Diffusion {
  Pack vv, vu, uu, across;
};

// Shared by all solvers of a rank.
struct CoulombTables {
  std::vector<Differences<Pack>> in_v;    // [v]
  std::vector<Differences<double>> in_u;  // [z][mu of a block]
  std::vector<Diffusion> all, like;       // [species][z][block]; `like` is the conserving part
  std::vector<double> inverse_norms;      // [species][z][m]: 1 / N_m
  std::vector<Pack> axis_rate;            // [species][z][v]: see Coulomb::follow_on_axis

  ALFVEN_FIELDS(in_v, in_u, all, like, inverse_norms, axis_rate)
};

class CoulombOperator {
 public:
  // The work space is the calling thread's, so a thread may have one operator at a time.
  CoulombOperator(const Tube& tube, const Coefficients& coefficients, const CoulombTables& tables,
                  int species, int z, Index mode);

  // Calls take(row, k, loss) at each vector of the block; `loss` is -C[F x] times the volume.
  template <class Take>
  ALFVEN_INLINE void apply(const ComplexPack* x, const Take& take) {
    std::array<Complex, 3> restored{};
    if (restoring_ != nullptr) restored = moments(x);
    for_each_point([&](int row, int k, Index i) {
      const auto in_v = along_v(i, [&](Index at) { return x[at]; });
      const auto in_u = along_u(row, k, [&](Index at) { return x[at]; });
      const ComplexPack x_v = sum_of(in_v_[k].slope, in_v), x_u = sum_of(in_u_[row].slope, in_u);
      const Diffusion& d = all_[i];
      store(fluxes_[i].v, d.vv * x_v + d.vu * x_u);
      store(fluxes_[i].u, d.vu * x_v + d.uu * x_u);
      store(fluxes_[i].rough_v, d.vv * sum_of(in_v_[k].roughness, in_v));
      store(fluxes_[i].rough_u, d.uu * sum_of(in_u_[row].roughness, in_u));
    });
    for_each_point([&](int row, int k, Index i) {
      const auto rough_v = along_v(i, [&](Index at) { return fluxes_[at].rough_v; });
      const auto rough_u = along_u(row, k, [&](Index at) { return fluxes_[at].rough_u; });
      ComplexPack loss = (0.5 * b_ * (all_[i].uu + all_[i].across)) * x[i];
      loss += convergence(row, k, &Fluxes::v, &Fluxes::u);
      loss += sum_of(in_v_[k].roughness_transposed, rough_v) +
              sum_of(in_u_[row].roughness_transposed, rough_u);
      if (restoring_ != nullptr) {
        unrolled<3>([&](int m) { loss -= restoring_[i][m] * restored[m]; });
      }
      take(row, k, loss);
    });
  }

  template <class Body>
  ALFVEN_INLINE void for_each_point(const Body& body) const {
    for (int row = 0; row < rows_; ++row) {
      for (int k = 0; k < packs_; ++k) body(row, k, Index{row} * packs_ + k);
    }
  }

 private:
  struct Fluxes {
    ComplexPack v, u, rough_v, rough_u;
  };
  using Flux = ComplexPack Fluxes::*;
  using Five = std::array<ComplexPack, 5>;

  template <class T>
  ALFVEN_INLINE static ComplexPack sum_of(const std::array<T, 5>& weights, const Five& values) {
    ComplexPack total = weights[0] * values[0];
    unrolled<4>([&](int n) { total += weights[n + 1] * values[n + 1]; });
    return total;
  }

  // Beyond the grid the weights are zero, so any value will do.
  template <class At>
  ALFVEN_INLINE Five along_v(Index i, const At& at) const {
    const ComplexPack below = at(std::max<Index>(i - 1, 0)), centre = at(i);
    const ComplexPack above = at(std::min(i + 1, Index{rows_} * packs_ - 1));
    return {window<lanes - 2>(below, centre), window<lanes - 1>(below, centre), centre,
            window<1>(centre, above), window<2>(centre, above)};
  }

  template <class At>
  ALFVEN_INLINE Five along_u(int row, int k, const At& at) const {
    const auto in = [&](int n) {
      return at(Index{std::clamp(row + n, 0, rows_ - 1)} * packs_ + k);
    };
    return {in(-2), in(-1), in(0), in(1), in(2)};
  }

  // The transpose of the gradient, applied to a pair of fluxes.
  ALFVEN_INLINE ComplexPack convergence(int row, int k, Flux v, Flux u) const {
    const Index i = Index{row} * packs_ + k;
    return sum_of(in_v_[k].slope_transposed, along_v(i, [&](Index at) { return fluxes_[at].*v; })) +
           sum_of(in_u_[row].slope_transposed,
                  along_u(row, k, [&](Index at) { return fluxes_[at].*u; }));
  }

  std::array<Complex, 3> moments(const ComplexPack* x) const;
  void set_restoring_terms(const Tube& tube, const Velocities* velocities, const Diffusion* like,
                           Plane first, Index mode);

  int rows_, packs_;
  double b_;
  const Differences<Pack>* in_v_;
  const Differences<double>* in_u_;
  const Diffusion* all_;
  const double* inverse_norms_;
  Fluxes* fluxes_;
  std::array<Pack, 3>* restoring_ = nullptr;  // R_m(x) is the sum of these times x
};

}  // namespace alfven::gyrokinetic
