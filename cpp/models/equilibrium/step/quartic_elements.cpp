#include "models/equilibrium/step/quartic_elements.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace alfven::equilibrium {
namespace {

constexpr double overhang = 0.05;  // how far beyond the rim a quartic holds, in triangle heights

}  // namespace

QuarticElements::Shapes QuarticElements::shapes(const Barycentric& place) {
  std::array<std::array<double, degree + 1>, 3> factor{}, slope{};
  for (int c = 0; c < 3; ++c) {
    factor[c][0] = 1;
    for (int n = 0; n < degree; ++n) {
      const double next = (degree * place[c] - n) / (n + 1);
      factor[c][n + 1] = factor[c][n] * next;
      slope[c][n + 1] = slope[c][n] * next + factor[c][n] * degree / (n + 1);
    }
  }
  Shapes all{};
  for (int j = 0, node = 0; j <= degree; ++j) {
    for (int k = 0; j + k <= degree; ++k, ++node) {
      const int i = degree - j - k;
      const double by_first = slope[0][i] * factor[1][j] * factor[2][k];
      all[0][node] = factor[0][i] * factor[1][j] * factor[2][k];
      all[1][node] = factor[0][i] * slope[1][j] * factor[2][k] - by_first;
      all[2][node] = factor[0][i] * factor[1][j] * slope[2][k] - by_first;
    }
  }
  return all;
}

QuarticElements::QuarticElements(const Grid& grid, std::span<const int> triangles,
                                 std::span<const int> across)
    : rings_(grid.rings),
      r_(grid.r.begin(), grid.r.end()),
      z_(grid.z.begin(), grid.z.end()),
      angles_(r_.size()),
      triangles_(triangles.begin(), triangles.end()),
      across_(across.begin(), across.end()),
      places_(r_.size()) {
  for_each_node(rings_, [&](const Node& node) {
    const Index n = node.number();
    angles_[n] = node.index == 0 ? 0 : angle_of(r_[n], z_[n]);
  });
  for (Index n = 0; n < std::ssize(triangles_);) {
    for (int j = 0; j <= degree; ++j) {
      for (int k = 0; j + k <= degree; ++k, ++n) {
        const double second = 1.0 * j / degree, third = 1.0 * k / degree;
        places_.at(triangles_[n]) = {n / nodes, {1 - second - third, second, third}};
      }
    }
  }
}

// Anticlockwise round node 0, from node 1.
double QuarticElements::angle_of(double r, double z) const {
  const double cut_r = r_[1] - r_[0], cut_z = z_[1] - z_[0], dr = r - r_[0], dz = z - z_[0];
  const double angle = std::atan2(cut_r * dz - cut_z * dr, cut_r * dr + cut_z * dz);
  return angle < 0 ? angle + 2 * std::numbers::pi : angle;
}

// The place of a node that is close to a point.
QuarticElements::Place QuarticElements::near(double r, double z) const {
  const auto squared = [&](double at_r, double at_z) {
    return (at_r - r_[0]) * (at_r - r_[0]) + (at_z - z_[0]) * (at_z - z_[0]);
  };
  const double angle = angle_of(r, z), distance = squared(r, z);
  const auto on = [&](int ring) {
    const auto first = angles_.begin() + nodes_up_to(ring - 1);
    return std::upper_bound(first, first + 6 * Index{ring}, angle) - 1 - angles_.begin();
  };
  int low = 0, high = rings_ / degree;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    const Index node = on(degree * middle);
    (squared(r_[node], z_[node]) <= distance ? low : high) = middle;
  }
  return places_[on(degree * low + degree / 2)];
}

// Newton's method finds the place in a triangle. If that is outside, it goes on in the next one.
QuarticElements::Sample QuarticElements::at(std::span<const double> values, double r,
                                            double z) const {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  if (!std::isfinite(r + z)) return {none, none, none};
  auto [triangle, place] = near(r, z);
  for (int crossed = 0, strayed = 0, count = 0; count < 200; ++count) {
    const int* own = &triangles_[nodes * triangle];
    const Shapes shape = shapes(place);
    Sample at_r{}, at_z{}, value{};
    for (int n = 0; n < nodes; ++n) {
      for (int part = 0; part < 3; ++part) {
        at_r[part] += shape[part][n] * (r_[own[n]] - r);
        at_z[part] += shape[part][n] * (z_[own[n]] - z);
        value[part] += shape[part][n] * values[own[n]];
      }
    }
    const double jacobian = at_r[1] * at_z[2] - at_r[2] * at_z[1];
    const double second = (at_r[2] * at_z[0] - at_z[2] * at_r[0]) / jacobian,
                 third = (at_z[1] * at_r[0] - at_r[1] * at_z[0]) / jacobian;
    place = {place[0] - second - third, place[1] + second, place[2] + third};
    const Index side = std::ranges::min_element(place) - place.begin();
    const double least = place[side], step = std::abs(second) + std::abs(third);
    const int next = across_[3 * triangle + side];
    if (step < 1e-10 && least > (next < 0 || crossed > 12 ? -overhang : -1e-9)) {
      return {value[0] + second * value[1] + third * value[2],
              (value[1] * at_z[2] - value[2] * at_z[1]) / jacobian,
              (value[2] * at_r[1] - value[1] * at_r[2]) / jacobian};
    }
    if (least < -2 * overhang) {  // further out, the triangle's shape may fold
      for (double& share : place) share = std::max(share, -2 * overhang);
      const double sum = place[0] + place[1] + place[2];
      for (double& share : place) share /= sum;
      if (++strayed < 2) continue;
    } else if (step >= 1e-10 && (next < 0 || crossed > 12 || least > -step - 1e-9)) {
      continue;
    }
    if (next < 0 && step < 1e-10) break;
    if (next < 0) {  // beyond the rim, unless it is beyond another side too
      const Index other = (side + (place[(side + 1) % 3] < place[(side + 2) % 3] ? 1 : 2)) % 3;
      if (place[other] >= 0) break;
      triangle = across_[3 * triangle + other];
    } else {
      triangle = next;
    }
    if (triangle < 0 || ++crossed > 24) break;
    place = {1.0 / 3, 1.0 / 3, 1.0 / 3};
    strayed = 0;
  }
  return {none, none, none};
}

}  // namespace alfven::equilibrium
