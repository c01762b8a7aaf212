// The bracket where ranks split ky, and each has few planes: x transforms, a transpose, y
// transforms and the product, a transpose back, x transforms. No rank ever holds a whole plane.
#pragma once

#include "models/gyrokinetic/step/split_bracket.hpp"

namespace alfven::gyrokinetic {

template <class V>
class TransposedBracket : public SplitBracket<V> {
 public:
  TransposedBracket(const Tube& tube, const Ranks& ranks, Timers& timers, const Bracket<V>& bracket,
                    const std::vector<Group>& groups)
      : SplitBracket<V>(tube, ranks, timers, bracket, groups), packs_(tube.packs<V>()) {
    const LineTransposes layout(tube, ranks.grid, groups, {lanes, lanes_of<V>});
    for (int slot = 0; slot < 2; ++slot) {
      out_.emplace_back(ranks.all, layout.out, layout.out.packed(slot));
      back_.emplace_back(ranks.all, layout.back, layout.back.packed(2 + slot).reversed());
    }
    speeds_.resize(out_.front().column_count() / 2);
  }

  double run(const State<V>& state, ComplexOf<V>* term, const OnPlane& done) override {
    std::ranges::fill(speeds_, 0.0);
    pipeline(
        static_cast<int>(groups_.size()), ranks_.overlap, [&](int slice) { to_x(state, slice); },
        [&](int slice) { multiply(state, slice); }, [&](int slice) { to_kx(slice, term, done); });
    return std::ranges::max(speeds_);
  }

 private:
  using Base = SplitBracket<V>;
  using Value = ComplexOf<V>;
  using Base::tube_, Base::ranks_, Base::bracket_, Base::groups_;

  // Two x of a matrix that has arrived, as the bracket's columns. Row 2 j is ky_j, and the next
  // -ky_j.
  void fetch(Transpose<Value>& from, int matrix, Index pair, Value* columns) const {
    for (int x = 0; x < 2; ++x, columns += bracket_.column_spacing()) {
      const LineOf<V> rows{from.columns(matrix) + 2 * pair + x, from.row_stride()};
      for (Index ky = 0; ky < tube_.ky.total; ++ky) {
        store(columns[-ky], rows[2 * ky + 1]);
        store(columns[ky], rows[2 * ky]);
      }
    }
  }

  void put_back(const Value* columns, int matrix, Index pair, Transpose<Value>& to) const {
    for (int x = 0; x < 2; ++x, columns += bracket_.column_spacing()) {
      const LineOf<V> rows{to.columns(matrix) + 2 * pair + x, to.row_stride()};
      for (Index ky = 0; ky < tube_.ky.total; ++ky) store(rows[ky], columns[ky]);
    }
  }

  // The way out carries the potentials, then each vector of each plane.
  void to_x(const State<V>& state, int slice) {
    const Group& group = groups_[slice];
    Transpose<Value>& out = out_[slice % 2];
    const int matrices = 1 + group.count * packs_;
    overlapped_for(ranks_.all, Index{matrices} * tube_.ky.count, [&](Index task) {
      const auto [ky, matrix] = std::div(static_cast<int>(task), matrices);
      const Index size = tube_.x_points;
      Value *plus = thread_scratch<Value, TransposedBracket>(3 * size), *minus = plus + size;
      if (matrix == 0) {
        bracket_.potentials(state, group, ky, minus + size);
        bracket_.to_x(minus + size, 1, tube_.ky.first + ky, {plus}, {minus});
      } else {
        const auto [plane, k] = std::div(matrix - 1, packs_);
        const Value* row = state.plane(group.plane(plane)) + Index{ky} * tube_.nkx * packs_;
        bracket_.to_x(row + k, packs_, tube_.ky.first + ky, {plus}, {minus});
      }
      out.put_row(matrix, 2 * ky, plus);
      out.put_row(matrix, 2 * ky + 1, minus);
    });
    out.start();
  }

  void multiply(const State<V>& state, int slice) {
    Transpose<Value>&out = out_[slice % 2], &back = back_[slice % 2];
    this->finish(out);
    const int planes = groups_[slice].count;
    overlapped_for(ranks_.all, std::ssize(speeds_), [&](Index pair) {
      const Index per_x = bracket_.gradients_per_x();
      auto* gradients = thread_scratch<typename Bracket<V>::Gradient, Bracket<V>>(2 * per_x);
      Value* columns = bracket_.columns(2);
      fetch(out, 0, pair, columns);
      for (int x = 0; x < 2; ++x) {
        const double speed = bracket_.gradients(columns + x * bracket_.column_spacing(), planes,
                                                gradients + x * per_x);
        speeds_[pair] = std::max(speeds_[pair], speed);
      }
      for (int vector = 0; vector < planes * packs_; ++vector) {
        fetch(out, 1 + vector, pair, columns);
        bracket_.multiply(columns, gradients, vector / packs_,
                          state.velocities()[vector % packs_].v);
        put_back(columns, vector, pair, back);
      }
    });
    back.start();
  }

  void to_kx(int slice, Value* term, const OnPlane& done) {
    this->finish(back_[slice % 2]);
    const Group& group = groups_[slice];
    overlapped_for(ranks_.all, Index{group.count} * tube_.ky.count, [&](Index task) {
      const auto [plane, ky] = std::div(static_cast<int>(task), tube_.ky.count);
      Value* line = thread_scratch<Value, TransposedBracket>(tube_.x_points);
      const Index first = tube_.stored(group.plane(plane)) * tube_.modes() + Index{ky} * tube_.nkx;
      for (int k = 0; k < packs_; ++k) {
        back_[slice % 2].get_row(plane * packs_ + k, ky, line);
        bracket_.to_kx({line}, tube_.ky.first + ky, term + first * packs_ + k, use_of(done));
      }
      finish_streaming();
    });
    parallel_for(done ? group.count : 0,
                 [&](Index plane) { done(group.plane(static_cast<int>(plane))); });
  }

  int packs_;
  std::vector<Transpose<Value>> out_, back_;  // for even and odd slices
  std::vector<double> speeds_;                // by pair of x
};

}  // namespace alfven::gyrokinetic
