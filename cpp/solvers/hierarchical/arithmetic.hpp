// Truncated arithmetic: turns a sum of products into a hierarchical block.
#pragma once

#include <span>

#include "solvers/hierarchical/sum.hpp"

namespace alfven::hierarchical {

// A symmetric sparse matrix, seen in the order of a cluster tree.
class Entries {
 public:
  Entries(Graph graph, std::span<const double> values, const ClusterTree& tree);

  // The blocks of the lower half that have entries, all of them split and empty.
  BlockPointer outline() const;

  void add_to(View block, const Cluster& t, const Cluster& s) const;

 private:
  void outline_columns(Block& root, const Cluster& s) const;

  Graph graph_;
  std::span<const double> values_;
  const ClusterTree& tree_;
  std::vector<int> position_;
};

struct Arithmetic {
  double eps, eta;
  bool keeps_dropped = false;
  const Entries* entries = nullptr;

  // Makes the block that sum, plus the entries where it is part of their outline. On the diagonal
  // it makes only the lower half.
  void form(Team& team, BlockPointer& block, Sum& sum, bool worth_threads) const;
};

}  // namespace alfven::hierarchical
