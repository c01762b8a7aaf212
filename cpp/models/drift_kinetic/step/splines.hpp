// Cubic splines on a uniform axis: a value is sum_j c_j B(x - j), with x in cells, and the
// coefficients solve (c_(j-1) + 4 c_j + c_(j+1)) / 6 = f_j. Each lane is a line of its own.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/simd.hpp"
#include "core/threads.hpp"

namespace alfven::drift_kinetic {

// The weights of the coefficients c_(i-1) to c_(i+2), at x = i + t.
template <class T>
ALFVEN_INLINE std::array<T, 4> spline_weights(T t) {
  const T u = 1 - t;
  return {u * u * u * (1.0 / 6), 2.0 / 3 - t * t * (1 - 0.5 * t), 2.0 / 3 - u * u * (1 - 0.5 * u),
          t * t * t * (1.0 / 6)};
}

ALFVEN_INLINE Pack floor(Pack x) {
  constexpr double no_fraction = 0x1.8p52;
  const Pack nearest = (x + no_fraction) - no_fraction;
  return nearest > x ? nearest - 1 : nearest;
}

ALFVEN_INLINE Pack clamp(Pack x, double low, double high) {
  return min(max(x, broadcast(low)), broadcast(high));
}

// A place on an axis, as its cell and the offset in it.
struct Place {
  Pack cell, offset;

  // The nearest place between two nodes. A lane that is not a number gives the first.
  ALFVEN_INLINE static Place within(Pack x, int first, int last) {
    x = clamp(x, first, last);
    const Pack cell = min(floor(x), broadcast(last - 1));
    return {cell, x - cell};
  }

  // Near the axis a foot may lie many turns away.
  ALFVEN_INLINE static Place around(Pack x, int period) {
    return within(x - double(period) * floor(x * (1.0 / period)), 0, period);
  }
};

// Lines that lie side by side: point j of line i is first[j * along + i * across].
struct Lines {
  Pack* first;
  Index along, count, across = 1;

  // Calls body(point j, point k) for each line.
  template <class Body>
  ALFVEN_INLINE void pairs(Index j, Index k, const Body& body) const {
    Pack* __restrict to = first + j * along;
    const Pack* __restrict from = first + k * along;
    for (Index i = 0; i < count; ++i) body(to[i * across], from[i * across]);
  }

  ALFVEN_INLINE void copy(Index j, Index k) const {
    pairs(j, k, [](Pack& to, Pack from) { to = from; });
  }
};

// Zero curvature at both ends. Turns f_0 to f_(n-1) into c_(-1) to c_n, in place.
class NaturalSpline {
 public:
  explicit NaturalSpline(int size) : pivots_(size) {
    for (int j = 1; j + 1 < size; ++j) pivots_[j] = 1 / (4 - pivots_[j - 1]);
  }

  void fit(const Lines& lines) const {
    eliminate(lines, 0, size());
    substitute(lines, 0, size());
    extend(lines, 0, 1);
    extend(lines, size() - 1, -1);
  }

  // The two sweeps over points `first` to `end`, for an axis that ranks share. They read the point
  // before and the point after. `lines` begins at point `origin`.
  void eliminate(const Lines& lines, int first, int end, int origin = 0) const {
    for (int j = std::max(first, 1); j < std::min(end, size() - 1); ++j) {
      const double pivot = pivots_[j];
      lines.pairs(j - origin, j - origin - 1,
                  [=](Pack& f, Pack before) { f = 6 * pivot * f - pivot * before; });
    }
  }

  void substitute(const Lines& lines, int first, int end, int origin = 0) const {
    for (int j = std::min(end, size() - 1) - 1; j >= std::max(first, 1); --j) {
      const double pivot = pivots_[j];
      lines.pairs(j - origin, j - origin + 1, [=](Pack& c, Pack after) { c -= pivot * after; });
    }
  }

  // The coefficient beyond an end point, from which the others lie in the direction `inward`.
  static void extend(const Lines& lines, int end, int inward) {
    lines.copy(end - inward, end + inward);
    lines.pairs(end - inward, end, [](Pack& c, Pack at_end) { c = 2 * at_end - c; });
  }

 private:
  int size() const { return static_cast<int>(pivots_.size()); }
  std::vector<double> pivots_;
};

// Turns f_0 to f_(n-1) into c_(-1) to c_(n+1), in place. The system is the product of two
// recurrences y_j = x_j + pole y_(j-1), one in each direction.
class PeriodicSpline {
 public:
  explicit PeriodicSpline(int size) : size_(size) {}

  void fit(const Lines& lines) const {
    sweep(lines, 1);
    sweep({lines.first + (size_ - 1) * lines.along, -lines.along, lines.count, lines.across},
          -6 * pole);
    lines.copy(-1, size_ - 1);
    lines.copy(size_, 0);
    lines.copy(size_ + 1, 1);
  }

 private:
  static constexpr double pole = std::numbers::sqrt3 - 2;
  static constexpr int reach = 30;  // pole^30 is below rounding

  // Point -1 first collects what the periodic images hand on to point 0.
  void sweep(const Lines& lines, double gain) const {
    double weight = gain * images_;
    lines.pairs(-1, size_ - 1, [=](Pack& y, Pack x) { y = weight * x; });
    for (int k = 2; k <= std::min(size_, reach); ++k) {
      weight *= pole;
      lines.pairs(-1, size_ - k, [=](Pack& y, Pack x) { y += weight * x; });
    }
    for (int j = 0; j < size_; ++j) {
      lines.pairs(j, j - 1, [=](Pack& x, Pack before) { x = gain * x + pole * before; });
    }
  }

  int size_;
  double images_ = 1 / (1 - std::pow(pole, size_));
};

}  // namespace alfven::drift_kinetic
