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

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& /*sources*/) const {
    V speed{};  // over v
    for (int i = 0; here.has_end && i < here.count; ++i) {
      const Tube& tube = here.tube;
      const double eps = tube.screening[here.plane.z * tube.modes() + here.mode + i].permittivity;
      const double share = std::min(1.0, tube.outflow_per_permittivity * eps);
      set_lane(speed, i, here.end[i] * share * per_cell_ / 2);
    }
    return [speed, has_end = here.has_end, p = here.p, a = here.a()]<class T>(const Velocity<T>& at,
                                                                              Rate<P, T>& rate) {
      if (!has_end) [[likely]]
        return;
      const T leaving = max(rate.own(speed) * at.v, T{});
      rate.growth -= leaving;
      rate.source -= leaving * (at.f * rate.own(p) - at.v_f * rate.own(a));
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
