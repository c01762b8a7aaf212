// The complex frequency of a linear mode, and whether it has settled.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>

namespace alfven::gyrokinetic {

// Sums omega dt step by step, so that no frequency aliases, over windows that each last a twentieth
// of the time so far. The last four make about a fifth of the run, whatever the mode's time scale.
struct FrequencyRecord {
  struct Window {
    double duration = 0;
    std::complex<double> phase;  // the integral of omega
  };

  double elapsed = 0;
  Window open;
  std::array<Window, 4> closed;

  // `phase` is omega dt: the angle of phi's projection on its value a time dt earlier, and the
  // growth of its norm. With a `period`, that of flow shear, windows hold a whole number of them.
  void add(std::complex<double> phase, double dt, double period) {
    elapsed += dt;
    open.duration += dt;
    open.phase += phase;
    const double beyond = period > 0 ? std::fmod(elapsed, period) : 0;
    // Equal steps make exact ties, which rounding must not decide.
    if (open.duration * (1 + 1e-9) < elapsed / 20 || beyond >= dt) return;
    const Window next{beyond, phase * (beyond / dt)};
    std::shift_right(closed.begin(), closed.end(), 1);
    closed[0] = {open.duration - next.duration, open.phase - next.phase};
    open = next;
  }

  // After a change of the problem. The newest window stays, so that there still is a frequency.
  void forget_older_windows() { std::fill(closed.begin() + 1, closed.end(), Window{}); }

  std::complex<double> frequency(double period) const {
    const Window past = all_closed();
    if (period > 0 && past.duration > 0) return past.phase / past.duration;
    return (past.phase + open.phase) / (past.duration + open.duration);
  }

  // How far the windows' frequencies lie from their mean, over its size.
  double wander() const {
    if (closed.back().duration == 0) return std::numeric_limits<double>::infinity();
    const Window past = all_closed();
    const std::complex<double> mean = past.phase / past.duration;
    double furthest = 0;
    for (const Window& window : closed) {
      furthest = std::max(furthest, std::abs(window.phase / window.duration - mean));
    }
    return furthest / std::abs(mean);
  }

  // Only clear growth counts. A stable or marginal ky is a mixture that has no one frequency,
  // however steady it looks for a while.
  bool converged(double tolerance) const {
    constexpr double least_e_foldings = 0.5;
    return all_closed().phase.imag() >= least_e_foldings && wander() <= tolerance;
  }

 private:
  Window all_closed() const {
    Window total;
    for (const Window& window : closed) {
      total.duration += window.duration;
      total.phase += window.phase;
    }
    return total;
  }
};

}  // namespace alfven::gyrokinetic
