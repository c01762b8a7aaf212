// The perfectly matched layers at the faces of the box: their storage, and their part in a row.
#pragma once

#include <algorithm>
#include <vector>

#include "models/full_wave/step/yee.hpp"
#include "models/full_wave/terms/pml.hpp"

namespace alfven::full_wave {

template <class F>
struct Layer {
  using Real = typename F::Real;

  // `on_nodes` and `between` are the decay in a step along the axis, from the box's first cell.
  Layer(const Box& box, int axis, const std::vector<double>& on_nodes,
        const std::vector<double>& between)
      : memory(box, (F::e_bits | F::h_bits << magnetic) & ~(9U << axis), F::dimensions),
        axis(axis) {
    for (const bool half : {false, true}) {
      decay[half].assign(memory.box().extent(axis), 1);
      std::ranges::copy(half ? between : on_nodes,
                        decay[half].begin() + box.low[axis] - memory.box().low[axis]);
    }
  }

  Patch<Real> memory;  // psi, numbered as the components that it is added to
  int axis;
  std::array<std::vector<Real>, 2> decay;  // for E and for H
};

// The layers that one row meets: along x one at each end, and at most one across each other axis.
template <class F>
class RowLayers {
 public:
  using Real = typename F::Real;
  using Vector = typename F::Vector;

  ALFVEN_INLINE RowLayers(std::vector<Layer<F>>& layers, const Row& row) {
    for (Layer<F>& layer : layers) {
      const Box& box = layer.memory.box();
      if (!row.within(box)) continue;
      const int axis = layer.axis, place = axis == 0 ? 0 : axis == 1 ? row.y : row.z;
      Met& met = axis > 0 ? across_[axis - 1] : ends_[ends_[0].cells ? 1 : 0];
      met.cells = {box.low[0], box.high[0]};
      for (int c = 0; c < 6; ++c) met.psi[c] = layer.memory(c, row);
      for (int half = 0; half < 2; ++half) met.decay[half] = layer.decay[half].data();
      met.decay_at = place - box.low[axis];
    }
  }

  // A part of these cells that lies in no layer.
  ALFVEN_INLINE Span clear_part(Span cells) const {
    if (across_[0].cells || across_[1].cells) return {};
    for (const Met& met : ends_) {
      if (!met.cells) continue;
      cells = met.cells.first() <= cells.first() ? cells.above(met.cells) : cells.below(met.cells);
    }
    return cells;
  }

  // Takes the differences in the law of `To`, which is `electric` or `magnetic`.
  template <int To>
  ALFVEN_INLINE void stretch(Rises<Vector>& rises, Index x) const {
    constexpr int half = To == magnetic;
    unrolled<2>([&](int side) ALFVEN_INLINE_LAMBDA {
      const Met& met = ends_[side];
      if (met.cells.holds(x))
        along<To, 0>(met, rises, x, get(met.decay[half] + (met.decay_at + x)));
    });
    const auto whole_row = [&]<int Axis>(const Met& met) ALFVEN_INLINE_LAMBDA {
      if (met.cells) along<To, Axis>(met, rises, x, met.decay[half][met.decay_at] - Vector{});
    };
    if constexpr (F::dimensions > 1) whole_row.template operator()<1>(across_[0]);
    if constexpr (F::dimensions > 2) whole_row.template operator()<2>(across_[1]);
  }

 private:
  struct Met {
    Span cells;
    std::array<Real*, 6> psi;
    std::array<const Real*, 2> decay;
    Index decay_at;  // the row's place in those, or that of x = 0
  };

  // (curl f)[a] holds -d f[b] / d axis, and (curl f)[b] holds +d f[a] / d axis.
  template <int To, int Axis>
  ALFVEN_INLINE static void along(const Met& met, Rises<Vector>& rises, Index x, Vector decay) {
    const auto one = [&](int c, int source) ALFVEN_INLINE_LAMBDA {
      if (!(To == magnetic ? F::has_h(c) : F::has_e(c))) return;
      // psi belongs to the difference with the neighbour: ahead for H, but behind for E.
      Vector& rise = rises[source][Axis];
      Vector psi = get(met.psi[To + c] + x);
      rise = To == magnetic ? Pml::stretched(rise, psi, decay) : -Pml::stretched(-rise, psi, decay);
      put(met.psi[To + c] + x, psi);
    };
    one((Axis + 1) % 3, (Axis + 2) % 3);
    one((Axis + 2) % 3, (Axis + 1) % 3);
  }

  std::array<Met, 2> ends_, across_;
};

struct NoLayers {
  template <int To, class T>
  static void stretch(Rises<T>& /*rises*/, Index /*x*/) {}
};

}  // namespace alfven::full_wave
