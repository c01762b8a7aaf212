// A linear run. Each ky has its own solver, step and stopping test, so it advances in cache.
#pragma once

#include <span>
#include <vector>

#include "models/gyrokinetic/simulation.hpp"
#include "models/gyrokinetic/step/frequency.hpp"

namespace alfven::gyrokinetic {

class LinearMode {
 public:
  // A step of the run is `substeps` of `dt`. With a `stop_tolerance` of 0 the mode never stops.
  // Flow shear brings the mode back to the same place on the field line in a `period`, or else 0.
  LinearMode(Solver& solver, const Ranks& ranks, double dt, int substeps, double stop_tolerance,
             double period);

  bool stopped() const { return stop_tolerance_ > 0 && record.converged(stop_tolerance_); }
  std::complex<double> frequency() const { return record.frequency(period_); }
  bool finite() const { return finite_; }
  int substeps() const { return substeps_; }

  // Returns the steps taken, which are fewer if the mode stopped or went non-finite.
  long advance(long steps);

  FrequencyRecord record;  // of the chain that starts through kx = 0

 private:
  int chain_of(int kx) const;
  void substep();
  void rescale(std::span<const double> squares);

  Solver& solver_;
  const Ranks& ranks_;
  double dt_;
  int substeps_;
  double stop_tolerance_, period_;
  bool finite_ = true;
  int chains_;
  std::vector<Complex> previous_phi_;
  std::vector<double> sums_, factors_;
};

// Advances the modes over the threads. Returns the most steps that any took.
long advance_modes(std::span<LinearMode*> modes, const Ranks& ranks, long steps);

}  // namespace alfven::gyrokinetic
