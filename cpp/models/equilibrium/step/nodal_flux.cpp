#include "models/equilibrium/step/nodal_flux.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace alfven::equilibrium {
namespace {

constexpr int terms = 5;
using Equations = std::array<std::array<double, terms + 1>, terms>;

// Solves normal equations, which need no pivoting.
std::array<double, terms> solve(Equations rows) {
  for (int k = 0; k < terms; ++k) {
    for (int row = k + 1; row < terms; ++row) {
      const double factor = rows[row][k] / rows[k][k];
      for (int column = k; column <= terms; ++column) rows[row][column] -= factor * rows[k][column];
    }
  }
  std::array<double, terms> x{};
  for (int k = terms - 1; k >= 0; --k) {
    for (int column = k + 1; column < terms; ++column)
      rows[k][terms] -= rows[k][column] * x[column];
    x[k] = rows[k][terms] / rows[k][k];
  }
  return x;
}

}  // namespace

NodalFlux::NodalFlux(const Grid& grid, std::span<const double> values, double curved_for)
    : rings_(grid.rings),
      axis_r_(grid.r[0]),
      axis_z_(grid.z[0]),
      cut_(std::atan2(grid.z[1] - axis_z_, grid.r[1] - axis_r_)),
      curved_for_(curved_for),
      nodes_(nodes_up_to(rings_)) {
  for_each_node(rings_, [&](const Node& node) {
    const Index n = node.number();
    const double r = grid.r[n] - axis_r_, z = grid.z[n] - axis_z_;
    nodes_[n] = {r, z, node.index == 0 ? 0 : angle_of(r, z), values[n], {}};
  });
  for_each_node(rings_, [&](const Node& node) { fit(node); });
}

double NodalFlux::angle_of(double r, double z) const {
  const double angle = std::atan2(z, r) - cut_;
  return angle < 0 ? angle + 2 * std::numbers::pi : angle;
}

// A node counts once for each path of two steps to it, so the nearer ones count for more.
void NodalFlux::fit(const Node& node) {
  Parabola& own = nodes_[node.number()];
  Equations equations{};
  const auto add = [&](const Node& other, double weight) {
    if (other.ring > rings_) return;
    const Parabola& there = nodes_[other.number()];
    const double dr = there.r - own.r, dz = there.z - own.z;
    const std::array row{dr, dz, dr * dr, dr * dz, dz * dz, there.value - own.value};
    for (int i = 0; i < terms; ++i) {
      for (int j = 0; j <= terms; ++j) equations[i][j] += weight * row[i] * row[j];
    }
  };
  for (const Node& neighbour : node.neighbours()) {
    if (neighbour.ring > rings_) continue;
    add(neighbour, 30);
    for (const Node& further : neighbour.neighbours()) add(further, 1);
  }
  own.terms = solve(equations);
}

NodalFlux::Sample NodalFlux::Parabola::at(double at_r, double at_z) const {
  const double dr = at_r - r, dz = at_z - z;
  const auto [by_r, by_z, rr, rz, zz] = terms;
  return {value + dr * (by_r + rr * dr + rz * dz) + dz * (by_z + zz * dz),
          by_r + 2 * rr * dr + rz * dz, by_z + 2 * zz * dz + rz * dr};
}

NodalFlux::Meeting NodalFlux::meet(int ring, double angle, double along_r, double along_z) const {
  if (ring == 0) return {nodes_.data(), nodes_.data(), 0, 0};
  const std::span on_ring(&nodes_[nodes_up_to(ring - 1)], 6 * Index{ring});
  const auto after = std::ranges::upper_bound(on_ring.subspan(1), angle, {}, &Parabola::angle);
  const Parabola &a = after[-1], &b = after == on_ring.end() ? on_ring.front() : *after;
  const double behind = a.r * along_z - a.z * along_r, ahead = along_r * b.z - along_z * b.r;
  return {&a, &b, behind / (behind + ahead), (a.r * b.z - a.z * b.r) / (behind + ahead)};
}

NodalFlux::Sample NodalFlux::at(double r, double z) const {
  r -= axis_r_;
  z -= axis_z_;
  const double distance = std::sqrt(r * r + z * z);
  if (!(distance > 0)) return nodes_[0].at(r, z);
  const double angle = angle_of(r, z), along_r = r / distance, along_z = z / distance;
  const auto on = [&](int ring) { return meet(ring, angle, along_r, along_z); };

  // Rings are about evenly spaced, so interpolation finds the two round the point in a few tries.
  int low = 0, high = rings_;
  Meeting inner = on(low), outer = on(high);
  while (high - low > 1 && distance < outer.distance) {
    const double share = (distance - inner.distance) / (outer.distance - inner.distance);
    const int ring =
        std::clamp(low + static_cast<int>(std::lround(share * (high - low))), low + 1, high - 1);
    const Meeting tried = on(ring);
    (tried.distance <= distance ? low : high) = ring;
    (tried.distance <= distance ? inner : outer) = tried;
  }

  const double curved = std::min(distance, outer.distance + curved_for_);
  const double outwards =
      std::min((distance - inner.distance) / (outer.distance - inner.distance), 1.0);
  Sample blend{};
  const auto add = [&](const Parabola* node, double weight) {
    const Sample sample = node->at(curved * along_r, curved * along_z);
    for (int i = 0; i < 3; ++i) blend[i] += weight * sample[i];
  };
  for (const auto& [meeting, weight] :
       {std::pair(inner, 1 - outwards), std::pair(outer, outwards)}) {
    add(meeting.before, weight * (1 - meeting.share));
    add(meeting.after, weight * meeting.share);
  }
  blend[0] += (distance - curved) * (blend[1] * along_r + blend[2] * along_z);
  return blend;
}

}  // namespace alfven::equilibrium
