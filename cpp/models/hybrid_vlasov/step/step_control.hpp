// How long a step may be, and whether the ions still fit their grids.
#pragma once

#include "models/hybrid_vlasov/step/space.hpp"
#include "parallel/communicator.hpp"

namespace alfven::hybrid_vlasov {

// The largest over all ranks, in 1/s.
struct Rates {
  double crossing;          // of a spatial cell, by the fastest stored block
  double content_crossing;  // by the fastest that has content
  double gyration, field_waves;
  double sound;  // of the waves that the electrons' pressure drives
};

// After an adjustment. Collective.
Rates find_rates(const Setup& setup, const Space& space, double field_waves,
                 const Communicator& comm);

// The present step while it stays within the Courant numbers, and otherwise their middle.
double choose_step(const Setup& setup, const Rates& rates, double present);

// Whether content has come within a population's margin of its velocity wall, in any plasma cell
// here.
bool reaches_wall(const Setup& setup, const Space& space);

}  // namespace alfven::hybrid_vlasov
