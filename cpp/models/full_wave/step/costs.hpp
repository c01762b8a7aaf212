// The step limit and the operations of a step, both from the terms.
#pragma once

#include <algorithm>
#include <span>

#include "models/full_wave/step/yee.hpp"
#include "models/full_wave/terms/plasma_current.hpp"
#include "models/full_wave/terms/pml.hpp"

namespace alfven::full_wave {

// The leapfrog is stable while w dt < 2, where w^2 = c^2 k^2 + wp^2. Returns the largest w dt / 2
// over points at which the two currents have these (wp dt / 2)^2.
inline double step_over_limit(const Xyz<double>& courant, bool time_centred,
                              std::span<const std::array<double, 2>> cold_and_hot) {
  const auto of_cold =
      time_centred ? TimeCentredCurrent::largest_frequency : LeapfrogCurrent::largest_frequency;
  double plasma = 0;
  for (const auto& [cold, hot] : cold_and_hot) {
    plasma = std::max(
        plasma, std::pow(of_cold(cold), 2) + std::pow(LeapfrogCurrent::largest_frequency(hot), 2));
  }
  const double light = Faraday::largest_frequency(courant) * Ampere::largest_frequency(courant);
  return std::sqrt(light + plasma) / 2;
}

// Floating-point operations in one step of one cell.
struct Operations {
  int fields, current;
  int pml;  // for each component that has a derivative across the layer
};

inline Operations count_operations(int dimensions, Waves waves) {
  return with_components(dimensions, waves, []<class C>(C) {
    Counted x = Counted::varying();
    const Xyz<Counted> v{x, x, x};
    const auto rise = [&](int /*c*/, int /*axis*/) { return x - x; };
    const auto fields = [&] {
      C::each_h([&](int c) { Faraday::advanced<C>(c, x, v, rise); });
      C::each_e([&](int c) { Ampere::advanced<C>(c, x, v, rise); });
    };
    const auto current = [&] {
      LeapfrogCurrent::advanced<C>(v, v, v, Medium<Counted>{x, x, v});
      C::each_e([&](int /*c*/) { LeapfrogCurrent::acted_on(x, x, x); });
    };
    return Operations{Counted::operations_in(fields), Counted::operations_in(current),
                      Counted::operations_in([&] { Pml::stretched(x, x, x); })};
  });
}

}  // namespace alfven::full_wave
