// The neighbours of a row in z, mu and v. Every boundary condition is here, and none needs storage:
// a ghost row is built in cache when it is asked for.
#pragma once

#include <array>
#include <cstdlib>

#include "core/array.hpp"
#include "models/gyrokinetic/coefficients.hpp"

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

class Stencil {
 public:
  static constexpr int max_reach = 3;

  Stencil(const State& state, Plane plane, LineEnd line_end)
      : state_(state),
        plane_(plane),
        line_end_(line_end),
        packs_(state.tube.packs()),
        ghost_rows_(thread_scratch<ComplexPack, Stencil>(Index{2 * max_reach + 1} * (packs_ + 2))) {
    const Tube& tube = state.tube;
    for (int n = -tube.z_reach(); n <= tube.z_reach(); ++n) {
      const int global = tube.z.first + plane.z + n;
      const int side = global < 0 ? -1 : static_cast<int>(global >= tube.z.total);
      const int z = plane.z + n - (tube.z.is_split() ? 0 : side * tube.z.total);
      z_[max_reach + n] = source({plane.species, z, plane.mu}, side);
    }
    // Even about u = 0. Planes beyond the top have no weight, nor have any if nothing couples mu.
    const bool coupled = !tube.mu.is_split() || tube.mu.ghosts > 0;
    for (int n = -2; n <= 2; ++n) {
      const int global = std::abs(tube.mu.first + plane.mu + n);
      const int mu = coupled && global < tube.mu.total ? global - tube.mu.first : plane.mu;
      mu_[2 + n] = source({plane.species, plane.z, mu}, 0);
    }
  }

  ALFVEN_INLINE Row along_mu(int n, Index mode) const { return row(mu_[2 + n], mode); }
  double response_along_mu(int n) const { return mu_[2 + n].response; }

  ALFVEN_INLINE Row along_z(int n, int ky, int kx) const {
    const Source& plane = z_[max_reach + n];
    if (plane.side != 0) return beyond_the_tube(n, ky, kx);
    return row(plane, Index{ky} * state_.tube.nkx + kx);
  }

  // A copy of the row that runs one vector further each way, with the other ranks' velocities.
  const ComplexPack* with_v_ghosts(Index mode) const;

 private:
  struct Source {
    const ComplexPack* h;
    const double* j0;
    const Potentials* fields;
    double response, a_response;
    int side;  // -1 below the tube, 1 above it
  };

  Source source(Plane plane, int side) const {
    const Tube& tube = state_.tube;
    const Index stored = tube.stored(plane), modes = tube.modes();
    const double response = state_.coefficients.response(stored);
    return {.h = state_.h + stored * modes * packs_,
            .j0 = tube.j0.data() + stored * modes,
            .fields = state_.fields + tube.stored_z(plane.z) * modes,
            .response = response,
            .a_response = response * tube.species[plane.species].thermal_speed,
            .side = side};
  }

  ALFVEN_INLINE Row row(const Source& plane, Index mode) const {
    const double j0 = plane.j0[mode];
    const Potentials& fields = plane.fields[mode];
    return {plane.h + mode * packs_, j0 * fields.phi, (j0 * plane.a_response) * fields.a};
  }

  ComplexPack* ghost_row(int n) const { return ghost_rows_ + Index{max_reach + n} * (packs_ + 2); }
  Row beyond_the_tube(int n, int ky, int kx) const;
  Row beyond_the_line(int n, Index mode) const;

  const State& state_;
  Plane plane_;
  LineEnd line_end_;
  int packs_;
  ComplexPack* ghost_rows_;
  std::array<Source, 2 * max_reach + 1> z_;
  std::array<Source, 5> mu_;
};

}  // namespace alfven::gyrokinetic
