// What the two schemes share. Both are the same predictor-corrector of second order: half a step
// in the present potential gives the potential in which f then takes the whole step.
#pragma once

#include "core/timers.hpp"
#include "models/drift_kinetic/step/moments.hpp"
#include "models/drift_kinetic/terms/field.hpp"

namespace alfven::drift_kinetic {

class Scheme {
 public:
  Scheme(const Scheme&) = delete;
  Scheme& operator=(const Scheme&) = delete;
  virtual ~Scheme() = default;

  // `field` is that of f before and after. Returns whether it is finite.
  virtual bool step(double dt) = 0;

  // One step in the field as it stands.
  virtual void transport(double dt) = 0;

  // One phase of a step by itself, on one rank.
  void run_alone(std::string_view phase, double dt) {
    if (phase == "density") return moments.density(f, field.density);
    if (phase != "field") return run_own_phase(phase, dt);
    field.solve();
  }

  // The field of f.
  bool solve_field() {
    timers.time(density_phase, [&] { moments.density(f, field.density); });
    return solve_from_parts();
  }

  const Communicator comm;
  const Mesh mesh;
  Distribution f;
  Field field;
  Moments moments;
  Volume kinetic;  // for diagnostics
  Timers timers;

 protected:
  enum Phase : int { density_phase, field_phase, message_phase, first_own_phase };

  Scheme(Communicator ranks, Mesh grid, bool aligned, std::vector<std::string> own_phases)
      : comm(std::move(ranks)),
        mesh(std::move(grid)),
        f(mesh),
        field(mesh, aligned),
        moments(mesh),
        kinetic(mesh),
        timers(with_shared(std::move(own_phases))) {}

  virtual void run_own_phase(std::string_view phase, double dt) = 0;

  // The density is the sum of what the ranks hold.
  bool solve_from_parts() {
    timers.time(message_phase, [&] { comm.sum(field.density.doubles(), "density sum"); });
    const Timers::Scope scope(timers, field_phase);
    return field.solve();
  }

 private:
  static std::vector<std::string> with_shared(std::vector<std::string> phases) {
    phases.insert(phases.begin(), {"density", "field", "communication"});
    return phases;
  }
};

}  // namespace alfven::drift_kinetic
