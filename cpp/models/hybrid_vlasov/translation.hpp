// df/dt + v . grad f = 0. No block is created: what lands in one that its cell lacks is lost, and
// counted.
#pragma once

#include <memory>

#include "models/hybrid_vlasov/space.hpp"
#include "parallel/dataflow.hpp"

namespace alfven::hybrid_vlasov {

class Translation {
 public:
  virtual ~Translation() = default;

  // Adds to the budget in units of a stored value. Collective.
  virtual void run(int population, double dt, Budget& budget) = 0;
};

// Both are collective. `copies` is room for other ranks' cells.
std::unique_ptr<Translation> semi_lagrangian_translation(const Setup& setup, Space& space,
                                                         Dataflow& flow,
                                                         std::vector<Distribution>& copies);
std::unique_ptr<Translation> wave_propagation(const Setup& setup, Space& space, Dataflow& flow,
                                              std::vector<Distribution>& copies);

// v dt / dx along an axis, for one vector of a block. Blocks with content never exceed 1.
ALFVEN_INLINE Floats courant_number(const Population& population, Key key, int vector, int axis,
                                    double dt_over_dx) {
  const auto first =
      static_cast<float>(population.velocity(axis, 4 * place_of(key, axis) + 0.5) * dt_over_dx);
  const auto step = static_cast<float>(population.spacing[axis] * dt_over_dx);
  return max(min(first + step * place_in_block(vector, axis), floats(1)), floats(-1));
}

}  // namespace alfven::hybrid_vlasov
