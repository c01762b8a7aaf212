// A flux over a rectangle, as a sum of products of quintic B-splines on even knots.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/threads.hpp"

namespace alfven::equilibrium {

// One side of the rectangle. Its cells carry `cells + 5` B-splines, of which six cover each.
struct Knots {
  static constexpr int support = 6;
  double low, high;
  int cells;

  int splines() const { return cells + support - 1; }
  double spacing() const { return (high - low) / cells; }
  bool holds(double x) const { return x >= low && x <= high; }
};

class SplineFlux {
 public:
  // `coefficients` is [spline along R, spline along Z].
  SplineFlux(const Knots& r, const Knots& z, std::span<const double> coefficients);

  const Knots& r() const { return r_; }
  const Knots& z() const { return z_; }

  // Beyond the rectangle, the polynomials of its outermost cells go on.
  double value(double r, double z) const;
  using Sample = std::array<double, 3>;  // the value and its two derivatives
  Sample at(double r, double z) const;
  struct Curved {
    double value, by_r, by_z, rr, rz, zz;
  };
  Curved curved(double r, double z) const;

  // The two derivatives on the knots, as [R, Z].
  std::vector<std::array<double, 2>> gradients() const;

 private:
  template <int order>
  std::array<std::array<double, order + 1>, order + 1> derivatives(double r, double z) const;

  Knots r_, z_;
  std::vector<double> coefficients_;
};

// Galerkin's load: adds to each product of B-splines the sum of its values times the currents.
void deposit(const Knots& along_r, const Knots& along_z, std::span<const double> r,
             std::span<const double> z, std::span<const double> currents, std::span<double> load);

}  // namespace alfven::equilibrium
