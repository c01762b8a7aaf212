// What the two ways to form the bracket share, where ranks split ky. In both, slices of the planes
// go out to other ranks and come back, and follow each other through this as a pipeline.
#pragma once

#include <functional>
#include <vector>

#include "models/gyrokinetic/step/bracket.hpp"
#include "parallel/transpose.hpp"

namespace alfven::gyrokinetic {

// take(plane, first ky, end ky, term) gets the bracket on those rows of a plane, laid out as h is.
template <class V>
using TakeBracket = std::function<void(Plane, int, int, const ComplexOf<V>*)>;

template <class V>
class SplitBracket {
 public:
  SplitBracket(const Tube& tube, const Ranks& ranks, Timers& timers, const Bracket<V>& bracket,
               Sweep& sweep)
      : tube_(tube), ranks_(ranks), timers_(timers), bracket_(bracket), sweep_(sweep) {
    const BracketPattern pattern(tube, ranks.grid, sweep.groups(), {lanes, lanes_of<V>});
    for (int slot = 0; slot < 2; ++slot) {
      out_.emplace_back(ranks.all, pattern.out, pattern.out.packed(slot));
      back_.emplace_back(ranks.all, pattern.back, pattern.back.packed(2 + slot).reversed());
    }
  }
  SplitBracket(const SplitBracket&) = delete;
  SplitBracket& operator=(const SplitBracket&) = delete;
  virtual ~SplitBracket() = default;

  // Hands over each row once the sweep's halos for it have arrived. Returns this rank's largest
  // advection speed.
  virtual double run(const State<V>& state, const TakeBracket<V>& take) = 0;

 protected:
  void finish(Transpose<ComplexOf<V>>& transpose) {
    const Timers::Scope timed(timers_, phase::transposes);
    transpose.finish();
  }

  const Tube& tube_;
  const Ranks& ranks_;
  Timers& timers_;
  const Bracket<V>& bracket_;
  Sweep& sweep_;
  std::vector<Transpose<ComplexOf<V>>> out_, back_;  // for even and odd slices
};

}  // namespace alfven::gyrokinetic
