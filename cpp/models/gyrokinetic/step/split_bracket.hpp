// What the two ways to form the bracket share, where ranks split ky. In both, slices of the planes
// go out to other ranks and come back, and follow each other through this as a pipeline.
#pragma once

#include <functional>
#include <vector>

#include "models/gyrokinetic/step/bracket.hpp"

namespace alfven::gyrokinetic {

using OnPlane = std::function<void(Plane)>;

inline Use use_of(const OnPlane& done) { return done ? Use::at_once : Use::later; }

template <class V>
class SplitBracket {
 public:
  SplitBracket(const Tube& tube, const Ranks& ranks, Timers& timers, const Bracket<V>& bracket,
               const std::vector<Group>& groups)
      : tube_(tube), ranks_(ranks), timers_(timers), bracket_(bracket), groups_(groups) {}
  SplitBracket(const SplitBracket&) = delete;
  SplitBracket& operator=(const SplitBracket&) = delete;
  virtual ~SplitBracket() = default;

  // As Stepper::form_bracket. Returns this rank's largest advection speed.
  virtual double run(const State<V>& state, ComplexOf<V>* term, const OnPlane& done) = 0;

 protected:
  void finish(auto& messages) {
    const Timers::Scope timed(timers_, phase::transposes);
    messages.finish();
  }

  const Tube& tube_;
  const Ranks& ranks_;
  Timers& timers_;
  const Bracket<V>& bracket_;
  const std::vector<Group>& groups_;
};

}  // namespace alfven::gyrokinetic
