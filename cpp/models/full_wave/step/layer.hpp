// The perfectly matched layer at one face of the box: its storage, and its loop along a row.
#pragma once

#include <algorithm>
#include <vector>

#include "models/full_wave/step/yee.hpp"
#include "models/full_wave/terms/pml.hpp"

namespace alfven::full_wave {

template <class F>
class Layer {
 public:
  using Real = typename F::Real;

  // `on_nodes` and `between` are the decay in a step along the axis, from the box's first cell.
  Layer(const Box& box, int axis, const std::vector<double>& on_nodes,
        const std::vector<double>& between)
      : memory(box, (F::e_bits | F::h_bits << magnetic) & ~(9U << axis), F::dimensions),
        axis_(axis) {
    for (const bool half : {false, true}) {
      decay_[half].assign(memory.box().extent(axis), 1);
      std::ranges::copy(half ? between : on_nodes,
                        decay_[half].begin() + box.low[axis] - memory.box().low[axis]);
    }
  }

  Patch<Real> memory;  // psi, numbered as the components that it is added to

  // `To` is `electric` or `magnetic`.
  template <int To>
  ALFVEN_INLINE void absorb(Patch<Real>& fields, const Courant<Real>& courant, Row row) {
    row = row.within(memory.box());
    if (!row) return;
    if (axis_ == 0) return across<To, 0>(fields, courant[0], row);
    if (axis_ == 1) return across<To, 1>(fields, courant[1], row);
    across<To, 2>(fields, courant[2], row);
  }

 private:
  // (curl f)[a] holds -d f[b] / d axis, and (curl f)[b] holds +d f[a] / d axis.
  template <int To, int Axis>
  void across(Patch<Real>& fields, const Real courant, const Row row) {
    if constexpr (Axis < F::dimensions) {
      constexpr int a = (Axis + 1) % 3, b = (Axis + 2) % 3;
      const auto to = vector_row(fields, To, row), from = vector_row(fields, magnetic - To, row);
      const auto psi = vector_row(memory, To, row);
      const Index other = To == magnetic ? fields.stride(Axis) : -fields.stride(Axis);
      const Real* decay = decay_[To == magnetic].data();
      const int low = memory.box().low[Axis];
      const Real of_row = Axis == 0 ? 0 : decay[(Axis == 1 ? row.y : row.z) - low];
      for (int x = row.first; x < row.end; x += F::width) {
        const auto keep = Axis == 0 ? get(decay + (x - low)) : of_row - typename F::Vector{};
        // A difference towards `other` has the sign that tells the two laws apart.
        const auto add = [&](int c, int source, Real factor) {
          if (!(To == magnetic ? F::has_h(c) : F::has_e(c))) return;
          const auto d = get(from[source] + x + other) - get(from[source] + x);
          auto field = get(to[c] + x), kept = get(psi[c] + x);
          Pml::absorb(field, kept, d, keep, factor - typename F::Vector{});
          put(psi[c] + x, kept);
          put(to[c] + x, field);
        };
        add(a, b, courant);
        add(b, a, -courant);
      }
    }
  }

  int axis_;
  std::array<std::vector<Real>, 2> decay_;
};

}  // namespace alfven::full_wave
