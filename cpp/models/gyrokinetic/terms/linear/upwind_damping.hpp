// What the fifth-order upwind difference along z has beyond the sixth-order centred one:
//
//   dh/dt += v_s |v| / (60 B J dz) D6 f        D6 = (1, -6, 15, -20, 15, -6, 1)
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class UpwindDamping : public Term {
 public:
  static constexpr const char* name = "upwind damping";
  static constexpr Role role = Role::numerical;
  template <class P>
  static constexpr bool present = P::upwind;

  UpwindDamping(const Tube& tube, Plane plane) : rate_(tube.along_line(plane) / (60 * tube.dz)) {}

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& /*sources*/) const {
    const auto of_a = weighted_sum(sixth_difference_weights, [&](int n) { return here.a(n); });
    return [=, this]<class T>(const Velocity<T>& at, Rate<P, T>& rate) {
      const T damping = rate_ * abs(at.v);
      rate.growth += damping * sixth_difference_weights(0);
      rate.z.add([&](int n) { return damping * sixth_difference_weights(n); });
      if constexpr (P::electromagnetic) rate.source -= (damping * at.v_f) * rate.own(of_a);
    };
  }

  // Streaming's bound is that of the whole upwind difference.
  static double largest_frequency(const Tube& /*tube*/, const Extremes& /*k*/) { return 0; }

 private:
  double rate_;
};

}  // namespace alfven::gyrokinetic
