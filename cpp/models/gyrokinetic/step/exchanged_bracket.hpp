// The bracket where ranks split ky, and each has many planes. They swap rows of h, so that each has
// all ky of one group of planes; it forms the term as a single rank would, and sends the rows back.
// That moves under half as much as transposed_bracket.hpp does, and the transforms stay in cache.
#pragma once

#include "models/gyrokinetic/step/split_bracket.hpp"

namespace alfven::gyrokinetic {

template <class V>
class ExchangedBracket : public SplitBracket<V> {
 public:
  ExchangedBracket(const Tube& tube, const Ranks& ranks, Timers& timers, const Bracket<V>& bracket,
                   Sweep& sweep)
      : SplitBracket<V>(tube, ranks, timers, bracket, sweep),
        line_(ranks.grid.along("xy")),
        row_(Index{tube.nkx} * tube.packs<V>()),
        gradients_(tube.x_points * bracket.gradients_per_x()) {}

  double run(const State<V>& state, const TakeBracket<V>& take) override {
    double fastest = 0;
    pipeline((count() + line_.size - 1) / line_.size, ranks_.overlap,
             [&](int round) { send(state, round); },
             [&](int round) { fastest = std::max(fastest, evaluate(state, round)); },
             [&](int round) { hand_over(round, take); });
    return fastest;
  }

 private:
  using Base = SplitBracket<V>;
  using Base::tube_, Base::ranks_, Base::timers_, Base::bracket_, Base::sweep_, Base::out_,
      Base::back_;

  int count() const { return static_cast<int>(sweep_.groups().size()); }
  // In a round each rank takes one group, but for the last, where they may run out.
  int takers(int round) const { return std::min(line_.size, count() - round * line_.size); }
  const Group& group_of(int round, int taker) const {
    return sweep_.groups()[round * line_.size + taker];
  }

  // For each ky, a message has the potentials and then the row of each plane.
  void send(const State<V>& state, int round) {
    const Timers::Scope timed(timers_, phase::bracket);
    const int rows = tube_.ky.count;
    overlapped_for(ranks_.all, Index{takers(round)} * rows, [&](Index task) {
      const auto [taker, ky] = std::div(static_cast<int>(task), rows);
      const Group& group = group_of(round, taker);
      ComplexOf<V>* to = out_[round % 2].row_with(taker, ky);
      bracket_.potentials(state, group, ky, to);
      for (int i = 0; i < group.count; ++i) {
        std::copy_n(state.plane(group.plane(i)) + ky * row_, row_, to + tube_.nkx + i * row_);
      }
    });
    out_[round % 2].start();
  }

  double evaluate(const State<V>& state, int round) {
    auto &out = out_[round % 2], &back = back_[round % 2];
    this->finish(out);
    const Timers::Scope timed(timers_, phase::bracket);
    double speed = 0;
    if (line_.coordinate < takers(round)) {
      const int planes = group_of(round, line_.coordinate).count, packs = tube_.template packs<V>();
      const LinesOf<V> rows{out.columns(0), out.row_stride()};
      const LinesOf<V> terms{back.columns(0), back.row_stride()};
      speed = bracket_.prepare(rows, planes, gradients_.data());
      overlapped_for(ranks_.all, Index{planes} * packs, [&](Index task) {
        const auto [plane, k] = std::div(static_cast<int>(task), packs);
        bracket_.evaluate(rows.from(tube_.nkx + plane * row_ + k).read_only(), gradients_.data(),
                          plane, state.velocities()[k].v, terms.from(plane * row_ + k));
      });
    }
    back.start();
    return speed;
  }

  void hand_over(int round, const TakeBracket<V>& take) {
    this->finish(back_[round % 2]);
    sweep_.await_halos(Index{round} * line_.size + takers(round) - 1);
    const int most = sweep_.largest_group();
    overlapped_for(ranks_.all, Index{takers(round)} * most, [&](Index task) {
      const auto [taker, plane] = std::div(static_cast<int>(task), most);
      const Group& group = group_of(round, taker);
      for (int ky = 0; ky < tube_.ky.count && plane < group.count; ++ky) {
        take(group.plane(plane), ky, ky + 1, back_[round % 2].row_with(taker, ky) + plane * row_);
      }
    });
  }

  RankLine line_;
  Index row_;  // the vectors in one ky of a plane
  Array<typename Bracket<V>::Gradient> gradients_;
};

}  // namespace alfven::gyrokinetic
