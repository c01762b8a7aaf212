// Numerical damping of structure at the scale of the grid in z, with D2 the second difference:
//
//   dh/dt += -z_diffusion D2 D2 f                                    the centred scheme
//   dh/dt += -z_diffusion (<B J> / B J) rise D2 (F D2 (f / F))       the conservative scheme
//
// There F is the whole Maxwellian. That form is symmetric, keeps the particles and leaves a
// Maxwellian alone. Its rise = sqrt(1 + (k_perp damping_length)^2) follows the drive and the
// drifts. A fixed rate would let waves at the scale of the grid grow, at electron scales and in the
// tails of a mode.
#pragma once

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

class ZDamping : public Term {
 public:
  static constexpr const char* name = "numerical damping (numerics.z_diffusion)";
  static constexpr Role role = Role::numerical;
  template <class P>
  static constexpr bool present = !P::upwind;

  ZDamping(const Tube& tube, Plane plane) {
    const bool conservative = tube.scheme == Scheme::conservative;
    const auto exponent =
        around<2>([&](int n) { return conservative ? tube.exponent(plane, n) : 0; });
    const auto second = [](int n) { return n == 0 ? -2.0 : static_cast<double>(std::abs(n) == 1); };
    const double profile = conservative ? tube.mean_length / tube.length(plane.z) : 1;
    for (int n = -2; n <= 2; ++n) {
      for (const int m : {-1, 0, 1}) {
        const double f_ratio = std::exp(exponent(n) - exponent(m));
        weights_(n) -= tube.z_diffusion * profile * second(m) * second(n - m) * f_ratio;
      }
      largest_ += std::abs(weights_(n)) * std::exp((exponent(0) - exponent(n)) / 2);
    }
  }

  // The weights of f on the levels z - 2 to z + 2, in the conservative scheme.
  template <class V>
  Around<V, 2> weights(const Tube& tube, V k_perp_squared) const {
    const V factor = rise(tube, k_perp_squared);
    return around<2>([&](int n) { return factor * weights_(n); });
  }

  template <class P, class V>
  auto rows(const Neighbourhood<P, V>& here, Sources<P, V>& sources) const {
    const auto weight = [&] {
      if constexpr (P::conservative) {
        return weights(here.tube, here.k_perp_squared);
      } else {
        return weights_;
      }
    }();
    sources.template add<0>(nothing<ComplexOf<V>>,
                            weighted_sum(weight, [&](int n) { return here.a(n); }));
    return [=]<class T>(const Velocity<T>& /*at*/, Rate<P, T>& rate) {
      rate.growth += rate.own(weight(0));
      rate.z.add([&](int n) { return rate.own(weight(n)); });
    };
  }

  double largest_frequency(const Tube& tube, const Extremes& k) const {
    return largest_ * (tube.scheme == Scheme::conservative ? rise(tube, k.most_k_perp_squared) : 1);
  }

 private:
  template <class V>
  static V rise(const Tube& tube, V k_perp_squared) {
    using std::sqrt, alfven::sqrt;
    return sqrt(1.0 + k_perp_squared * tube.damping_length * tube.damping_length);
  }

  Around<double, 2> weights_{};
  double largest_ = 0;  // the sum of a row's moduli, in the symmetric form
};

}  // namespace alfven::gyrokinetic
