// A stage's pass over some ky of one plane: dh/dt, the update of h, and its moments in one loop.
#pragma once

#include "models/gyrokinetic/step/runge_kutta.hpp"
#include "models/gyrokinetic/step/state.hpp"

namespace alfven::gyrokinetic {

// dh/dt is the linear terms, and the bracket unless that is null. It begins with the first ky.
template <class V>
void sweep_linear_terms(const State<V>& state, Plane plane, int first_ky, int end_ky,
                        const ComplexOf<V>* bracket, const StageUpdate<V>& update);

// dh/dt is the bracket alone.
template <class V>
void sweep_bracket(const State<V>& state, Plane plane, int first_ky, int end_ky,
                   const ComplexOf<V>* bracket, StageUpdate<V> update) {
  const ComplexOf<V>* h = state.plane(plane);
  const Velocities<V>* velocities = state.velocities();
  const Index nkx = state.tube.nkx, packs = state.tube.template packs<V>();
  for (Index mode = first_ky * nkx, i = mode * packs; mode < end_ky * nkx; ++mode) {
    for (int k = 0; k < packs; ++k, ++i) update.take(i, velocities[k], h[i], *bracket++);
    update.end_row(mode);
  }
}

}  // namespace alfven::gyrokinetic
