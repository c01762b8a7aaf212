// The boundary cells that change: an inflow follows its table, and a fluffy body the plasma near
// it.
#pragma once

#include "models/hybrid_vlasov/step/neighbourhoods.hpp"

namespace alfven::hybrid_vlasov {

// The row that holds at a time: linear between the table's, and constant beyond its ends.
std::array<double, 9> inflow_at(const Inflow& inflow, double time);

class Boundaries {
 public:
  // Collective.
  Boundaries(const Setup& setup, Space& space, TaskGraph& tasks, std::vector<Distribution>& copies);

  void update_inflows(double time);

  // f <- (1 - F) f + F times the mean of the plasma cells that touch it. Collective.
  void mix_into_body();

 private:
  const Setup& setup_;
  Space& space_;
  TaskGraph& tasks_;
  std::vector<Distribution>& copies_;
  Neighbourhoods round_body_;
  std::array<std::vector<Cell*>, 6> inflow_cells_;
  std::vector<std::array<double, 9>> present_;  // [population][face]
  Distribution inflowing_;
};

}  // namespace alfven::hybrid_vlasov
