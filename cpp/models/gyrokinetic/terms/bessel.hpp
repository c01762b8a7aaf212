// Modified Bessel functions, from the ratios of one order to the one below.
#pragma once

#include <cmath>
#include <numbers>

namespace alfven::gyrokinetic {

// Beyond this order I_k(x) / I_0(x) is below rounding.
inline int last_bessel_order(double x) { return 12 + static_cast<int>(9 * std::sqrt(x)); }

// I_k / I_(k-1), given I_(k+1) / I_k. Downwards, the recurrence forgets its start.
inline double bessel_ratio(int k, double x, double above) { return x / (2 * k + x * above); }

// 1 - exp(-b) I_0(b), with no cancellation at small b: exp(b) is I_0 + 2 (I_1 + I_2 + ...).
inline double one_less_gamma_0(double b) {
  if (b < 1e3) {
    double ratio = 0, sum = 0;
    for (int k = last_bessel_order(b); k > 0; --k) {
      ratio = bessel_ratio(k, b, ratio);
      sum = ratio * (1 + sum);
    }
    return 2 * sum / (1 + 2 * sum);
  }
  double series = 1;
  for (int k = 4; k > 0; --k) series = 1 + series * (2 * k - 1) * (2 * k - 1) / (8 * k * b);
  return 1 - series / std::sqrt(2 * std::numbers::pi * b);
}

}  // namespace alfven::gyrokinetic
