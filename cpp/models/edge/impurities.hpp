// The impurities on a frozen background. Their velocities are predicted from the present densities,
// and respond to a change of those through the pressure, as in SIMPLEC. That leaves a linear
// system for the densities whose solution is positive.
#pragma once

#include "models/edge/balance.hpp"
#include "models/edge/factors.hpp"

namespace alfven::edge {

class Impurities {
 public:
  Impurities(Balance& balance, State& state);

  // Fills in the system for a step of pseudo-time. `damping` is the share of the coupling between
  // faces that is added to each face's own inertia.
  void predict(double dt, double damping);

  // Solves across one element's charge states in each cell, with what enters it held.
  void ionise(int element);

  // Solves in space for the states of each run, from its first to before its end, with the other
  // states held. Threads take the runs, of which no two may be neighbours.
  void sweep(const std::vector<std::pair<int, int>>& runs);

  // From the densities that `state` now has.
  void correct();

  // By [species][cell], with `leaving` by [species * sides + side][cell]: the density times these
  // is what leaves through a face, and what is lost in all ways. `source` is what is given.
  Rows leaving, loss, source;

  // What `sweep` needs: the recycled atoms by [element][cell], and the factors by species.
  Rows returning;
  std::vector<Factors> factors;

 private:
  void accelerate(int s, double dt, double damping);
  void assemble(int s, double dt);

  Balance& balance_;
  State& state_;
  const Problem& problem_;
  const Mesh& mesh_;
  int first_;                // species
  Rows before_, predicted_;  // densities and velocities
  Rows response_;            // of u to the jump in ln n
};

}  // namespace alfven::edge
