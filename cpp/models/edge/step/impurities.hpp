// The impurities on a frozen background. Their velocities are predicted from the present densities,
// and respond to a change of those through the pressure, as in SIMPLEC. That leaves a linear
// system for the densities whose solution is positive.
#pragma once

#include <optional>

#include "models/edge/step/balance.hpp"
#include "solvers/block_lu/factors.hpp"

namespace alfven::edge {

using block_lu::Factors;
using block_lu::Fill;

class Impurities {
 public:
  // `fill` has the couplings of each cell to itself and then to its neighbours,
  // as [1 + side][cell].
  Impurities(Balance& balance, State& state, std::shared_ptr<const Fill> fill);
  Impurities(const Impurities&) = delete;
  Impurities& operator=(const Impurities&) = delete;

  // Fills in the system for a step of pseudo-time. `damping` is the share of the coupling between
  // faces that is added to each face's own inertia.
  void predict(double dt, double damping);

  // The systems in space of these species, which `sweep` may then be given.
  void factorise_states(const std::vector<int>& species);

  // Solves across one element's charge states in each cell, with what enters it held.
  void ionise(int element);

  // Finds the atoms that the boundaries return, for the next sweep.
  void recycle();

  // Solves in space for the states of each run, from its first to before its end, with the other
  // states held. Threads take the runs, of which no two may be neighbours.
  void sweep(const std::vector<std::pair<int, int>>& runs);

  // Solves in each element for a factor on all its states in each cell, and applies this share.
  void solve_totals(double dt, double share);

  // Corrects the velocities for the densities that `state` now has.
  void correct();

 private:
  void accelerate(int s, double dt, double damping);
  void assemble(int s, double dt);
  double ions_leaving(int element, int side, int c) const;
  void factorise(Factors& factors, ConstValues loss, const Rows& leaving, int first_side) const;

  Balance& balance_;
  State& state_;
  const Problem& problem_;
  const Mesh& mesh_;
  int first_;                // species
  Rows before_, predicted_;  // densities and velocities
  Rows response_;            // the response of u to the jump in ln n

  // By [species][cell], with `leaving_` by [species * sides + side][cell]: the density times these
  // is what leaves through a face, and what is lost in all ways. `source_` is what is given.
  Rows leaving_, loss_, source_;
  Rows returning_;  // atoms, by [element][cell]

  std::shared_ptr<const Fill> fill_;
  std::vector<std::optional<Factors>> factors_;  // by species
};

}  // namespace alfven::edge
