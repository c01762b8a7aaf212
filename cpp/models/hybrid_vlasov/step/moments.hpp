// The moments of f, from its values at the centres of the velocity cells, in double precision.
#pragma once

#include "models/hybrid_vlasov/setup.hpp"
#include "models/hybrid_vlasov/step/distribution.hpp"

namespace alfven::hybrid_vlasov {

struct Flow {
  double density = 0;
  Vector velocity{};  // 0 in vacuum
};

struct Moments : Flow {
  std::array<double, 6> pressure{};  // xx, xy, xz, yy, yz, zz

  double scalar_pressure() const { return (pressure[0] + pressure[3] + pressure[5]) / 3; }
  double energy(double mass) const {
    return 0.5 * mass * density * dot(velocity, velocity) + 1.5 * scalar_pressure();
  }
};

// The place of a component in a symmetric tensor, for a <= b.
constexpr int pair_number(int a, int b) { return a == 0 ? b : a + b + 1; }

Moments moments_of(const Population& population, const Distribution& f);

// Of the blocks with these numbers. It equals the above to the bit, if the others are empty.
Moments moments_of(const Population& population, const Distribution& f,
                   std::span<const int> blocks);

// The density in the values below a bound, which is in units of the threshold.
double density_below(const Population& population, const Distribution& f, float bound);

// The blocks of a sum of Maxwellians that reach the threshold.
void fill_maxwellians(const Population& population, std::span<const Maxwellian> peaks, bool rescale,
                      Distribution& f);

void scale(Distribution& f, float factor);

}  // namespace alfven::hybrid_vlasov
