// A stage's pass over some ky of one plane: dh/dt, the update of h, and its moments in one loop.
#pragma once

#include "models/gyrokinetic/step/runge_kutta.hpp"
#include "models/gyrokinetic/step/state.hpp"

namespace alfven::gyrokinetic {

// dh/dt is the linear terms. If `with_bracket`, that lies in the place of the new h and is added.
template <class V>
void sweep_linear_terms(const State<V>& state, Plane plane, int first_ky, int end_ky,
                        bool with_bracket, const StageUpdate<V>& update);

// dh/dt is that bracket alone.
template <class V>
void sweep_bracket(const State<V>& state, Plane plane, StageUpdate<V> update) {
  const ComplexOf<V>* h = state.plane(plane);
  const Velocities<V>* velocities = state.velocities();
  const Index modes = state.tube.modes(), packs = state.tube.template packs<V>();
  for (Index mode = 0, i = 0; mode < modes; ++mode) {
    for (int k = 0; k < packs; ++k, ++i) update.take(i, velocities[k], h[i], update.new_h[i]);
    update.end_row(mode);
  }
}

}  // namespace alfven::gyrokinetic
