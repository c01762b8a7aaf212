#include "parallel/ghosts.hpp"

#include <algorithm>

namespace alfven {
namespace {

// The owned layer on the side that `direction` points to, or the ghosts beyond it.
Box layer(const Subdomain& subdomain, Box box, const Point& direction, bool ghosts) {
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] == 0) continue;
    const int depth = subdomain.ghosts(axis);
    const int edge = direction[axis] < 0 ? box.low[axis] : box.high[axis] - depth;
    const int place = ghosts ? edge + depth * direction[axis] : edge;
    box = box.with(axis, place, place + depth);
  }
  return box;
}

Strip strip_of(const Storage& array, const Box& points) {
  const Box box = overlap(points, array.stored);
  const auto along = [&](int axis) { return Strip::Repeat{box.extent(axis), array.stride[axis]}; };
  const Index offset = box.low[0] + box.low[1] * array.stride[1] + box.low[2] * array.stride[2];
  const int longer = box.extent(1) > box.extent(2) ? 1 : 2;
  return {array.field,   array.origin + offset, box.extent(0),
          along(longer), along(3 - longer),     array.components};
}

}  // namespace

// Ghosts in one direction come from the opposite edge of the rank there. Both ranks list the
// directions in the same order, so the two ends of a message agree.
void add_ghosts(Pattern& pattern, const Subdomain& subdomain, const Box& owned,
                const Storage& array, Sides sides) {
  subdomain.directions().for_each([&](const Point& direction) {
    if (direction == Point{} || (sides == Sides::high && std::ranges::min(direction) < 0)) return;
    const Point opposite = Point{} - direction;
    if (const int from = subdomain.neighbour(direction); from != Subdomain::none) {
      pattern.receive(from, 0, strip_of(array, layer(subdomain, owned, direction, true)));
    }
    if (const int to = subdomain.neighbour(opposite); to != Subdomain::none) {
      pattern.send(to, 0, strip_of(array, layer(subdomain, owned, opposite, false)));
    }
  });
}

Pattern ghost_pattern(Pattern named, const Subdomain& subdomain, int components, Sides sides) {
  const Point depth{subdomain.ghosts(0), subdomain.ghosts(1), subdomain.ghosts(2)};
  const Box& nodes = subdomain.nodes();
  const Storage field{0,
                      {nodes.low - depth, nodes.high + depth},
                      0,
                      {1, subdomain.stride(1), subdomain.stride(2)},
                      {components, subdomain.field_size()}};
  add_ghosts(named, subdomain, nodes, field, sides);
  return named;
}

}  // namespace alfven
