// One step of one row. Each cell sees the same operations in the same order, whether its two
// halves are fused or not, so results depend on neither the tiles, the threads nor the ranks.
// Steps count from the start of the pass.
#pragma once

#include <algorithm>

#include "models/full_wave/step/state.hpp"

namespace alfven::full_wave {

template <class F>
class RowStep {
 public:
  using Real = typename F::Real;
  using Vectors = typename F::Vectors;

  RowStep(State<F>& state, const Setup& setup)
      : state_(state), fields_(state.fields), time_centred_(setup.time_centred) {
    std::ranges::copy(setup.courant, courant_.begin());
  }

  Taps metal;
  std::array<Source, 2> source;  // on H and on E

  // H and the currents. `place` may lie one before the mesh, where only the currents have work.
  void magnetic_half(int step, const Row& place) {
    if (!time_centred_) state_.cold.advance(fields_, ahead(place));
    state_.hot.advance(fields_, ahead(place));
    const Row row = place.within(fields_.box());
    if (!row) return;
    source[0].drive(fields_, row, step);
    const Yee<F> yee(fields_, courant_, row);
    const RowLayers<F> layers(state_.layers, row);
    for (int x = row.first; x < row.end; x += F::width) {
      Vectors h = yee.h(x);
      yee.faraday(h, yee.e(x), x, layers);
      yee.set_h(x, h);
    }
  }

  void electric_half(int step, const Row& row) {
    const auto before = time_centred_ ? copy_of_e(row) : std::array<Real*, 3>{};
    const Yee<F> yee(fields_, courant_, row);
    const RowLayers<F> layers(state_.layers, row);
    for (int x = row.first; x < row.end; x += F::width) {
      Vectors e = yee.e(x);
      yee.ampere(e, yee.h(x), yee.h(x - F::width), x, layers);
      yee.set_e(x, e);
    }
    if (!time_centred_) state_.cold.act(fields_, row);
    add_to_e(step, row);
    if (time_centred_) state_.cold.advance_with_field(fields_, before, row);
    hold_metal(row);
  }

  // Both halves of a leapfrog, the layers and the cold current in one loop. A loop for each would
  // take fewer instructions, but most would be too short to hide their waits for memory.
  [[gnu::flatten]] void whole(int step, const Row& row) {
    state_.hot.advance(fields_, ahead(row));
    source[0].drive(fields_, row, step);
    const RowLayers<F> layers(state_.layers, row);
    const Box& plasma = state_.cold.density.box();
    const Row front = ahead(row).within(plasma), here = row.within(plasma);
    const Span advanced{front.first - F::width, front.end - F::width}, acting{here.first, here.end};

    // Long stretches that are all vacuum or all plasma, outside the layers, need no tests.
    const Span clear = layers.clear_part({row.first, row.end});
    const Span any = advanced.joined(acting);
    const std::array stretches{any ? clear.below(any) : clear,
                               clear.within(advanced).within(acting),
                               any ? clear.above(any) : Span{}, Span{row.end, row.end}};
    int x = row.first;
    for (int kind = 0; kind < 4; ++kind) {
      const Span stretch = stretches[kind];
      if (kind < 3 && stretch.end() - stretch.first() < long_stretch * F::width) continue;
      fused(row, {x, stretch.first()}, layers, advanced, acting);
      if (kind == 1) {
        fused(row, stretch, NoLayers{}, Always<true>{}, Always<true>{});
      } else {
        fused(row, stretch, NoLayers{}, Always<false>{}, Always<false>{});
      }
      x = stretch.end();
    }
    add_to_e(step, row);
    hold_metal(row);
  }

  bool can_fuse() const { return !time_centred_; }
  const Courant<Real>& courant() const { return courant_; }

 private:
  static constexpr int long_stretch = 32;  // vectors

  // Stands for a Span that holds every cell, or none.
  template <bool Holds>
  struct Always {
    static constexpr bool holds(Index /*x*/) { return Holds; }
  };

  // The current advances at the places `advanced`, one ahead of each, and acts at `acting`.
  template <class Layers, class Where>
  ALFVEN_INLINE void fused(const Row& row, Span cells, const Layers& layers, Where advanced,
                           Where acting) {
    if (!cells) return;
    const Yee<F> yee(fields_, courant_, row);
    const auto advance = state_.cold.advancing(fields_, ahead(row));
    const auto act = state_.cold.acting(row);
    Vectors left = yee.h(cells.first() - F::width);
    for (Index x = cells.first(), end = cells.end(); x < end; x += F::width) {
      if (advanced.holds(x)) advance(x + F::width);
      Vectors e = yee.e(x), h = yee.h(x);
      yee.faraday(h, e, x, layers);
      yee.set_h(x, h);
      yee.ampere(e, h, left, x, layers);
      if (acting.holds(x)) act(e, x);
      yee.set_e(x, e);
      left = h;
    }
  }

  // A leapfrog's current runs one place ahead along each axis, so that E finds both its nodes.
  ALFVEN_INLINE static Row ahead(const Row& row) {
    return {row.first + F::width, row.end + F::width, row.y + (F::dimensions > 1),
            row.z + (F::dimensions > 2)};
  }

  ALFVEN_INLINE void add_to_e(int step, const Row& row) {
    source[1].drive(fields_, row, step);
    state_.hot.act(fields_, row);
  }

  ALFVEN_INLINE void hold_metal(const Row& row) {
    metal.visit(fields_, row, [](Real& value, int /*tap*/) { value = 0; });
  }

  std::array<Real*, 3> copy_of_e(const Row& row) {
    const Index length = fields_.box().high[0];
    Real* scratch = thread_scratch<Real, RowStep>(3 * length);
    F::each_e([&](int c) {
      const Real* e = fields_(c, row);
      std::copy(e + row.first, e + row.end, scratch + c * length + row.first);
    });
    return {scratch, scratch + length, scratch + 2 * length};
  }

  State<F>& state_;
  Patch<Real>& fields_;
  Courant<Real> courant_{};
  bool time_centred_;
};

}  // namespace alfven::full_wave
