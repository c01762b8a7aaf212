// Several steps in one pass over memory. Boxes here count vectors along x, and rows along y and z.
//
// A step's magnetic half reads up to one place ahead along each axis, and its electric half one
// behind. So a tile can take many steps in cache, if each step lies one place behind the last.
// Threads take strips of the last axis, which narrow with each step, and then the wedges between.
#pragma once

#include <algorithm>
#include <climits>

#include "core/box.hpp"

namespace alfven::full_wave {

class Tiles {
 public:
  Tiles(const Box& whole, int dimensions, const Point& shape)
      : whole_(whole), dimensions_(dimensions), shape_(shape) {}

  // Calls visit(step, box of the magnetic half, box of the electric half), covering all once.
  template <class Visit>
  void pass(int steps, const Visit& visit) const {
    const int axis = dimensions_ - 1, length = whole_.extent(axis);
    const int strips = std::clamp(length / (2 * steps + 2), 1, omp_get_max_threads());
    const auto cut = [&](Index strip) {
      if (strip == 0 || strip == strips) return strip == 0 ? INT_MIN / 2 : INT_MAX / 2;
      return whole_.low[axis] + static_cast<int>(length * strip / strips);
    };
    parallel_for(strips, [&](Index strip) {
      const int low = cut(strip), high = cut(strip + 1);
      sweep(steps, low, high, visit,
            [&](int step, int half) { return std::array{low + step + half, high - step - 1}; });
    });
    parallel_for(strips - 1, [&](Index wedge) {
      const int middle = cut(wedge + 1);
      sweep(steps, middle - 1, middle + steps + 1, visit, [&](int step, int half) {
        return std::array{middle - step - 1, middle + step + half};
      });
    });
  }

 private:
  // range(step, half) bounds the last axis. At step 0, tiles must cover it from `low` to `high`.
  template <class Visit, class Range>
  void sweep(int steps, int low, int high, const Visit& visit, const Range& range) const {
    const int axis = dimensions_ - 1;
    Box covered = overlap(whole_, whole_.with(axis, low, high));
    for (int a = 0; a < dimensions_; ++a) covered.high[a] += steps - 1;
    const Box places = covered.tiles(shape_);
    const auto take = [&](const Point& place) {
      Box tile = covered.tile(shape_, place);
      for (int step = 0; step < steps; ++step) {
        const Box inside = overlap(tile, whole_);
        const auto part = [&](int half) {
          const auto [from, to] = range(step, half);
          return overlap(inside, inside.with(axis, from, to));
        };
        visit(step, part(0), part(1));
        for (int a = 0; a < dimensions_; ++a)
          tile = tile.with(a, tile.low[a] - 1, tile.high[a] - 1);
      }
    };
    // Along the last axis first, where a tile finds most of its data left by the one before.
    for (int x = 0; x < places.high[0]; ++x) {
      for (int y = 0; y < places.high[1]; ++y) {
        for (int z = 0; z < places.high[2]; ++z) take({x, y, z});
      }
    }
  }

  Box whole_;
  int dimensions_;
  Point shape_;
};

}  // namespace alfven::full_wave
