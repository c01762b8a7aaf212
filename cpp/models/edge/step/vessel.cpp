#include "models/edge/step/vessel.hpp"

#include <algorithm>

namespace alfven::edge {
namespace {

// In m: how far the wall may lie within the mesh where they touch, and how far surfaces reach
// beyond their ends, so that no flight passes between two.
constexpr double overlap = 1e-4, reach = 1e-6;

}  // namespace

void Vessel::Surface::place(Flight& at, double distance) const {
  const double inner = std::clamp(distance, 1e-6 * length, (1 - 1e-6) * length);
  at.r = r + inner * along_r;
  at.z = z + inner * along_z;
}

Vessel::Hit Vessel::first_hit(const Flight& flight, bool from_wall) const {
  const Vector& v = flight.v;
  const double earliest = -overlap / std::sqrt(dot(v, v));
  const double horizontal = std::max(v.r * v.r + v.phi * v.phi, 1e-200);
  const double per_z = 1 / (v.z == 0 ? 1e-100 : v.z), nearest = -flight.r * v.r / horizontal;
  const auto square = [&](double t) {
    return flight.r * flight.r + horizontal * t * (t - 2 * nearest);
  };
  Hit first{1e30, -1};
  const auto meets = [&](const Box& box) {
    const double a = (box.low - flight.z) * per_z, b = (box.high - flight.z) * per_z;
    const double begin = std::max(std::min(a, b), earliest);
    const double end = std::min(std::max(a, b), first.time);
    return begin <= end && std::max(square(begin), square(end)) >= box.least_square &&
           square(std::clamp(nearest, begin, end)) <= box.most_square;
  };
  for (int node = 0; node < std::ssize(boxes);) {
    if (!meets(boxes[node])) {
      node = after[node];
      continue;
    }
    const int s = leaf[node++];
    if (s < 0) continue;
    const Surface& surface = surfaces[s];
    const bool face = nature[s] == open;
    const double time = flight.time_to(face ? surface.cone.reversed() : surface.cone);
    if (time >= first.time || time <= (face == from_wall ? earliest : 0)) continue;
    Flight there = flight;
    there.move(time);
    const double foot = surface.foot(there);
    if (foot > -reach && foot < surface.length + reach) first = {time, s};
  }
  return first;
}

}  // namespace alfven::edge
