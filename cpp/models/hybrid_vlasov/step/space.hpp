// The spatial mesh, which every rank knows whole, and this rank's cells of it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/hybrid_vlasov/step/cell.hpp"

namespace alfven::hybrid_vlasov {

struct Space {
  Box whole;
  std::vector<std::uint8_t> kinds;

  // The cell whose f and moments stand for each one: itself if it stores f, a cell within two
  // layers if it is an outflow or lies deeper, and -1 deeper still.
  std::vector<std::int32_t> stand_ins;

  std::vector<std::int32_t> owners;  // -1 for cells that store no f
  int rank;
  std::vector<Cell> cells;  // by rising number

  // Boundary cells lie inside the box, so every axis can wrap around.
  long neighbour(long number, const Point& offset) const {
    Point place = whole.point(number) + offset;
    for (int axis = 0; axis < 3; ++axis) {
      const int count = whole.high[axis];
      place[axis] = (place[axis] % count + count) % count;
    }
    return whole.number(place);
  }

  long neighbour(long number, int axis, int distance) const {
    Point offset{};
    offset[axis] = distance;
    return neighbour(number, offset);
  }

  // Offsets up to this far along the axes of more than one cell.
  Box offsets(int reach) const {
    Box box{{}, {1, 1, 1}};
    for (int axis = 0; axis < 3; ++axis) {
      if (whole.high[axis] > 1) box = box.with(axis, -reach, reach + 1);
    }
    return box;
  }

  bool is_plasma(long number) const { return kinds[number] == plasma; }
  bool owns(long number) const { return owners[number] == rank; }
  Cell& cell(long number) { return *std::ranges::lower_bound(cells, number, {}, &Cell::number); }
};

}  // namespace alfven::hybrid_vlasov
