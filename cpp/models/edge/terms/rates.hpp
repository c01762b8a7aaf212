// Atomic rates of all species on one uniform grid of ln ne and ln Te, so that one place in it
// serves them all. The logarithms are interpolated by Catmull-Rom cubics, whose slope is
// continuous.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/fields.hpp"
#include "core/threads.hpp"

namespace alfven::edge {

// Rate coefficients are in m^3/s, and that of radiation in eV m^3/s.
enum Process : int { ionisation, recombination, radiation, processes };

struct Axis {
  double first, step;
  int count;  // with a spare point at each end; 1 if nothing depends on this axis
  ALFVEN_FIELDS(first, step, count)

  struct Place {
    int first, count;
    std::array<double, 4> weights;
  };

  Place locate(double value) const {
    if (count == 1) return {0, 1, {1, 0, 0, 0}};
    const double at = (std::log(value) - first) / step;
    const double x = at > 1 ? std::min<double>(at, count - 2) : 1;
    const int i = std::min(int(x), count - 3);
    const double t = x - i, u = 1 - t;
    return {
        i - 1,
        4,
        {-t * u * u / 2, 1 + t * t * (1.5 * t - 2.5), 1 + u * u * (1.5 * u - 2.5), -u * t * t / 2}};
  }
};

struct Rates {
  Axis density, temperature;
  int species;
  std::vector<double> logarithms;  // [ne][Te][species][process]
  ALFVEN_FIELDS(density, temperature, species, logarithms)

  // The rates of the first `count` species, as [species][process].
  void evaluate(double ne, double te, int count, double* rates) const {
    const Axis::Place by_n = density.locate(ne), by_t = temperature.locate(te);
    const int values = count * processes;
    std::fill_n(rates, values, 0);
    for (int i = 0; i < by_n.count; ++i) {
      for (int j = 0; j < by_t.count; ++j) {
        const Index row = Index{by_n.first + i} * temperature.count + by_t.first + j;
        const double* from = &logarithms[row * species * processes];
        const double weight = by_n.weights[i] * by_t.weights[j];
        for (int k = 0; k < values; ++k) rates[k] += weight * from[k];
      }
    }
    for (int k = 0; k < values; ++k) rates[k] = rates[k] > absent ? std::exp(rates[k]) : 0;
  }

  static constexpr double absent = -180;
};

}  // namespace alfven::edge
