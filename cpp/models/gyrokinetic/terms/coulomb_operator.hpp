// The Coulomb collision operators on the velocities of one species a, at one z and mode. With
// x = g / F, and b = (k_perp rho_a)^2, they are defined by
//
//   -I[y C[F x]] = I[F (grad y . D . grad x + b (D_uu + D_across) y x / 2)]
//                  + sum over pairs and moments of N (q(y) (q(x) - c q'(x')) - r(y) r(x))
//
//   r(x) = R(x) / N        q(x) = r(x) + (theta - 1) p(x)
//
// R is what the first line takes from a moment, and p the moment itself; primes mark the partner.
// The terms in r give that loss back. They are built from the same differences, so the two cancel
// to rounding, and what remains cannot be negative. The terms in q pass the moment between the two
// species, and together they are a square. For like particles they vanish.
#pragma once

#include <algorithm>
#include <span>

#include "models/gyrokinetic/setup.hpp"
#include "models/gyrokinetic/terms/coulomb_tables.hpp"

namespace alfven::gyrokinetic {

// The grid in v, by vectors. All but `v` are 0 beyond v_max.
struct Speeds {
  Pack v, f, v_f, inverse_f;
};

// A gyro-averaged moment of x is the sum over the block of these weights times x.
using MomentWeights = Three<Pack>;

// So much of some moments' weights, as a part of the loss.
struct MomentTerm {
  const MomentWeights* weights;
  Three<Complex> amount;
};

class CoulombOperator {
 public:
  // The work space is the calling thread's, and holds nothing between calls.
  CoulombOperator(const Tube& tube, const CoulombTables& tables, const Speeds* speeds, int species,
                  int z, Index mode);

  // The weights of R for one of the species' pairs, at unit frequency; and those of p.
  void weigh_losses(int pair, MomentWeights* weights) const;
  void weigh_moments(MomentWeights* weights) const;

  ALFVEN_INLINE Three<Complex> moments(const MomentWeights* weights, const ComplexPack* x) const {
    Three<ComplexPack> sums{};
    for (Index i = 0; i < size(); ++i) {
      unrolled<3>([&](int m) { sums[m] += weights[i][m] * x[i]; });
    }
    return {sum(sums[0]), sum(sums[1]), sum(sums[2])};
  }

  // Calls take(row, k, loss) at each vector of the block; `loss` is -C[F x] times the volume.
  template <class Take>
  ALFVEN_INLINE void apply(const ComplexPack* x, std::span<const MomentTerm> terms,
                           const Take& take) const {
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
      for (const MomentTerm& term : terms) {
        const MomentWeights& w = term.weights[i];
        loss += w[0] * term.amount[0] + w[1] * term.amount[1] + w[2] * term.amount[2];
      }
      take(row, k, loss);
    });
  }

  Index size() const { return Index{rows_} * packs_; }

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
    const ComplexPack above = at(std::min(i + 1, size() - 1));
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

  // Of one row: u, and the Bessel functions of k_perp rho u that the collisions see.
  struct Ring {
    double u, j0, j1;
  };
  Ring ring(int row) const;

  const Tube& tube_;
  const CoulombTables& tables_;
  const Speeds* speeds_;
  int species_, z_;
  Index mode_, level_;
  int rows_, packs_;
  double b_;
  const Differences<Pack>* in_v_;
  const Differences<double>* in_u_;
  const Diffusion* all_;
  Fluxes* fluxes_;
};

}  // namespace alfven::gyrokinetic
