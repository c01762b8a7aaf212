// The levels, and a symmetric cycle over them. The cycle is the same for any threads and ranks.
#pragma once

#include <vector>

#include "solvers/poisson/cholesky.hpp"
#include "solvers/poisson/level.hpp"
#include "solvers/poisson/sweep.hpp"

namespace alfven::poisson {

class Multigrid {
 public:
  enum class Shape { v, w };

  // `aspect` is dx / dy, and `bounds` are those of the ranks' strips.
  Multigrid(const Communicator& comm, NodeMask mask, std::vector<int> bounds, double aspect);

  Level& finest() { return levels_.front(); }
  const Layout& layout() const { return levels_.front().layout; }
  int levels() const { return static_cast<int>(levels_.size()); }

  // The first level that every rank holds whole.
  int gathering_level() const;

  // Derives the other levels from the finest stencil. Collective.
  void update();

  // From the finest right side to the finest solution. Returns their product. Collective.
  double cycle(Shape shape);

 private:
  void visit(int depth, bool from_zero, Shape shape);
  void descend(int depth, bool from_zero);
  void ascend(int depth);

  std::vector<Level> levels_;
  Cholesky coarsest_;
  RowSums products_;
};

}  // namespace alfven::poisson
