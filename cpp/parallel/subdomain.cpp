#include "parallel/subdomain.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace alfven {

Subdomain::Subdomain(Point ghosts, Cuts cuts, std::array<bool, 3> periodic, int rank, bool overlap)
    : ghosts_(ghosts), cuts_(std::move(cuts)), periodic_(periodic), overlap_(overlap) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<int>& along = cuts_[axis];
    if (along.size() < 2 || along[0] != 0 ||
        std::ranges::adjacent_find(along, std::greater_equal()) != along.end()) {
      throw std::invalid_argument("cuts must rise from 0");
    }
    ranks_.high[axis] = parts(axis);
    whole_.high[axis] = along.back();
  }
  move_to(rank);
}

void Subdomain::move_to(int rank) {
  place_ = ranks_.point(rank);
  Index size = 1;
  origin_ = lanes;
  for (int axis = 0; axis < 3; ++axis) {
    first_[axis] = cuts_[axis][place_[axis]];
    cells_.high[axis] = cuts_[axis][place_[axis] + 1] - first_[axis];
    nodes_.high[axis] = cells_.high[axis] + int{touches_wall(axis, 1)};
    if (ghosts_[axis] == 0) continue;
    // A row's low ghosts lie in the padding of the row before it.
    stride_[axis] = size;
    const int stored = nodes_.high[axis] + 2 * ghosts_[axis];
    size *= axis == 0 ? lanes * packs_for(stored) : stored;
    if (axis > 0) origin_ += ghosts_[axis] * stride_[axis];
  }
  // An odd number of cache lines keeps the components out of each other's cache sets.
  constexpr Index line = 8;
  field_size_ = ((size + 3 * lanes) / line | 1) * line + 2 * line;
}

bool Subdomain::touches_face(int axis, int side) const {
  return ghosts_[axis] > 0 && place_[axis] == (side == 0 ? 0 : parts(axis) - 1);
}

Box Subdomain::directions() const {
  Box all{{0, 0, 0}, {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    if (ghosts_[axis] > 0) all = all.with(axis, -1, 2);
  }
  return all;
}

int Subdomain::neighbour(const Point& direction) const {
  Point place = place_ + direction;
  for (int axis = 0; axis < 3; ++axis) {
    if (periodic_[axis]) place[axis] = (place[axis] + parts(axis)) % parts(axis);
  }
  return ranks_.holds(place) ? static_cast<int>(ranks_.number(place)) : none;
}

int Subdomain::owner(const Point& global_cell) const {
  Point place{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto after = std::ranges::upper_bound(cuts_[axis], global_cell[axis]);
    place[axis] = static_cast<int>(after - cuts_[axis].begin()) - 1;
  }
  return static_cast<int>(ranks_.number(place));
}

Box Subdomain::interior(const Box& box, int depth) const {
  Box inner = box;
  for (int axis = 0; axis < 3; ++axis) {
    if (!is_split(axis)) continue;
    const int low = std::min(box.low[axis] + depth, box.high[axis]);
    inner = inner.with(axis, low, overlap_ ? std::max(box.high[axis] - depth, low) : low);
  }
  return inner;
}

}  // namespace alfven
