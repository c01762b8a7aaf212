// Points and boxes of a mesh of up to three dimensions. An unused axis has the one index 0.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>

#include "core/threads.hpp"

namespace alfven {

using Point = std::array<int, 3>;

// From `low` up to, but without, `high`.
struct Box {
  Point low{}, high{};

  int extent(int axis) const { return std::max(high[axis] - low[axis], 0); }
  Index size() const { return Index{extent(0)} * extent(1) * extent(2); }

  bool holds(const Point& p) const {
    return p[0] >= low[0] && p[0] < high[0] && p[1] >= low[1] && p[1] < high[1] && p[2] >= low[2] &&
           p[2] < high[2];
  }

  bool holds(const Box& inner) const {
    return holds(inner.low) &&
           holds(Point{inner.high[0] - 1, inner.high[1] - 1, inner.high[2] - 1});
  }

  // Points are numbered with x running fastest.
  Index number(const Point& p) const {
    return (Index{p[2] - low[2]} * extent(1) + (p[1] - low[1])) * extent(0) + (p[0] - low[0]);
  }

  Point point(Index number) const {
    const Index row = number / extent(0);
    return {low[0] + static_cast<int>(number % extent(0)),
            low[1] + static_cast<int>(row % extent(1)), low[2] + static_cast<int>(row / extent(1))};
  }

  // The same box, but from `from` to `to` along one axis.
  Box with(int axis, int from, int to) const {
    Box changed = *this;
    changed.low[axis] = from;
    changed.high[axis] = to;
    return changed;
  }

  // The box of the tiles of this shape that cover it, and one of those tiles.
  Box tiles(const Point& shape) const {
    Box all;
    for (int axis = 0; axis < 3; ++axis) {
      all.high[axis] = (extent(axis) + shape[axis] - 1) / shape[axis];
    }
    return all;
  }

  Box tile(const Point& shape, const Point& place) const {
    Box one;
    for (int axis = 0; axis < 3; ++axis) {
      one.low[axis] = low[axis] + place[axis] * shape[axis];
      one.high[axis] = std::min(one.low[axis] + shape[axis], high[axis]);
    }
    return one;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int z = low[2]; z < high[2]; ++z) {
      for (int y = low[1]; y < high[1]; ++y) {
        for (int x = low[0]; x < high[0]; ++x) visit(Point{x, y, z});
      }
    }
  }
};

inline Box overlap(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a = a.with(axis, std::max(a.low[axis], b.low[axis]), std::min(a.high[axis], b.high[axis]));
  }
  return a;
}

// A box that holds both.
inline Box hull(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a = a.with(axis, std::min(a.low[axis], b.low[axis]), std::max(a.high[axis], b.high[axis]));
  }
  return a;
}

// Calls body(D) with the number of dimensions as a constant, so that 2-D does not pay for 3-D.
template <class Body>
decltype(auto) with_dimensions(int dimensions, const Body& body) {
  if (dimensions == 1) return body(std::integral_constant<int, 1>{});
  if (dimensions == 2) return body(std::integral_constant<int, 2>{});
  return body(std::integral_constant<int, 3>{});
}

inline Point operator+(const Point& a, const Point& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

inline Point operator-(const Point& a, const Point& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

}  // namespace alfven
