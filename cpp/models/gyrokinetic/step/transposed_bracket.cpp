#include "models/gyrokinetic/step/transposed_bracket.hpp"

#include <algorithm>

namespace alfven::gyrokinetic {
namespace {

template <class V>
LinesOf<V> columns_of(Transpose<ComplexOf<V>>& transpose, int matrix, Index x) {
  return {transpose.columns(matrix) + x, transpose.row_stride()};
}

}  // namespace

template <class V>
TransposedBracket<V>::TransposedBracket(const Tube& tube, const Ranks& ranks, Timers& timers,
                                        const Bracket<V>& bracket, Sweep& sweep)
    : tube_(tube), ranks_(ranks), timers_(timers), bracket_(bracket), sweep_(sweep) {
  const auto [out, back] =
      bracket_transposes(tube, ranks.grid, sweep.largest_group(), {lanes, lanes_of<V>});
  for (int slot = 0; slot < 2; ++slot) {
    out_.emplace_back(ranks.all, out, out.packed(slot));
    back_.emplace_back(ranks.all, back, back.packed(2 + slot).reversed());
  }
  speeds_.resize(out_.front().column_count() / 2);
}

template <class V>
void TransposedBracket<V>::finish_transpose(Transpose<Value>& transpose) {
  const Timers::Scope timed(timers_, phase::transposes);
  transpose.finish();
}

template <class V>
void TransposedBracket<V>::to_x(const State<V>& state, int slice) {
  const Timers::Scope timed(timers_, phase::bracket);
  const Group& group = sweep_.groups()[slice];
  Transpose<Value>& out = out_[slice % 2];
  const int packs = tube_.packs<V>(), matrices = 1 + group.count * packs;
  overlapped_for(ranks_.all, Index{matrices} * tube_.ky.count, [&](Index task) {
    const int ky = static_cast<int>(task / matrices), matrix = static_cast<int>(task % matrices);
    const Index size = tube_.x_points;
    const LinesOf<V> lines{thread_scratch<Value, LinesOf<V>>(2 * size), size};
    if (matrix == 0) {
      bracket_.potentials_to_x(state, group, ky, lines);
    } else {
      const Index plane = tube_.stored(group.plane((matrix - 1) / packs));
      bracket_.h_to_x(state.h + plane * tube_.plane_size<V>(), (matrix - 1) % packs, ky, lines);
    }
    out.put_row(matrix, 2 * ky, lines[0]);
    out.put_row(matrix, 2 * ky + 1, lines[1]);
  });
  out.start();
}

template <class V>
void TransposedBracket<V>::multiply(const State<V>& state, int slice) {
  Transpose<Value>&out = out_[slice % 2], &back = back_[slice % 2];
  finish_transpose(out);
  const Timers::Scope timed(timers_, phase::bracket);
  const int packs = tube_.packs<V>(), vectors = sweep_.groups()[slice].count * packs;
  overlapped_for(ranks_.all, std::ssize(speeds_), [&](Index pair) {
    const Index per_x = bracket_.gradients_per_x();
    auto* gradients = thread_scratch<typename Bracket<V>::Gradient, Bracket<V>>(2 * per_x);
    for (int x = 0; x < 2; ++x) {
      const double speed = bracket_.gradients(columns_of(out, 0, 2 * pair + x),
                                              sweep_.groups()[slice], gradients + x * per_x);
      speeds_[pair] = std::max(speeds_[pair], speed);
    }
    for (int vector = 0; vector < vectors; ++vector) {
      bracket_.multiply(columns_of(out, 1 + vector, 2 * pair), gradients, vector / packs,
                        state.velocities()[vector % packs].v, columns_of(back, vector, 2 * pair));
    }
  });
  back.start();
}

template <class V>
const ComplexOf<V>* TransposedBracket<V>::to_kx(int slice, int plane, int ky) const {
  const Timers::Scope timed(timers_, phase::bracket);
  Value* line = thread_scratch<Value, LinesOf<V>>(tube_.x_points);
  Value* term = thread_scratch<Value, TransposedBracket>(tube_.plane_size<V>());
  for (int pack = 0; pack < tube_.packs<V>(); ++pack) {
    back_[slice % 2].get_row(plane * tube_.packs<V>() + pack, ky, line);
    bracket_.to_kx(line, ky, pack, term);
  }
  return term;
}

template class TransposedBracket<Pack>;
template class TransposedBracket<FloatPack>;

}  // namespace alfven::gyrokinetic
