// The slower species of a pair, while the faster one passes momentum and energy to it. It changes
// only along the weights Q of its three moments q, so three amplitudes stand for all its
// velocities: the change of h is sum_m amplitude_m Q_m, over the volume.
#pragma once

#include "models/gyrokinetic/step/coulomb_block.hpp"

namespace alfven::gyrokinetic {

class Recoil {
 public:
  // `losses` and `moments` are the weights of the slower species' R and p. `room` is for a block.
  Recoil(const CoulombBlock& block, const PairFactors& factors, const MomentWeights* losses,
         const MomentWeights* moments, const ComplexPack* h, const LocalFields& fields,
         MomentWeights* room)
      : block_(block), factors_(factors), weights_(room) {
    const LocalFields in_x = block.in_x(fields);
    Three<ComplexPack> start{};
    Three<Pack> squares{}, of_j0{}, of_w{};
    Pack mixed{};
    block.collisions.for_each_point([&](int row, int k, Index i) {
      const ComplexPack x = block.x_of(h, row, k, in_x);
      const Pack inverse_mass = block.inverse_mass(row, k);
      MomentWeights& q = room[i];
      unrolled<3>([&](int m) {
        q[m] = factors.inverse_norm[m] * losses[i][m] + factors.theta_excess[m] * moments[i][m];
        start[m] += q[m] * x;
        squares[m] += inverse_mass * q[m] * q[m];
        of_j0[m] += block.row(row).j0 * (m == 0 ? block.speeds(k).v * q[m] : q[m]);
        if (m > 0) of_w[m] += block.row(row).w * q[m];
      });
      mixed += inverse_mass * q[1] * q[2];
    });
    mixed_ = sum(mixed);
    for (int m = 0; m < 3; ++m) {
      start_[m] = sum(start[m]);
      squares_[m] = sum(squares[m]), of_j0_[m] = sum(of_j0[m]), of_w_[m] = sum(of_w[m]);
    }
  }

  // q, once the species has changed by these amplitudes, and x by these factors of the fields.
  Three<Complex> moments(const Three<Complex>& amplitude, const LocalFields& factors) const {
    Three<Complex> q = start_;
    q[0] += squares_[0] * amplitude[0] + of_j0_[0] * factors.a;
    for (const int m : {1, 2}) {
      q[m] += squares_[m] * amplitude[m] + mixed_ * amplitude[3 - m] + of_j0_[m] * factors.phi +
              of_w_[m] * factors.b;
    }
    return q;
  }

  void add_sources(LocalSources& total, const Three<Complex>& amplitude) const {
    block_.add_sources(total, of_j0_[1] * amplitude[1] + of_j0_[2] * amplitude[2],
                       of_j0_[0] * amplitude[0], of_w_[1] * amplitude[1] + of_w_[2] * amplitude[2]);
  }

  // `room` is for a block.
  void add(ComplexPack* h, const Three<Complex>& amplitude, ComplexPack* room) const {
    block_.collisions.for_each_point([&](int row, int k, Index i) {
      const MomentWeights& q = weights_[i];
      store(room[i], block_.inverse_mass(row, k) *
                         (q[0] * amplitude[0] + q[1] * amplitude[1] + q[2] * amplitude[2]));
    });
    block_.add(h, room);
  }

  const CoulombBlock& block() const { return block_; }
  const PairFactors& factors() const { return factors_; }

 private:
  const CoulombBlock& block_;
  const PairFactors& factors_;
  const MomentWeights* weights_;
  // The first moment is odd in v, and the others are even. So it alone carries a current, and has
  // no product with them.
  Three<Complex> start_{};
  Three<double> squares_{}, of_j0_{}, of_w_{};
  double mixed_ = 0;
};

}  // namespace alfven::gyrokinetic
