// Gill's fourth-order Runge-Kutta method, which needs one register p beside h.
#pragma once

#include <array>
#include <numbers>

#include "models/gyrokinetic/step/moments.hpp"

namespace alfven::gyrokinetic {

// With r = dt dh/dt: h = kept h + a r + b p, then p = c p + d r.
struct Stage {
  double a, b, c, d, kept = 1;
};

// Puts r in the place of h.
inline constexpr Stage rate_alone{1, 0, 0, 0, 0};

inline constexpr double gill_minus = 1 - std::numbers::sqrt2 / 2;
inline constexpr double gill_plus = 1 + std::numbers::sqrt2 / 2;
inline constexpr std::array<Stage, 4> gill_stages{{
    {0.5, 0, 0, 1},
    {gill_minus, -gill_minus, 1 - 3 * gill_minus, 2 * gill_minus},
    {gill_plus, -gill_plus, 1 - 3 * gill_plus, 2 * gill_plus},
    {1 / 6., -1 / 3., 0, 0},
}};

// Applies a stage to one plane, and takes the moments of the new h.
template <class V>
struct StageUpdate {
  Stage stage;
  double dt;
  ComplexOf<V>* new_h;
  ComplexOf<V>* p;
  RowAdder<V> moments;
  bool reads_p = stage.b != 0, writes_p = stage.d != 0;

  ALFVEN_INLINE void take(Index i, const Velocities<V>& at, const ComplexOf<V>& h,
                          const ComplexOf<V>& dh_dt) {
    prefetch(p[i]);
    prefetch(new_h[i]);
    // The first stage does not read p and the last does not write it: memory is the limit.
    ComplexOf<V> r = (dt * at.owned) * dh_dt;
    ComplexOf<V> old_p = reads_p ? p[i] : ComplexOf<V>{};
    // Where ranks split v, the spare lanes of h hold ghosts.
    ComplexOf<V> updated = (stage.kept * at.owned) * h + stage.b * old_p + stage.a * r;
    if (writes_p) store(p[i], stage.c * old_p + stage.d * r);
    store(new_h[i], updated);
    moments.add(at, updated);
  }

  ALFVEN_INLINE void end_row(Index mode) { moments.end_row(mode); }
};

}  // namespace alfven::gyrokinetic
