// A nonlinear run: one solver, its clock and the control of its step.
#pragma once

#include "models/gyrokinetic/simulation.hpp"

namespace alfven::gyrokinetic {

struct StepControl {
  bool adaptive;
  double largest;   // the fixed step, or the limit from all terms but the bracket
  double substep;   // the limit from the linear terms, if they may take shorter steps than that
  double courant;   // cells that the fastest particle may cross in a step
  double interval;  // time between looks at the limit
  double collision_interval;  // time for which the Coulomb collisions may be put off
};

struct Clock {
  long step = 0;
  double time = 0, dt = 0, next_look = 0;
  double uncollided = 0;  // the time that the collisions lag behind
};

// The largest potential on this rank, for saying where a run blew up.
struct Peak {
  double squared = 0;
  Index place = 0;  // in [z][mode]
};

class Turbulence {
 public:
  Turbulence(Solver& solver, const Ranks& ranks, StepControl control)
      : solver_(solver), ranks_(ranks), control_(control) {}

  // Chooses the first step. The fields must be in line with h.
  void begin();

  // Stops early once the time reaches `until`. Returns false, on all ranks, if phi runs away.
  bool advance(long steps, double until);

  Clock clock;
  Peak last_finite_peak;

 private:
  bool inspect();

  Solver& solver_;
  const Ranks& ranks_;
  StepControl control_;
};

}  // namespace alfven::gyrokinetic
