// The direct solve of the coarsest level: A = L L^T in double precision, within the band of each
// row.
#pragma once

#include <vector>

#include "solvers/poisson/level.hpp"

namespace alfven::poisson {

class Cholesky {
 public:
  void factor(const Level& level);

  // From the level's right side to its solution.
  void solve(Level& level);

 private:
  struct Row {
    Index place;   // in the level
    Index first;   // column
    Index origin;  // L(row, column) is factor_[origin + column]
    double inverse_pivot;
  };

  void assemble(const Level& level);

  std::vector<Row> rows_;
  std::vector<Index> numbers_;  // of the row at each place
  std::vector<double> factor_, values_;
};

}  // namespace alfven::poisson
