// The leaves of a finished block, one after another in memory, for products with vectors. Those
// are bound by memory, so the numbers may be kept in single precision. Sums are in double.
#pragma once

#include <variant>
#include <vector>

#include "solvers/hierarchical/dense.hpp"

namespace alfven::hierarchical {

struct Block;

class Packed {
 public:
  struct Leaf {
    int row, rows, column, columns;  // counted from the block's corner
    int rank;                        // or -1 if it is dense
    int kept_rows;                   // fewer than `rows` if it has a list of them
    Index first_number, first_listed;

    Index numbers() const {
      return rank < 0 ? Index{kept_rows} * columns : Index{rank} * (rows + columns);
    }
    int listed() const { return kept_rows < rows ? kept_rows : 0; }
  };

  Packed(const Block& block, bool single);

  const std::vector<Leaf>& leaves() const { return leaves_; }
  Index bytes(const Leaf& leaf) const;

  // y += alpha B x, or y += alpha B^T x.
  void multiply(double alpha, bool transposed, View x, View y) const;

  // These two are for a block on the diagonal. y += B x, from the lower half of B.
  void multiply_symmetric(View x, View y) const;

  // x = L^-1 x or x = L^-T x, where the leaves on the diagonal hold their inverses.
  void solve(bool transposed, View x) const;

 private:
  void apply(const Leaf& leaf, double alpha, bool transposed, View x, View y, bool replace) const;

  std::vector<Leaf> leaves_;  // in the order of forward substitution
  std::vector<int> listed_;
  std::variant<std::vector<double>, std::vector<float>> numbers_;
  int longest_;
};

}  // namespace alfven::hierarchical
