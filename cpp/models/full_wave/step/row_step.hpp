// One step of one row. Each cell sees the same operations in the same order, whether its two
// halves are fused or not, so results depend on neither the tiles, the threads nor the ranks.
#pragma once

#include <algorithm>

#include "models/full_wave/step/state.hpp"

namespace alfven::full_wave {

// The source's signals, for H and for E.
using Drive = std::array<const double*, 2>;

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
  std::array<Port, 2> source;  // on H and on E

  // H and the currents. `place` may lie one before the mesh, where only the currents have work.
  void magnetic_half(const Drive& drive, const Row& place) {
    if (!time_centred_) state_.cold.advance(fields_, ahead(place));
    state_.hot.advance(fields_, ahead(place));
    const Row row = place.within(fields_.box());
    if (!row) return;
    add_to_h(drive, row);
    const Yee<F> yee(fields_, courant_, row);
    for (int x = row.first; x < row.end; x += F::width) {
      Vectors h = yee.h(x);
      yee.faraday(h, yee.e(x), x);
      yee.set_h(x, h);
    }
  }

  void electric_half(const Drive& drive, const Row& row) {
    const auto before = time_centred_ ? copy_of_e(row) : std::array<Real*, 3>{};
    const Yee<F> yee(fields_, courant_, row);
    for (int x = row.first; x < row.end; x += F::width) {
      Vectors e = yee.e(x);
      yee.ampere(e, yee.h(x), yee.h(x - F::width), x);
      yee.set_e(x, e);
    }
    if (!time_centred_) state_.cold.act(fields_, row);
    add_to_e(drive, row);
    if (time_centred_) state_.cold.advance_with_field(fields_, before, row);
    hold_metal(row);
  }

  // Both halves of a leapfrog in one loop, with the cold current too where it is all around.
  [[gnu::flatten]] void whole(const Drive& drive, const Row& row) {
    const Box& plasma = state_.cold.density.box();
    const Row front = ahead(row.within(plasma)).within(plasma);
    const int first = front ? front.first - F::width : row.end;
    const int end = front ? front.end - F::width : row.end;
    const Row left{row.first, first, row.y, row.z}, right{end, row.end, row.y, row.z};
    for (const Row& side : {left, right}) state_.cold.advance(fields_, ahead(side));
    state_.hot.advance(fields_, ahead(row));
    add_to_h(drive, row);
    if (left) in_vacuum(left);
    if (front) in_plasma({first, end, row.y, row.z});
    if (right) in_vacuum(right);
    for (const Row& side : {left, right}) state_.cold.act(fields_, side);
    add_to_e(drive, row);
    hold_metal(row);
  }

  bool can_fuse() const { return !time_centred_; }
  const Courant<Real>& courant() const { return courant_; }

 private:
  // A leapfrog's current runs one place ahead along each axis, so that E finds both its nodes.
  ALFVEN_INLINE static Row ahead(const Row& row) {
    return {row.first + F::width, row.end + F::width, row.y + (F::dimensions > 1),
            row.z + (F::dimensions > 2)};
  }

  template <class Plasma>
  ALFVEN_INLINE void fused(const Row& row, const Plasma& plasma) {
    const Yee<F> yee(fields_, courant_, row);
    Vectors left = yee.h(row.first - F::width);
    for (Index x = row.first, end = row.end; x < end; x += F::width) {
      Vectors e = yee.e(x), h = yee.h(x);
      yee.faraday(h, e, x);
      yee.ampere(e, h, left, x);
      plasma(e, x);
      yee.set_h(x, h);
      yee.set_e(x, e);
      left = h;
    }
  }

  ALFVEN_INLINE void in_vacuum(const Row& row) {
    fused(row, [](Vectors& /*e*/, Index /*x*/) {});
  }

  ALFVEN_INLINE void in_plasma(const Row& row) {
    const auto advance = state_.cold.advancing(fields_, ahead(row));
    const auto act = state_.cold.acting(row);
    fused(row, [&](Vectors& e, Index x) {
      advance(x + F::width);
      act(e, x);
    });
  }

  ALFVEN_INLINE void add_to_h(const Drive& drive, const Row& row) {
    for (Layer<F>& layer : state_.layers) layer.template absorb<magnetic>(fields_, courant_, row);
    source[0].drive(fields_, row, drive[0]);
  }

  ALFVEN_INLINE void add_to_e(const Drive& drive, const Row& row) {
    for (Layer<F>& layer : state_.layers) layer.template absorb<electric>(fields_, courant_, row);
    source[1].drive(fields_, row, drive[1]);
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
