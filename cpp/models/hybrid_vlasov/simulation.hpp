// The leapfrog of the hybrid-Vlasov equations: positions and B are at whole steps, and the
// velocities half a step ahead.
#pragma once

#include <memory>

#include "models/hybrid_vlasov/step/adjustment.hpp"
#include "models/hybrid_vlasov/step/boundaries.hpp"
#include "models/hybrid_vlasov/step/field_solver.hpp"
#include "models/hybrid_vlasov/step/step_control.hpp"
#include "models/hybrid_vlasov/step/translation.hpp"

namespace alfven::hybrid_vlasov {

struct Clock {
  long step = 0, field_subcycles = 0;  // the second of the last step
  double time = 0, dt = 0;
};

enum class Failure { none, not_finite, wall, courant, short_step, subcycles };

// Methods are collective, unless they only give access.
class Simulation {
 public:
  // `space` has no cells yet. The fields belong to as many of the first ranks as `cuts` make boxes.
  Simulation(Setup setup, Space space, Communicator comm, Subdomain::Cuts cuts,
             TaskGraph::Options options);

  // After f has been loaded: chooses the step, and puts the velocities half of it ahead.
  Failure begin();

  // After f, B1 and the clock have been read from a checkpoint.
  void resume();

  // Takes steps until one fails or reaches `until`.
  Failure advance(long steps, double until);

  // One phase of a step by itself.
  void run_alone(std::string_view phase);

  // Moves the cells to new owners.
  void redistribute(std::vector<std::int32_t> owners);

  // For the output: `observed` gets E and div B1, and the mesh's forces are brought up to date.
  void observe(FieldView observed);

  // Takes values of this rank's cells to the mesh, boundary cells included.
  void to_mesh(std::span<const double> values, int components, FieldView field);

  const Setup& setup() const { return setup_; }
  Space& space() { return space_; }
  TaskGraph& tasks() { return tasks_; }
  FieldSolver* fields() { return fields_.get(); }
  const Timers& timers() const { return timers_; }

  Clock clock;
  Rates rates{};
  std::vector<Budget> budgets;  // of each population, in particles
  Ledger ledger;                // in J

 private:
  // All that depends on who owns which cell.
  struct Plans {
    explicit Plans(Simulation& simulation);

    std::vector<Distribution> copies;
    std::unique_ptr<Translation> translation;
    Adjustment adjustment;
    Boundaries boundaries;
    Halo to_mesh, from_mesh;
  };

  Failure step();
  void translate();
  void advance_fields();
  void accelerate_all(double duration, double inflow_time);
  void accelerate_and_adjust(double duration, double inflow_time);
  double ion_energy() const;
  double pressure_power() const;
  Failure settle_step();
  void measure_all();
  void note_sources(int which, bool centred = false);
  void send_sources();
  void fetch_forces();
  void collect_budgets();

  const Setup setup_;
  const Communicator comm_;
  Space space_;
  Timers timers_;
  TaskGraph tasks_;
  Subdomain box_;  // of the fields; that of rank 0 if this one has none
  std::unique_ptr<FieldSolver> fields_;
  std::unique_ptr<Plans> plans_;
  std::vector<double> sources_, forces_;  // [cell][component]
  std::vector<Budget> pending_;           // this rank's, in units of a stored value
  Ledger pending_energy_;                 // this rank's, as a sum of densities
  double field_waves_ = 0;
  std::atomic<bool> endless_subcycles_ = false;
};

}  // namespace alfven::hybrid_vlasov
