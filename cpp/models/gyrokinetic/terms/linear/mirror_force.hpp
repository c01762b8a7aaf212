// The mirror force:
//
//   dh/dt += v_s mu B' / (B J) Dv f          GKV's schemes
//   dh/dt += v_s M / (B J) S Dv (g / S)      the conservative scheme
//
// S is the root of the Maxwellian, and M = -2 (Dz S) / S tends to mu B'. Dz and Dv are
// antisymmetric, v does not depend on z, and M not on v. So streaming and the mirror force together
// keep the free energy to rounding, on any grid. Dv is fitted to give Dv S = -v S / 2 exactly, so
// that they also keep the particles, and leave a Maxwellian alone.
//
// In a rotating plasma S also holds the potential energy U, so M tends to mu B' + U'. That is the
// trapping by the centrifugal force and by the equilibrium's potential.
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class MirrorForce : public Term {
 public:
  static constexpr const char* name = "mirror force";
  static constexpr Role role = Role::hamiltonian;
  static constexpr double step_times_frequency = largest_first_derivative;

  // The derivative along v.
  class InV {
   public:
    explicit InV(const Tube& tube) : tube_(tube) {
      if (tube.scheme == Scheme::conservative) fit_to_maxwellian();
    }

    // The weights of the points -2 to 2. In place of the middle one, which is 0, stands Dv (v F).
    std::array<double, 5> operator()(int v) const {
      std::array<double, 5> entries{};
      for (const int n : {-2, -1, 1, 2}) {
        entries[n + 2] = weight(v, n);
        entries[2] += weight(v, n) * tube_.speed(v + n) * tube_.maxwellian(v + n);
      }
      return entries;
    }

    double largest_eigenvalue() const { return largest_eigenvalue_; }

   private:
    double weight(int v, int n) const {
      if (v + n < 0 || std::max(v, v + n) >= tube_.v.total) return 0;
      if (near_.empty()) return first_derivative_weights(n) / tube_.dv;
      const double coupling = (std::abs(n) == 1 ? near_ : far_)[std::min(v, v + n)];
      return (n > 0 ? coupling : -coupling) / tube_.maxwellian(v + n);
    }

    void fit_to_maxwellian() {
      // Where S falls by more than this from one v to the next, Dv goes over to second order.
      constexpr double steepest_tail = 8;
      const int count = tube_.v.total;
      const auto roots = [&](int v, int n) {
        return std::exp(-(std::pow(tube_.speed(v), 2) + std::pow(tube_.speed(v + n), 2)) / 4);
      };
      double crossing = 0, most_near = 0, most_far = 0;
      near_.resize(count - 1);
      // All that crosses between two points. Summed from the nearer end, it keeps its digits.
      for (int v = 0; v < count / 2; ++v) {
        near_[v] = near_[count - 2 - v] = crossing -= tube_.speed(v) * tube_.maxwellian(v) / 2;
      }
      for (int v = 0; v + 2 < count; ++v) {
        const double limit = steepest_tail * std::min(roots(v, 1), roots(v + 1, 1));
        far_.push_back(std::min(roots(v, 2), limit) * first_derivative_weights(2) / tube_.dv);
        near_[v] -= far_[v];
        near_[v + 1] -= far_[v];
        most_far = std::max(most_far, std::abs(far_[v]) / roots(v, 2));
      }
      for (int v = 0; v + 1 < count; ++v) {
        most_near = std::max(most_near, std::abs(near_[v]) / roots(v, 1));
      }
      // The strongest pair of couplings stands for all.
      largest_eigenvalue_ = 0;
      for (int i = 0; i <= 32; ++i) {
        const double angle = i * std::numbers::pi / 64;
        const double wave = 2 * (most_near * std::sin(angle) + most_far * std::sin(2 * angle));
        largest_eigenvalue_ = std::max(largest_eigenvalue_, wave);
      }
    }

    const Tube& tube_;
    std::vector<double> near_, far_;  // S Dv S from each point to the next, and the next but one
    double largest_eigenvalue_ = largest_first_derivative / tube_.dv;
  };

  MirrorForce(const Tube& tube, Plane plane) {
    double mu_b_slope = tube.mu_b(plane) * tube.db_dz[plane.z] / tube.b[tube.stored_z(plane.z)];
    if (tube.scheme == Scheme::conservative) {
      const auto root = [&](int n) {
        return std::exp((tube.exponent(plane) - tube.exponent(plane, n)) / 2);
      };
      mu_b_slope = -2 * weighted_sum(first_derivative_weights, root) / tube.dz;
    }
    force_ = tube.along_line(plane) * mu_b_slope;
  }

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    if constexpr (P::conservative) sources.template add<1>((-force_ / 2) * here.p);
    const ComplexOf<V> of_a = force_ * here.a();
    return [=, force = force_]<class T>(const Velocity<T>& /*at*/, Rate<P, T>& rate, const T* dv) {
      rate.v.add([&](int n) { return force * dv[n + 2]; });
      if constexpr (P::electromagnetic) rate.source -= dv[2] * rate.own(of_a);
    };
  }

  double largest_frequency(const Tube& /*tube*/, const Extremes& /*k*/, const InV& dv) const {
    return std::abs(force_) * dv.largest_eigenvalue();
  }

 private:
  double force_;  // v_s mu B' / (B J)
};

}  // namespace alfven::gyrokinetic
