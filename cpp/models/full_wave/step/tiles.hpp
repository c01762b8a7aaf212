// Several steps in one pass over memory. Boxes here count vectors along x, and rows along y and z.
//
// A step's magnetic half reads up to one place ahead along each axis, and its electric half one
// behind. So a tile can take many steps in cache, if each step lies one place behind the last.
// Likewise a box can take them without its surroundings, if it narrows with each step. That leaves
// wedges at its faces, which widen. Threads take such boxes, and ranks while their halos travel.
#pragma once

#include <algorithm>
#include <climits>

#include "core/box.hpp"

namespace alfven::full_wave {

// The places that a part of a pass advances: a box whose faces may move with the steps.
class Region {
 public:
  explicit Region(const Box& fixed) : fixed_(fixed) {}

  // Its part that needs nothing below `low`, nor from `high` on.
  Region narrowing(int axis, int low, int high) const {
    Region part = *this;
    part.narrowing_ = overlap(narrowing_, narrowing_.with(axis, low, high));
    return part;
  }

  // Its part that is left between one that narrows below `low`, and one that does from `high` on.
  Region widening(int axis, int low, int high) const {
    Region part = *this;
    part.widening_ = overlap(widening_, widening_.with(axis, low, high));
    return part;
  }

  // The half is 0 for the magnetic one, and 1 for the electric.
  Box at(int step, int half) const {
    const auto each = [](int by) { return Point{by, by, by}; };
    const Point ahead = each(step + half), behind = each(step + 1);
    return overlap(overlap(fixed_, {narrowing_.low + ahead, narrowing_.high - behind}),
                   {widening_.low - behind, widening_.high + ahead});
  }

  static constexpr int far = INT_MAX / 4;
  static constexpr Box everywhere{{-far, -far, -far}, {far, far, far}};

  // The shortest side that has not narrowed to nothing after so many steps.
  static constexpr int narrowest(int steps) { return 2 * steps + 2; }

 private:
  Box fixed_, narrowing_ = everywhere, widening_ = everywhere;
};

class Tiles {
 public:
  // `settled` are the places that wait for no other rank. It reaches `far` where none is near.
  Tiles(const Box& whole, const Box& settled, int dimensions, const Point& shape)
      : whole_(whole), settled_(settled), dimensions_(dimensions), shape_(shape) {}

  // Calls visit(step, box of the magnetic half, box of the electric half), covering all once.
  template <class Visit>
  void pass(int steps, const Visit& visit) const {
    share(Region(whole_), dimensions_ - 1, steps, visit);
  }

  // Likewise, but all that can comes before wait(), which brings the halos.
  template <class Visit, class Wait>
  void pass(int steps, const Visit& visit, const Wait& wait) const {
    const auto inside_from = [&](int first_axis) {
      Region region(whole_);
      for (int a = first_axis; a < dimensions_; ++a)
        region = region.narrowing(a, settled_.low[a], settled_.high[a]);
      return region;
    };
    const int last = dimensions_ - 1;
    for (int a = 0; a <= last; ++a) {
      if (settled_.extent(a) >= Region::narrowest(steps)) continue;
      wait();
      return pass(steps, visit);
    }
    share(inside_from(0), last, steps, visit);
    wait();
    for (int a = 0; a <= last; ++a) {
      const int along = a < last ? last : std::max(last - 1, 0);
      const Region slab = inside_from(a + 1);
      share(slab.widening(a, -Region::far - steps, settled_.low[a]), along, steps, visit);
      share(slab.widening(a, settled_.high[a], Region::far + steps), along, steps, visit);
    }
  }

 private:
  // Threads take strips along an axis, and then the wedges between them.
  template <class Visit>
  void share(const Region& region, int axis, int steps, const Visit& visit) const {
    const Box reach = hull(region.at(0, 0), region.at(steps - 1, 1));
    const int length = reach.extent(axis);
    const int strips = std::clamp(length / Region::narrowest(steps), 1, omp_get_max_threads());
    const auto cut = [&](Index strip) {
      if (strip == 0 || strip == strips) return strip == 0 ? -Region::far : Region::far;
      return reach.low[axis] + static_cast<int>(length * strip / strips);
    };
    parallel_for(strips, [&](Index strip) {
      sweep(region.narrowing(axis, cut(strip), cut(strip + 1)), steps, visit);
    });
    parallel_for(strips - 1, [&](Index wedge) {
      sweep(region.widening(axis, cut(wedge + 1), cut(wedge + 1)), steps, visit);
    });
  }

  template <class Visit>
  void sweep(const Region& region, int steps, const Visit& visit) const {
    const Point lag{1, int{dimensions_ > 1}, int{dimensions_ > 2}};
    Box covered{Region::everywhere.high, Region::everywhere.low};  // by the tiles, at step 0
    for (int step = 0; step < steps; ++step) {
      const Point by{step * lag[0], step * lag[1], step * lag[2]};
      for (const Box& box : {region.at(step, 0), region.at(step, 1)}) {
        if (box.size() > 0) covered = hull(covered, {box.low + by, box.high + by});
      }
    }
    const Box places = covered.tiles(shape_);
    const auto take = [&](const Point& place) {
      Box tile = covered.tile(shape_, place);
      for (int step = 0; step < steps; ++step) {
        visit(step, overlap(tile, region.at(step, 0)), overlap(tile, region.at(step, 1)));
        tile = {tile.low - lag, tile.high - lag};
      }
    };
    // Along the last axis first, where a tile finds most of its data left by the one before.
    for (int x = 0; x < places.high[0]; ++x) {
      for (int y = 0; y < places.high[1]; ++y) {
        for (int z = 0; z < places.high[2]; ++z) take({x, y, z});
      }
    }
  }

  Box whole_, settled_;
  int dimensions_;
  Point shape_;
};

}  // namespace alfven::full_wave
