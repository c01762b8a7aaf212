// The neighbours of a row in z, mu and v. Every boundary condition is here, and none needs storage:
// a ghost row is built in cache when it is asked for.
#pragma once

#include <array>
#include <cstdlib>

#include "models/gyrokinetic/step/coefficients.hpp"

namespace alfven::gyrokinetic {

// What the terms read. The ghosts that come from other ranks must be current.
struct State {
  const Tube& tube;
  const Coefficients& coefficients;
  const ComplexPack* h;
  const Complex* v_ghosts;   // [plane][mode][-2, -1, nv, nv + 1], where ranks split v
  const Potentials* fields;  // [z][mode], with ghosts
  const Complex* b;          // likewise, if the tube is compressible
};

class Stencil {
 public:
  ALFVEN_INLINE Stencil(const State& state, Plane plane, LineEnd line_end)
      : state_(state),
        plane_(plane),
        line_end_(line_end),
        stored_(state.tube.stored(plane)),
        nkx_(state.tube.nkx),
        modes_(state.tube.modes()),
        packs_(state.tube.packs()),
        levels_(around<3>([this](int n) ALFVEN_INLINE_LAMBDA { return level(n); })),
        shells_(around<2>([this](int n) ALFVEN_INLINE_LAMBDA { return shell(n); })) {}

  // Without `Compressible`, psi may lack its part of B.
  template <bool Compressible = false>
  ALFVEN_INLINE Row along_z(int n, int ky, int kx) const {
    if (n != 0 && levels_(n).side != 0) [[unlikely]]
      return beyond_the_tube(n, ky, kx);
    return row(levels_(n), Index{ky} * nkx_ + kx, Compressible);
  }

  template <bool Compressible>
  ALFVEN_INLINE RowInMu along_mu(int n, Index mode) const {
    const Shell& shell = shells_(n);
    return {shell.h + mode * packs_, shell.j0[mode], Compressible ? w_beside(shell.j0 + mode) : 0,
            shell.response};
  }

  // -1 or 1 if the field line begins or ends at this row, and otherwise 0.
  ALFVEN_INLINE int end_of_line(int ky, int kx) const {
    const int side = levels_(-1).side + levels_(1).side;
    const int image_kx = kx + side * state_.tube.twist[ky];
    return image_kx < 0 || image_kx >= nkx_ ? side : 0;
  }

  // A copy of the row that runs one vector further each way, with the other ranks' velocities.
  const ComplexPack* with_v_ghosts(Index mode) const;

 private:
  // Where the tables of a neighbouring plane begin. A row is short, so these are found only once.
  struct Level {
    const ComplexPack* h;
    const double* j0;
    const Potentials* fields;
    double a_response;
    int side;  // -1 if it lies below the tube and 1 if above; then it is the one at the other end
  };
  struct Shell {
    const ComplexPack* h;
    const double* j0;
    double response;
  };

  // W and B lie as J0 and the potentials do, so a Level needs no more addresses for them.
  ALFVEN_INLINE double w_beside(const double* j0) const {
    return state_.tube.w[j0 - state_.tube.j0.data()];
  }

  ALFVEN_INLINE Row row(const Level& level, Index mode, bool compressible) const {
    const double j0 = level.j0[mode];
    const Potentials& fields = level.fields[mode];
    Complex psi = j0 * fields.phi;
    if (compressible) psi += w_beside(level.j0 + mode) * state_.b[&fields - state_.fields];
    return {level.h + mode * packs_, psi, (j0 * level.a_response) * fields.a};
  }

  ALFVEN_INLINE Level level(int n) const {
    const Tube& tube = state_.tube;
    if (std::abs(n) > tube.z_reach()) return {};
    const int global = tube.z.first + plane_.z + n;
    const int side = global < 0 ? -1 : static_cast<int>(global >= tube.z.total);
    const int away = side == 0 || tube.z.is_split() ? n : n - side * tube.z.total;
    const Index plane = stored_ + Index{away} * tube.mu.stored();
    return {state_.h + plane * modes_ * packs_, tube.j0.data() + plane * modes_,
            state_.fields + tube.stored_z(plane_.z + away) * modes_,
            state_.coefficients.response(plane) * tube.species[plane_.species].thermal_speed, side};
  }

  // Even about u = 0. Beyond the top the weights are zero, so any plane will do; and no term asks
  // for another rank's unless there are ghosts.
  ALFVEN_INLINE Shell shell(int n) const {
    const Extent& mu = state_.tube.mu;
    const int other = std::abs(mu.first + plane_.mu + n), local = other - mu.first;
    const bool held = other < mu.total && local >= -mu.ghosts && local < mu.count + mu.ghosts;
    const Index plane = stored_ + (held ? local - plane_.mu : 0);
    return {state_.h + plane * modes_ * packs_, state_.tube.j0.data() + plane * modes_,
            state_.coefficients.response(plane)};
  }

  ComplexPack* ghost_row(int n) const;
  Row beyond_the_tube(int n, int ky, int kx) const;
  Row beyond_the_line(int n, Index mode) const;

  const State& state_;
  Plane plane_;
  LineEnd line_end_;
  Index stored_, nkx_, modes_, packs_;
  Around<Level, 3> levels_;
  Around<Shell, 2> shells_;
};

}  // namespace alfven::gyrokinetic
