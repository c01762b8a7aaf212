// Ranks along named axes, and the part of a mesh's axis that each owns. Nothing here calls MPI.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/fields.hpp"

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

// One rank among those that differ from it only along one axis. Their numbers are `stride` apart.
struct RankLine {
  int rank, size, coordinate, stride = 1;

  int rank_at(int place) const { return rank + (place - coordinate) * stride; }

  // The next rank on one side, -1 or 1. The axis wraps around.
  int neighbour(int side) const { return rank_at((coordinate + side + size) % size); }

  // This rank's share of so many points. It has ghosts only if the axis is split.
  Extent extent(int total, int ghosts = 0) const {
    const Extent own = Extent::share(total, size, coordinate);
    return {total, own.first, own.count, size > 1 ? ghosts : 0};
  }
};

// The grid as one of its ranks sees it. The first axis varies fastest with the rank.
struct ProcessGrid {
  using Axes = std::vector<std::pair<std::string, int>>;  // names, and the ranks along each
  using Names = std::initializer_list<std::string_view>;

  Axes axes;
  int rank = 0;

  int size() const {
    int ranks = 1;
    for (const auto& [name, size] : axes) ranks *= size;
    return ranks;
  }

  RankLine along(std::string_view axis) const {
    int stride = 1;
    for (const auto& [name, size] : axes) {
      if (name == axis) return {rank, size, rank / stride % size, stride};
      stride *= size;
    }
    throw std::invalid_argument("the process grid has no axis " + std::string(axis));
  }

  // The first of the ranks that differ from this one only along these axes.
  int leader(Names names) const {
    int first = rank;
    for (const std::string_view axis : names) first += along(axis).rank_at(0) - rank;
    return first;
  }
};

}  // namespace alfven
