// A function of R and Z, with its gradient, on curved triangles of 15 nodes each. The shape of a
// triangle is the same quartic of the barycentric coordinates as the function is.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "models/equilibrium/step/hexagons.hpp"

namespace alfven::equilibrium {

class QuarticElements {
 public:
  static constexpr int degree = 4, nodes = 15;
  using Barycentric = std::array<double, 3>;

  // The nodes' shape functions, and their derivatives by the second and the third coordinate.
  // Node (j, k) lies at (4 - j - k, j, k) / 4, and k runs fastest.
  using Shapes = std::array<std::array<double, nodes>, 3>;
  static Shapes shapes(const Barycentric& place);

  // `triangles` has the nodes of each, anticlockwise, and `across` the triangle opposite each
  // corner, or -1. Each ring must go once round node 0.
  QuarticElements(const Grid& grid, std::span<const int> triangles, std::span<const int> across);

  using Sample = std::array<double, 3>;  // the value and its two derivatives; NaN outside
  Sample at(std::span<const double> values, double r, double z) const;

  Index size() const { return std::ssize(r_); }

 private:
  struct Place {
    Index triangle;
    Barycentric within;
  };

  double angle_of(double r, double z) const;
  Place near(double r, double z) const;

  int rings_;
  std::vector<double> r_, z_, angles_;
  std::vector<int> triangles_, across_;
  std::vector<Place> places_;  // of the nodes, each in one of its triangles
};

}  // namespace alfven::equilibrium
