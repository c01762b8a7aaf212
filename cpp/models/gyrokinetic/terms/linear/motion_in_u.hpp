// On a grid of fixed perpendicular speed u, a particle crosses the grid as it moves to another B:
//
//   dh/dt += -v_s v u B' / (2 B^2 J) (Du f + E Du psi)
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class MotionInU : public Term {
 public:
  static constexpr const char* name = "motion in u";
  static constexpr Role role = Role::hamiltonian;
  static constexpr double step_times_frequency = largest_first_derivative;
  template <class P>
  static constexpr bool present = P::fixed_u;

  MotionInU(const Tube& tube, Plane plane) {
    const double log_slope = tube.db_dz[plane.z] / tube.b[tube.stored_z(plane.z)];
    per_cell_ = tube.along_line(plane) * (tube.mu.first + plane.mu) * log_slope / 2;
    for (int n = -2; n <= 2 && tube.mu.first + plane.mu + n < tube.mu.total; ++n) {
      slope_(n) = per_cell_ * first_derivative_weights(n);
    }
  }

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    const auto slope_of = [&](auto value) {
      return neighbour_sum<2>([&](int n) { return slope_(n) * value(here.mu(n)); });
    };
    const V of_j0 = slope_of([](const InMu<V>& at) { return at.j0; });
    const V of_e_j0 = slope_of([](const InMu<V>& at) { return at.j0 * at.response; });
    sources.template add<1>((-here.response * of_j0) * here.phi, -of_e_j0 * here.v_a);
    if constexpr (P::compressible) {
      const V of_w = slope_of([](const InMu<V>& at) { return at.w; });
      sources.template add<1>((-here.response * of_w) * here.b);
    }
    return [this]<class T>(const Velocity<T>& at, Rate<P, T>& rate) {
      rate.mu.add([&](int n) { return -(slope_(n) * at.v); });
    };
  }

  double largest_frequency(const Tube& tube, const Extremes& /*k*/) const {
    return largest_first_derivative * std::abs(per_cell_) * tube.v_max;
  }

 private:
  double per_cell_;            // v_s u B' / (2 B^2 J du)
  Around<double, 2> slope_{};  // zero beyond the grid
};

}  // namespace alfven::gyrokinetic
