#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/fields.hpp"
#include "parallel/communicator.hpp"

namespace alfven {

// One rank's part of an axis of the mesh.
struct Extent {
  int total;       // points on all ranks
  int first;       // global index of this rank's first point
  int count;       // points that this rank owns
  int ghosts = 0;  // copies of the neighbours' points on each side

  // Part `part` of `parts`, which differ in size by one point at most.
  static Extent share(int total, int parts, int part) {
    const auto start = [&](long p) { return static_cast<int>(total * p / parts); };
    return {total, start(part), start(part + 1) - start(part)};
  }

  int stored() const { return count + 2 * ghosts; }
  bool is_split() const { return count < total; }

  ALFVEN_FIELDS(total, first, count, ghosts)
};

// Ranks arranged along named axes. The first axis varies fastest with the rank.
class ProcessGrid {
 public:
  using Axes = std::vector<std::pair<std::string, int>>;

  ProcessGrid(Communicator all, Axes axes);

  const Communicator& all() const { return all_; }

  // The rank `distance` steps along the axis, which wraps around.
  int neighbour(std::string_view axis, int distance) const;

  // The ranks that differ from this one only along these axes. Collective.
  Communicator along(std::initializer_list<std::string_view> axes) const;

 private:
  struct Place {
    int size, stride, coordinate;
  };
  Place place(std::string_view axis) const;

  Communicator all_;
  Axes axes_;
};

}  // namespace alfven
