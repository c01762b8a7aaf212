// A flux limit, as the factor F on a flux that would be x times its limit without it:
//
//   F = 1 / (1 + |x|) for heat,    F = 1 / sqrt(1 + x^2) for all else
//
// In a collisionless plasma the limited flux w = F x is nearly a step function of x, on which
// Newton's method fails. So a move takes a line between the tangent and the secant through 0, as in
// the primal-dual method of Chan, Golub and Mulet, SIAM J. Sci. Comput. 20, 1964 (1999). A `lag` of
// 0 is the tangent. It follows from how far the last line missed, so it ends at 0.
#pragma once

#include <algorithm>
#include <cmath>

namespace alfven::edge {

struct FluxLimit {
  bool of_heat;

  double factor(double x) const { return 1 / (of_heat ? 1 + std::abs(x) : std::sqrt(1 + x * x)); }

  // w / x on the line that starts from `held`.
  double on_line(double x, double held, double lag) const {
    const double before = factor(held), tangent = of_heat ? before : before * before;
    const double slope = before * (lag + (1 - lag) * tangent);
    return x == 0 ? slope : slope + (before - slope) * held / x;
  }

  // A factor with the same slope, for a flux that must not change its sign.
  double blended(double x, double held, double lag) const {
    return std::lerp(factor(x), factor(held), lag);
  }

  double next_lag(double x, double held, double lag) const {
    constexpr double fastest_fall = 0.2;
    return std::clamp(1 - on_line(x, held, lag) / factor(x), fastest_fall * lag, 1.0);
  }
};

// The factor that bounds a free path, far beyond any connection length. In a near vacuum the
// limited fluxes would else be step functions to rounding.
inline double free_path_factor(double squared_path) {
  constexpr double longest_path = 300;
  const double excess = squared_path / (longest_path * longest_path);
  return 1 / std::sqrt(std::sqrt(1 + excess * excess));
}

inline constexpr FluxLimit smooth_limit{false};

}  // namespace alfven::edge
