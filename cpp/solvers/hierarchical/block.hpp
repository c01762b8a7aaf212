// A block of a hierarchical matrix: rows of cluster t by columns of cluster s.
#pragma once

#include <memory>
#include <vector>

#include "solvers/hierarchical/cluster.hpp"
#include "solvers/hierarchical/packed.hpp"
#include "solvers/hierarchical/team.hpp"

namespace alfven::hierarchical {

// What a truncation left out: E F^T, and a rest whose 2-norm is at most `rest`.
struct Dropped {
  Dense e, f;
  double rest = 0;
};

struct Block;
using BlockPointer = std::unique_ptr<Block>;  // null for a block of zeros

struct Block {
  enum class Kind { split, dense, low_rank, packed };

  Block(const Cluster& row_cluster, const Cluster& column_cluster, Kind form = Kind::split)
      : t(row_cluster),
        s(column_cluster),
        kind(form),
        parts(form == Kind::split ? t.parts() * s.parts() : 0) {}

  bool is_split() const { return kind == Kind::split; }
  bool is_dense() const { return kind == Kind::dense; }
  bool is_low_rank() const { return kind == Kind::low_rank; }

  // Only two leaves make a dense block. Like them, it is its own only part.
  const Block* part(int i, int j) const {
    return is_split() ? parts[i * s.parts() + j].get() : this;
  }
  BlockPointer& slot(int i, int j) { return parts[i * s.parts() + j]; }

  const int* row_list() const { return rows.empty() ? nullptr : rows.data(); }

  const Cluster &t, &s;
  Kind kind;
  std::vector<BlockPointer> parts;
  Dense u, v;             // The block is u if dense, and u v^T if of low rank.
  std::vector<int> rows;  // of t, which a dense block holds; the others are zero. Empty for all.
  // Until the diagonal blocks of t and s have made up for it.
  mutable std::unique_ptr<Dropped> dropped;
  std::unique_ptr<Packed> packed;
};

// Row by row. A packed block counts as one.
template <class AnyBlock, class Visit>
void for_each_leaf(AnyBlock& block, const Visit& visit) {
  if (!block.is_split()) visit(block);
  for (const BlockPointer& part : block.parts) {
    if (part) for_each_leaf<AnyBlock>(*part, visit);
  }
}

// The rows of x that belong to part i of a cluster, where x has a row for each of its unknowns.
inline View rows_of_part(View x, const Cluster& whole, int i) {
  return x.some_rows(whole.part(i).begin - whole.begin, whole.part(i).size);
}

// Whether a cluster is large enough to repay waking threads for a product with a vector.
inline bool is_large(const Cluster& cluster) { return cluster.size >= 2048; }

// y += alpha B x, or for a packed block also y += alpha B^T x.
void multiply(Team& team, double alpha, const Block& block, bool transposed, View x, View y);

// y += B x, for a packed symmetric matrix that is given by its lower half.
void multiply_symmetric(Team& team, const Block& block, View x, View y);

BlockPointer transpose_of(const Block& block);

// Once arithmetic is done with a block. Large ones stay split, for the threads.
void pack(Team& team, Block& block, bool single);

// Forgets a split block that has no parts left.
void prune(BlockPointer& block);

}  // namespace alfven::hierarchical
