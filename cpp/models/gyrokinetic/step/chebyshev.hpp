// exp(t L) for an operator L whose eigenvalues lie in [-rate, 0], as the polynomial
//
//   1 + sum_k c_k (T_k(1 + 2 L / rate) - 1),   k = 1, 2, ...
//
// It keeps whatever L conserves, and it damps for any t. It needs about 3 sqrt(rate t) terms.
#pragma once

#include <vector>

#include "models/gyrokinetic/terms/bessel.hpp"

namespace alfven::gyrokinetic {

// c_1, c_2, ... The whole series has c_k = 2 exp(-a) I_k(a), with a = rate t / 2.
inline void chebyshev_exponential(double rate_times_t, std::vector<double>& c) {
  constexpr double tolerance = 1e-3;  // on the slope at L = 0, which is sum_k k^2 c_k = a
  const double a = rate_times_t / 2;
  c.resize(a > 0 ? last_bessel_order(a) : 0);
  double ratio = 0;
  for (int k = static_cast<int>(c.size()); k > 0; --k) c[k - 1] = ratio = bessel_ratio(k, a, ratio);
  double term = 2 * (1 - one_less_gamma_0(a)), slope = 0;
  int terms = 0;
  for (; terms < std::ssize(c) && slope < (1 - tolerance) * a; ++terms) {
    c[terms] = term *= c[terms];
    slope += term * (terms + 1) * (terms + 1);
  }
  c.resize(terms);
  for (double& coefficient : c) coefficient *= a / slope;  // so that slow rates are exact
}

}  // namespace alfven::gyrokinetic
