// Which blocks a cell stores: those within the halo of its own content, and those that have content
// in one of its 26 neighbours. The second rule lets a beam advance into new cells.
#pragma once

#include "models/hybrid_vlasov/step/neighbourhoods.hpp"

namespace alfven::hybrid_vlasov {

// Finds the blocks that have content, by the threshold that this cell has.
void find_content(const Population& population, Ions& ions, bool in_plasma);

class Adjustment {
 public:
  Adjustment(const Setup& setup, Space& space, TaskGraph& tasks);

  // After `find_content` in all cells. Leaves the plasma cells' moments up to date. Collective.
  void run();

 private:
  const Setup& setup_;
  Space& space_;
  TaskGraph& tasks_;
  Neighbourhoods round_;
  std::vector<Content> copies_;
};

}  // namespace alfven::hybrid_vlasov
