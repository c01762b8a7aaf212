// The neighbours of a row in z, mu and v. Every boundary condition is here, and none needs storage:
// a ghost row is built in cache when it is asked for.
#pragma once

#include <array>
#include <cstdlib>

#include "models/gyrokinetic/coefficients.hpp"
#include "models/gyrokinetic/differences.hpp"

namespace alfven::gyrokinetic {

// What the terms read. The ghosts that come from other ranks must be current.
struct State {
  const Tube& tube;
  const Coefficients& coefficients;
  const ComplexPack* h;
  const Complex* v_ghosts;   // [plane][mode][-2, -1, nv, nv + 1], where ranks split v
  const Potentials* fields;  // [z][mode], with ghosts
};

// A row of h, with the fields that it feels.
struct Row {
  const ComplexPack* h;
  Complex psi;  // J0 phi
  Complex a;    // E v_s J0 A / F(v), so that f = h - v F a
};

// A row at the same z and mode, and so with the same fields.
struct RowInMu {
  const ComplexPack* h;
  double j0, response;
};

class Stencil {
 public:
  ALFVEN_INLINE Stencil(const State& state, Plane plane, LineEnd line_end)
      : state_(state),
        plane_(plane),
        line_end_(line_end),
        stored_(state.tube.stored(plane)),
        modes_(state.tube.modes()),
        packs_(state.tube.packs()),
        thermal_speed_(state.tube.species[plane.species].thermal_speed) {}

  ALFVEN_INLINE Row along_z(int n, int ky, int kx) const {
    if (n != 0 && side(n) != 0) return beyond_the_tube(n, ky, kx);
    return row(n, Index{ky} * state_.tube.nkx + kx);
  }

  // Even about u = 0. Beyond the top the weights are zero, so any row will do.
  ALFVEN_INLINE RowInMu along_mu(int n, Index mode) const {
    const Extent& mu = state_.tube.mu;
    const int own = mu.first + plane_.mu, other = std::abs(own + n);
    const Index plane = stored_ + (other < mu.total ? other - own : 0), i = plane * modes_ + mode;
    return {state_.h + i * packs_, state_.tube.j0[i], state_.coefficients.response(plane)};
  }

  // A copy of the row that runs one vector further each way, with the other ranks' velocities.
  const ComplexPack* with_v_ghosts(Index mode) const;

 private:
  // -1 if the level n away lies below the tube, 1 if above it.
  ALFVEN_INLINE int side(int n) const {
    const int global = state_.tube.z.first + plane_.z + n;
    return global < 0 ? -1 : static_cast<int>(global >= state_.tube.z.total);
  }

  // As it is stored, `levels` away in z.
  ALFVEN_INLINE Row row(int levels, Index mode) const {
    const Tube& tube = state_.tube;
    const Index plane = stored_ + Index{levels} * tube.mu.stored(), i = plane * modes_ + mode;
    const Potentials& fields = state_.fields[tube.stored_z(plane_.z + levels) * modes_ + mode];
    const double j0 = tube.j0[i], a_response = state_.coefficients.response(plane) * thermal_speed_;
    return {state_.h + i * packs_, j0 * fields.phi, (j0 * a_response) * fields.a};
  }

  ComplexPack* ghost_row(int n) const;
  Row beyond_the_tube(int n, int ky, int kx) const;
  Row beyond_the_line(int n, Index mode) const;

  const State& state_;
  Plane plane_;
  LineEnd line_end_;
  Index stored_, modes_;
  int packs_;
  double thermal_speed_;
};

}  // namespace alfven::gyrokinetic
