// The cluster tree, which orders the unknowns so that each cluster is a range of them.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "solvers/hierarchical/graph.hpp"

namespace alfven::hierarchical {

inline constexpr int most_axes = 4;
using Point = std::array<double, most_axes>;

struct BoundingBox {
  Point low, high;

  void include(const BoundingBox& other);
  double diameter() const;
  double distance(const BoundingBox& other) const;
};

struct Cluster {
  int begin = 0, size = 0;
  // The basis functions' support. Each is taken to reach half-way to those that it overlaps.
  BoundingBox support{};
  // A part of a dissection. Nothing that is numbered before it couples to it.
  bool is_domain = false;
  std::vector<Cluster> children;

  bool is_leaf() const { return children.empty(); }

  // A leaf is its own only part, so that blocks pair the clusters of one level.
  int parts() const { return std::max(static_cast<int>(children.size()), 1); }
  const Cluster& part(int i) const { return is_leaf() ? *this : children[i]; }

  // So many of the first parts do not couple to each other.
  int independent_parts() const {
    return static_cast<int>(std::ranges::count_if(children, &Cluster::is_domain));
  }
};

struct ClusterTree {
  Cluster root;
  std::vector<int> order;  // the unknown at each position
};

// Splits by bisection or nested dissection, until no leaf has more than nmin unknowns.
ClusterTree cluster(Graph graph, std::span<const Point> points, int nmin, bool dissect);

// min(diam t, diam s) <= eta dist(t, s). It never holds where the matrix has an entry.
bool admissible(const Cluster& t, const Cluster& s, double eta);

// The numbers in inadmissible leaves, but for the sparse ones beside domains. Stops at `enough`.
double near_field(const Cluster& root, double eta, double enough);

}  // namespace alfven::hierarchical
