// LU factors of a matrix that couples cells, with a small dense block for each pair. The pattern is
// analysed once for all matrices on a mesh, and threads share the branches of the elimination tree.
// SuperLU can do neither. Pivots are sought within a cell's own block only.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/array.hpp"

namespace alfven::block_lu {

// Where the factors have entries. Rows and columns count in the order of elimination.
struct Fill {
  // The matrix couples cell `from[k]` to `to[k]`, and cell c is eliminated as number `place[c]`.
  Fill(std::span<const int> from, std::span<const int> to, std::span<const int> place);

  int size() const { return static_cast<int>(cells.size()); }

  std::vector<int> cells;                       // the cell of each row
  std::vector<int> starts, diagonals, columns;  // compressed rows, in rising order
  std::vector<int> entries;                     // where coupling k lies among those

  // A row needs only rows of earlier stages, and earlier rows of its own branch.
  using Branch = std::vector<int>;
  std::vector<std::vector<Branch>> stages;
};

class Factors {
 public:
  // `fields` is the number of unknowns in a cell: 1, or from 5 to 16.
  Factors(std::shared_ptr<const Fill> fill, int fields);

  // `add(k, block)` adds coupling k to a block, as [unknown][equation]. Returns the sign of the
  // determinant, which is 0 if the matrix is singular or not finite.
  template <class Add>
  int factorise(const Add& add) {
    blocks_.clear();
    for (int k = 0; k < std::ssize(fill_->entries); ++k) {
      add(k, &blocks_[Index{fill_->entries[k]} * fields_ * fields_]);
    }
    return eliminate();
  }

  // The source and the solution are [cell][field], and may be the same.
  void solve(std::span<const double> source, std::span<double> solution) const;

  const Fill& fill() const { return *fill_; }
  int fields() const { return fields_; }

 private:
  int eliminate();

  std::shared_ptr<const Fill> fill_;
  int fields_;
  Array<double> blocks_;  // L without its unit diagonal, and U with its diagonal inverted
};

}  // namespace alfven::block_lu
