// The bracket where ranks split ky, and each has few planes: x transforms, a transpose, y
// transforms and the product, a transpose back, x transforms. No rank ever holds a whole plane.
#pragma once

#include "models/gyrokinetic/step/split_bracket.hpp"

namespace alfven::gyrokinetic {

template <class V>
class TransposedBracket : public SplitBracket<V> {
 public:
  TransposedBracket(const Tube& tube, const Ranks& ranks, Timers& timers, const Bracket<V>& bracket,
                    Sweep& sweep)
      : SplitBracket<V>(tube, ranks, timers, bracket, sweep),
        packs_(tube.packs<V>()),
        speeds_(out_.front().column_count() / 2) {}

  double run(const State<V>& state, const TakeBracket<V>& take) override {
    std::ranges::fill(speeds_, 0.0);
    pipeline(
        static_cast<int>(sweep_.groups().size()), ranks_.overlap,
        [&](int slice) { to_x(state, slice); }, [&](int slice) { multiply(state, slice); },
        [&](int slice) { to_kx(slice, take); });
    return std::ranges::max(speeds_);
  }

 private:
  using Base = SplitBracket<V>;
  using Value = ComplexOf<V>;
  using Base::tube_, Base::ranks_, Base::timers_, Base::bracket_, Base::sweep_, Base::out_,
      Base::back_;

  static LinesOf<V> columns_of(Transpose<Value>& transpose, int matrix, Index x) {
    return {transpose.columns(matrix) + x, transpose.row_stride()};
  }

  // The way out carries the potentials, then each vector of each plane.
  void to_x(const State<V>& state, int slice) {
    const Timers::Scope timed(timers_, phase::bracket);
    const Group& group = sweep_.groups()[slice];
    Transpose<Value>& out = out_[slice % 2];
    const int matrices = 1 + group.count * packs_;
    overlapped_for(ranks_.all, Index{matrices} * tube_.ky.count, [&](Index task) {
      const auto [ky, matrix] = std::div(static_cast<int>(task), matrices);
      const Index size = tube_.x_points;
      const LinesOf<V> lines{thread_scratch<Value, TransposedBracket>(3 * size), size};
      if (matrix == 0) {
        bracket_.potentials(state, group, ky, lines[2]);
        bracket_.to_x(lines[2], 1, tube_.ky.first + ky, lines);
      } else {
        const auto [plane, k] = std::div(matrix - 1, packs_);
        const Value* row = state.plane(group.plane(plane)) + Index{ky} * tube_.nkx * packs_;
        bracket_.to_x(row + k, packs_, tube_.ky.first + ky, lines);
      }
      out.put_row(matrix, 2 * ky, lines[0]);
      out.put_row(matrix, 2 * ky + 1, lines[1]);
    });
    out.start();
  }

  void multiply(const State<V>& state, int slice) {
    Transpose<Value>&out = out_[slice % 2], &back = back_[slice % 2];
    this->finish(out);
    const Timers::Scope timed(timers_, phase::bracket);
    const int planes = sweep_.groups()[slice].count;
    overlapped_for(ranks_.all, std::ssize(speeds_), [&](Index pair) {
      const Index per_x = bracket_.gradients_per_x();
      auto* gradients = thread_scratch<typename Bracket<V>::Gradient, Bracket<V>>(2 * per_x);
      for (int x = 0; x < 2; ++x) {
        const double speed =
            bracket_.gradients(columns_of(out, 0, 2 * pair + x), planes, gradients + x * per_x);
        speeds_[pair] = std::max(speeds_[pair], speed);
      }
      for (int vector = 0; vector < planes * packs_; ++vector) {
        bracket_.multiply(columns_of(out, 1 + vector, 2 * pair), gradients, vector / packs_,
                          state.velocities()[vector % packs_].v,
                          columns_of(back, vector, 2 * pair));
      }
    });
    back.start();
  }

  void to_kx(int slice, const TakeBracket<V>& take) {
    this->finish(back_[slice % 2]);
    sweep_.await_halos(slice);
    const Group& group = sweep_.groups()[slice];
    overlapped_for(ranks_.all, Index{group.count} * tube_.ky.count, [&](Index task) {
      const auto [plane, ky] = std::div(static_cast<int>(task), tube_.ky.count);
      Value* line = thread_scratch<Value, TransposedBracket>(tube_.x_points + tube_.nkx * packs_);
      Value* term = line + tube_.x_points;
      for (int k = 0; k < packs_; ++k) {
        const Timers::Scope timed(timers_, phase::bracket);
        back_[slice % 2].get_row(plane * packs_ + k, ky, line);
        bracket_.to_kx(line, tube_.ky.first + ky, term + k);
      }
      take(group.plane(plane), ky, ky + 1, term);
    });
  }

  int packs_;
  std::vector<double> speeds_;  // by pair of x
};

}  // namespace alfven::gyrokinetic
