// df/dt + v . grad f = 0. No block is created: what lands in one that its cell lacks is lost, and
// counted.
#pragma once

#include <memory>

#include "models/hybrid_vlasov/step/space.hpp"
#include "parallel/task_graph.hpp"

namespace alfven::hybrid_vlasov {

// Sums of stored values that a translation has lost or let in, and of those times v^2.
struct Carried {
  Budget ions, squared_speeds;

  void add(const Carried& other) {
    ions.add(other.ions);
    squared_speeds.add(other.squared_speeds);
  }
};

class Translation {
 public:
  virtual ~Translation() = default;

  // Collective.
  virtual Carried run(int population, double dt) = 0;
};

// Both are collective. `copies` is room for other ranks' cells.
std::unique_ptr<Translation> semi_lagrangian_translation(const Setup& setup, Space& space,
                                                         TaskGraph& tasks,
                                                         std::vector<Distribution>& copies);
std::unique_ptr<Translation> wave_propagation(const Setup& setup, Space& space, TaskGraph& tasks,
                                              std::vector<Distribution>& copies);

// v dt / dx along an axis, for one vector of a block. Blocks with content never exceed 1.
ALFVEN_INLINE Floats courant_number(const Population& population, Key key, int vector, int axis,
                                    double dt_over_dx) {
  const auto first =
      static_cast<float>(population.velocity(axis, 4 * place_of(key, axis) + 0.5) * dt_over_dx);
  const auto step = static_cast<float>(population.spacing[axis] * dt_over_dx);
  return max(min(first + step * place_in_block(vector, axis), floats(1)), floats(-1));
}

// What a task has lost, and what has entered its cells from boundaries.
class Tally {
 public:
  explicit Tally(const Population& population) : population_(population) {}

  // The values are one vector of a block.
  ALFVEN_INLINE void add(Budget::Entry entry, Key key, int vector, Floats values) {
    if (!any_less(Floats{}, abs(values))) return;
    Floats squared{};
    unrolled<3>([&](int axis) {
      const Floats v =
          static_cast<float>(population_.velocity(axis, 4 * place_of(key, axis) + 0.5)) +
          static_cast<float>(population_.spacing[axis]) * place_in_block(vector, axis);
      squared += v * v;
    });
    ions_[entry].add(values);
    squared_speeds_[entry].add(values * squared);
  }

  Carried carried() const {
    Carried all;
    for (int entry = 0; entry < Budget::entries; ++entry) {
      all.ions.gained[entry] = ions_[entry].value();
      all.squared_speeds.gained[entry] = squared_speeds_[entry].value();
    }
    return all;
  }

 private:
  const Population& population_;
  std::array<WideSum, Budget::entries> ions_, squared_speeds_;
};

}  // namespace alfven::hybrid_vlasov
