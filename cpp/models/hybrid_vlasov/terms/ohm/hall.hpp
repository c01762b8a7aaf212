// The Hall term in Ohm's law: E = J x B / rho_q. Its fastest wave is the shortest whistler.
#pragma once

#include <algorithm>
#include <numbers>

#include "models/hybrid_vlasov/terms/ohm/edge.hpp"

namespace alfven::hybrid_vlasov {

struct Hall {
  template <class T>
  ALFVEN_INLINE static T electric(const Abc<T>& j, const Abc<T>& b, T inverse_charge_density) {
    return (j.b * b.c - j.c * b.b) * inverse_charge_density;
  }

  // What the whistler's speed exceeds the Alfven speed by, at k = pi / dx:
  // 2 vA h / sqrt(1 + h), with h = (k d_i)^2.
  template <class T>
  ALFVEN_INLINE static T wave_speed(T alfven_speed, T mass_density, T charge_density,
                                    const Abc<double>& per_dx) {
    const double k = std::numbers::pi * std::max(per_dx.b, per_dx.c);
    const T h = k * k / mu0 * mass_density / (charge_density * charge_density);
    return alfven_speed * 2 * h / sqrt(1 + h);
  }

  // How much of that speed the term has along one axis.
  template <class T>
  struct Direction {
    T share, electron_drift;
    ALFVEN_INLINE T of(T speed) const { return min(speed, share * speed + electron_drift); }
  };

  // Returns the Direction along b, and along c. Whistlers have w = k k_par vA d_i, so they need a
  // field along that axis. Across B there is only the Hall drift wave, which runs across the
  // gradient of the density.
  template <class Values, class T>
  ALFVEN_INLINE static std::array<Direction<T>, 2> directions(const Edge<Values>& edge,
                                                              const Abc<T>& j,
                                                              const Abc<T>& largest_b,
                                                              T inverse_charge_density) {
    const Values& charge = edge.charge_density;
    const Abc<Index>& step = edge.step;
    const T rise_a = abs(edge.mean_round(charge, step.a) - edge.mean_round(charge, -step.a));
    const T inverse_b = 1 / sqrt(at_least(squared(largest_b), 1e-300));
    const auto direction = [&](T b, T current, Index along, Index across) ALFVEN_INLINE_LAMBDA {
      const T rise =
          abs((charge(0) + charge(-along)) - (charge(-across) + charge(-across - along)));
      return Direction<T>{b * inverse_b + 0.5 * (rise_a + rise) * inverse_charge_density,
                          2 * abs(current) * inverse_charge_density};
    };
    return {direction(largest_b.b, j.b, step.b, step.c),
            direction(largest_b.c, j.c, step.c, step.b)};
  }
};

}  // namespace alfven::hybrid_vlasov
