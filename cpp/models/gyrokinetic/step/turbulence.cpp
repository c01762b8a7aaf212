#include "models/gyrokinetic/step/turbulence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace alfven::gyrokinetic {

void Turbulence::begin() {
  clock.dt = control_.adaptive ? 0 : control_.largest;
  if (control_.adaptive) solver_.measure_advection();
  inspect();
}

bool Turbulence::advance(long steps, double until) {
  for (long taken = 0; taken < steps && (taken == 0 || clock.time < until); ++taken) {
    clock.uncollided += clock.dt;
    const bool collides = clock.uncollided + clock.dt > control_.collision_interval;
    const int substeps = static_cast<int>(std::ceil(clock.dt / control_.substep - 1e-9));
    solver_.step(clock.dt, {substeps, collides ? std::exchange(clock.uncollided, 0) : 0});
    clock.time += clock.dt;
    ++clock.step;
    if (!inspect()) return false;
  }
  return true;
}

// Checks the potential and sets the next step.
bool Turbulence::inspect() {
  Peak peak;
  bool finite = true;
  const std::span<const Potentials> fields = solver_.fields().owned();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const double squared = dot(fields[i].phi, fields[i].phi);
    finite = finite && std::isfinite(squared);
    if (squared > peak.squared) peak = {squared, static_cast<Index>(i)};
  }
  std::array worst{finite ? 0.0 : 1.0, solver_.advection_speed()};
  ranks_.all.max(worst);
  if (worst[0] > 0) return false;
  last_finite_peak = peak;

  if (control_.adaptive && clock.time >= clock.next_look) {
    // A step within 20% of the limit is kept, so that it stays the same for long stretches.
    double limit = std::min(control_.largest, control_.courant / worst[1]);
    // A last substep that is under half as long as it could be is not worth its cost.
    if (limit > control_.substep) {
      limit = std::min(limit, control_.substep * std::round(limit / control_.substep));
    }
    if (std::abs(clock.dt - limit) > 0.2 * limit) clock.dt = limit;
    clock.next_look = clock.time + control_.interval;
  }
  // Under an adaptive step a runaway would never overflow: the step would shrink for ever instead.
  return clock.dt > 1e-4 * control_.substep;
}

}  // namespace alfven::gyrokinetic
