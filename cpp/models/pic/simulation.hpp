// The cycle of the energy-conserving semi-implicit method: Lapenta, J. Comput. Phys. 334, 349
// (2017). The state is E, B and the velocities at one time, and the positions half a step later.
#pragma once

#include "core/timers.hpp"
#include "models/pic/step/deposit.hpp"
#include "models/pic/step/faces.hpp"
#include "models/pic/terms/gauss.hpp"
#include "models/pic/terms/maxwell.hpp"

namespace alfven::pic {

// What carries over when the ranks' boxes change, apart from fields and particles.
struct Progress {
  long step = 0;
  long iterations = 0;         // of the field solver, in all steps
  long cycles = 0;             // of its restarts; for timing alone, so not in a checkpoint
  long steps_at_rounding = 0;  // in which rounding kept it from its tolerance
  Ledger ledger;
};

enum class Failure { none, not_converged, not_finite, runaway };

class Simulation {
 public:
  // With `earlier`, its particles move over. Collective, as are the methods.
  Simulation(Setup setup, Communicator comm, Subdomain::Cuts cuts, bool overlap,
             Simulation* earlier);

  // After the fields have been set from outside. `acting_magnetic` is kept if it was set too.
  void synchronise(bool keep_acting_magnetic);

  // Takes steps until one fails.
  Failure advance(long steps);

  // One phase of a step by itself.
  void run_alone(std::string_view phase);

  Mesh& mesh() { return mesh_; }
  Particles& particles() { return particles_; }
  Deposit& deposit() { return deposit_; }
  const Timers& timers() const { return timers_; }

  Progress progress;
  Gmres::Report last_solve{};

 private:
  Failure step();
  void solve_fields();
  Ledger update_fields();
  void push_all(const Faces& faces);
  void migrate(const Faces& faces);
  Failure settle_ledger(Ledger ledger);

  const Setup setup_;
  const Communicator comm_;
  Mesh mesh_;
  Particles particles_;
  Deposit deposit_;
  Maxwell maxwell_;
  GaussCorrection gauss_;
  Timers timers_;
};

}  // namespace alfven::pic
