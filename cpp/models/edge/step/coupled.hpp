// The unknowns that are solved together, and their rates of change. In each cell they are ln Te and
// ln Ti; for each hydrogenic element ln n of its atoms and ions, and on the east face u of its ions
// and of any atoms with momentum; and with drifts the potential and the parallel current. That
// current is an unknown of its own, since the least error in the potential would drive a vast one.
// Impurities go along with the hydrogen: they keep their concentration and their slip.
#pragma once

#include <memory>

#include "models/edge/step/balance.hpp"

namespace alfven::edge {

class Coupled {
 public:
  explicit Coupled(Setup given);
  Coupled(const Coupled&) = delete;
  Coupled& operator=(const Coupled&) = delete;

  int fields() const { return potential_field() + (problem.drifts.present() ? 2 : 0); }

  // A step and the rates are [cell][field].
  void change(ConstValues step);
  void find_rates(Values rates);

  // Holds the flux limits as `find_rates` last found them, or lets them go.
  void hold_limits(bool hold) {
    problem.holding = hold;
    if (hold) problem.held = balance.excess;
  }

  // Sets the lags for the next move, after `find_rates` at the end of this one.
  void update_lags();

  // The change of all rates, over that of one field in all cells of one colour, as
  // [colour][field][cell][field]. It follows `find_rates`, and has the impurities only roughly.
  void differentiate(std::span<const int> colours, int count, Values slopes);

  // The rates after a step, without taking it. They have the impurities as roughly as that, so they
  // serve only for differences. `sum_impurities` comes first, after `find_rates`.
  void try_step(ConstValues step, Values rates);
  void sum_impurities();

  Problem problem;
  State state;
  Balance balance;

 private:
  enum Own : int { atoms, density, velocity, atom_velocity };
  int per_hydrogen() const { return problem.transport.fluid_atoms ? 4 : 3; }
  int field_of(int hydrogen, Own own) const { return fluids + per_hydrogen() * hydrogen + own; }
  int potential_field() const { return field_of(problem.hydrogens, atoms); }

  void change_one(State& at, int c, int field, double step) const;
  void rates_of(const Balance& found, const State& at, Values rates) const;

  struct Trial {
    State state;
    Balance balance;
  };
  std::unique_ptr<Trial> make_trial(const Balance* whole) const;
  void reset(State& trial) const;

  Rows impure_;
  std::unique_ptr<Trial> stepped_;
  std::vector<std::unique_ptr<Trial>> trials_;  // one for each thread
};

}  // namespace alfven::edge
