// The grad-B and curvature drifts:
//
//   dh/dt += -i omega_d g        omega_d = (T / e) (mu B k . K_grad_B + v^2 k . K_curvature)
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class MagneticDrift : public Term {
 public:
  static constexpr const char* name = "magnetic drift";
  static constexpr Role role = Role::hamiltonian;
  static constexpr double step_times_frequency = std::numbers::pi;

  MagneticDrift(const Tube& tube, Plane plane)
      : mu_b_(tube.mu_b(plane)),
        drift_x_(tube.t_over_e(plane) * tube.drift_x[plane.z]),
        drift_y_(tube.t_over_e(plane) * tube.drift_y[plane.z]),
        curvature_y_(tube.t_over_e(plane) * tube.curvature_y[plane.z]) {}

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    const V grad_b = mu_b_ * (here.kx * drift_x_ + here.ky * drift_y_);
    const V curvature = here.kx * drift_x_ + here.ky * curvature_y_;
    sources.template add<0>(-grad_b * times_i(here.p), -grad_b * times_i(here.a()));
    sources.template add<2>(-curvature * times_i(here.p), -curvature * times_i(here.a()));
    return [=]<class T>(const Velocity<T>& at, Rate<P, T>& rate) {
      rate.frequency += rate.own(grad_b) + rate.own(curvature) * at.v_squared;
    };
  }

  double largest_frequency(const Tube& tube, const Extremes& k) const {
    const double v_squared = tube.v_max * tube.v_max;
    return k.kx * std::abs(drift_x_) * (v_squared + mu_b_) +
           k.ky * std::abs(v_squared * curvature_y_ + mu_b_ * drift_y_);
  }

 private:
  double mu_b_, drift_x_, drift_y_, curvature_y_;
};

}  // namespace alfven::gyrokinetic
