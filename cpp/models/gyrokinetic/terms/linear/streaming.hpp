// Streaming along the field line, with the acceleration by the parallel electric field:
//
//   dh/dt += -v_s v / (B J) (Dz f + E Dz psi)        GKV's schemes
//   dh/dt += -v_s v / (B J) S Dz (g / S)             the conservative scheme
//
// S is the root of the Maxwellian; mirror_force.hpp says why that form keeps the free energy. Dz is
// of fourth order, but of sixth on f in the upwind scheme, which upwind_damping.hpp completes.
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class Streaming : public Term {
 public:
  static constexpr const char* name = "streaming";
  static constexpr Role role = Role::hamiltonian;
  static constexpr double step_times_frequency = largest_first_derivative;

  Streaming(const Tube& tube, Plane plane) : per_cell_(tube.along_line(plane) / tube.dz) {
    const bool conservative = tube.scheme == Scheme::conservative;
    for (int n = -2; n <= 2; ++n) {
      const double exponent = tube.exponent(plane, conservative ? n : 0);
      // S here over S there.
      const double root_ratio = std::exp((exponent - tube.exponent(plane)) / 2);
      slope_(n) = per_cell_ * first_derivative_weights(n) * root_ratio;
      slope_of_psi_(n) = slope_(n) * maxwellian_of_mu_b(exponent) / tube.t_over_e(plane);
    }
    for (int n = -3; n <= 3 && tube.scheme == Scheme::upwind; ++n) {
      slope_(n) = per_cell_ * sixth_order_derivative_weights(n);
    }
  }

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    sources.template add<1>(
        neighbour_sum<2>([&](int n) { return -slope_of_psi_(n) * here.z(n).psi; }),
        neighbour_sum<P::z_reach>([&](int n) { return -slope_(n) * here.a(n); }));
    return [slope = slope_]<class T>(const Velocity<T>& at, Rate<P, T>& rate) {
      rate.z.add([&](int n) { return -(slope(n) * at.v); });
    };
  }

  // v_s times the largest parallel wavenumber that the differences see.
  double thermal_frequency(const Tube& tube) const {
    // For the upwind scheme, the eigenvalue of a centred difference that would allow the same step.
    const double eigenvalue = tube.scheme == Scheme::upwind ? 1.635 : largest_first_derivative;
    return eigenvalue * (tube.z_filter ? 0.8 : 1) * per_cell_;
  }

  double largest_frequency(const Tube& tube, const Extremes& /*k*/) const {
    return thermal_frequency(tube) * tube.v_max;
  }

 private:
  double per_cell_;  // v_s / (B J dz)
  Around<double, 3> slope_{};
  Around<double, 2> slope_of_psi_{};
};

}  // namespace alfven::gyrokinetic
