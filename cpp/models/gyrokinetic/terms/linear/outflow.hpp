// In the conservative scheme g is 0 beyond an end of the field line, which alone would reflect. On
// the last level this absorbs the particles that leave:
//
//   dh/dt += -share v_s |v| / (2 B J dz) g        share = min(1, outflow_per_permittivity eps)
//
// Where the permittivity eps is small, the charge that leaves makes a large potential. The share
// keeps that from relaxing faster than a thermal particle crosses a cell.
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class Outflow : public Term {
 public:
  static constexpr const char* name = "outflow";
  static constexpr Role role = Role::numerical;
  template <class P>
  static constexpr bool present = P::conservative;

  Outflow(const Tube& tube, Plane plane) : per_cell_(tube.along_line(plane) / tube.dz) {}

  template <class P>
  auto row(const Neighbourhood<P>& here, Sources<P>& /*sources*/) const {
    double speed = 0;  // over v
    if (here.end != 0) [[unlikely]] {
      const Tube& tube = here.tube;
      const double eps = tube.screening[here.plane.z * tube.modes() + here.mode].permittivity;
      speed = here.end * std::min(1.0, tube.outflow_per_permittivity * eps) * per_cell_ / 2;
    }
    return [&here, speed]<class T>(const Velocity<T>& at, Rate<P, T>& rate) {
      if (here.end == 0) [[likely]]
        return;
      const T leaving = max(speed * at.v, T{});
      rate.growth -= leaving;
      rate.source -= leaving * (at.f * here.p - at.v_f * here.a());
    };
  }

  // The 1 is for the potential's response.
  double largest_frequency(const Tube& tube, const Extremes& k) const {
    return k.ends_line ? per_cell_ * (tube.v_max / 2 + 1) : 0;
  }

 private:
  double per_cell_;  // v_s / (B J dz)
};

}  // namespace alfven::gyrokinetic
