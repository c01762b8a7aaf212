// The bracket where ranks split ky, and each has many planes. They swap rows of h, so that each has
// all ky of one group of planes; it forms the term as a single rank would, and sends the rows back.
// That moves under half as much as transposed_bracket.hpp does, and the transforms stay in cache.
// Rows leave from h itself and return into the term, so nothing is packed.
#pragma once

#include "models/gyrokinetic/step/split_bracket.hpp"
#include "parallel/exchange.hpp"

namespace alfven::gyrokinetic {

template <class V>
class ExchangedBracket : public SplitBracket<V> {
 public:
  ExchangedBracket(const Tube& tube, const Ranks& ranks, Timers& timers, const Bracket<V>& bracket,
                   const std::vector<Group>& groups)
      : SplitBracket<V>(tube, ranks, timers, bracket, groups),
        swaps_(tube, ranks.grid, groups, {lanes, lanes_of<V>}),
        line_(ranks.grid.along("xy")),
        row_(Index{tube.nkx} * tube.packs<V>()),
        gradients_(tube.x_points * bracket.gradients_per_x()) {
    for (int part = 0; part < line_.size; ++part) {
      const Extent rows = Extent::share(tube.ky.total, line_.size, part);
      owners_.insert(owners_.end(), rows.count, rows);
    }
    for (Slot& slot : slots_) {
      slot.own_potentials = Array<Value>(line_.size * tube.modes());
      slot.potentials = Array<Value>(Index{tube.ky.total} * tube.nkx);
      slot.guests = Array<Value>(groups.front().count * (tube.ky.total - tube.ky.count) * row_);
    }
  }

  double run(const State<V>& state, ComplexOf<V>* term, const OnPlane& done) override {
    double fastest = 0;
    pipeline(
        static_cast<int>(swaps_.out.size()), ranks_.overlap, [&](int round) { send(state, round); },
        [&](int round) { fastest = std::max(fastest, evaluate(state, round, term, use_of(done))); },
        [&](int round) { complete(round, done); });
    return fastest;
  }

 private:
  using Base = SplitBracket<V>;
  using Value = ComplexOf<V>;
  using Base::tube_, Base::ranks_, Base::bracket_, Base::groups_;

  // What a round needs while it is under way: the fields of PlaneSwaps, and its messages.
  struct Slot {
    Array<Value> guests, own_potentials, potentials;
    Shipment messages;
  };
  Slot& slot_of(int round) { return slots_[round % slots_.size()]; }

  void start(const Pattern& pattern, const Value* planes, Slot& slot) {
    // Only the term is written to.
    slot.messages.start(
        ranks_.all, pattern,
        {reinterpret_cast<double*>(const_cast<Value*>(planes)),  // NOLINT(*-const-cast)
         slot.guests.doubles().data(), slot.own_potentials.doubles().data(),
         slot.potentials.doubles().data()});
  }

  void send(const State<V>& state, int round) {
    Slot& slot = slot_of(round);
    const auto groups = swaps_.groups_of(round);
    overlapped_for(ranks_.all, std::ssize(groups) * tube_.ky.count, [&](Index task) {
      const auto [taker, ky] = std::div(static_cast<int>(task), tube_.ky.count);
      Value* to = taker == line_.coordinate ? &slot.potentials[(tube_.ky.first + ky) * tube_.nkx]
                                            : &slot.own_potentials[task * tube_.nkx];
      bracket_.potentials(state, groups[taker], ky, to);
    });
    start(swaps_.out[round], state.h, slot);
  }

  double evaluate(const State<V>& state, int round, Value* term, Use use) {
    Slot& slot = slot_of(round);
    this->finish(slot.messages);
    double speed = 0;
    if (const auto groups = swaps_.groups_of(round); line_.coordinate < std::ssize(groups)) {
      const Group& group = groups[line_.coordinate];
      const int packs = tube_.template packs<V>();
      speed = bracket_.prepare(slot.potentials.data(), group.count, gradients_.data());
      overlapped_for(ranks_.all, Index{group.count} * packs, [&](Index task) {
        const int plane = static_cast<int>(task) / packs, k = static_cast<int>(task) % packs;
        // The guests' rows make way for their term.
        const auto rows_of = [&]<class T>(T* own) {
          return [&, own](int ky) -> T* {
            const Extent& owner = owners_[ky];
            const Index place = (ky - owner.first) * row_ + k;
            if (owner.first == tube_.ky.first) {
              return own + tube_.stored(group.plane(plane)) * owner.count * row_ + place;
            }
            const Index before = swaps_.guests_before(owner);
            return &slot.guests[(before * group.count + plane * owner.count) * row_ + place];
          };
        };
        bracket_.evaluate(rows_of(state.h), gradients_.data(), plane, state.velocities()[k].v,
                          rows_of(term), use, bracket_.upcoming(state, group, plane, k));
      });
    }
    start(swaps_.back[round], term, slot);
    return speed;
  }

  void complete(int round, const OnPlane& done) {
    this->finish(slot_of(round).messages);
    if (!done) return;
    const auto groups = swaps_.groups_of(round);
    const int most = groups_.front().count;
    overlapped_for(ranks_.all, std::ssize(groups) * most, [&](Index task) {
      const auto [taker, plane] = std::div(static_cast<int>(task), most);
      if (plane < groups[taker].count) done(groups[taker].plane(plane));
    });
  }

  PlaneSwaps swaps_;
  RankLine line_;
  Index row_;                   // the vectors in one ky of a plane
  std::vector<Extent> owners_;  // for each ky, the rows of the rank that has it
  std::array<Slot, 3> slots_;   // one for each phase of the pipeline
  Array<typename Bracket<V>::Gradient> gradients_;
};

}  // namespace alfven::gyrokinetic
