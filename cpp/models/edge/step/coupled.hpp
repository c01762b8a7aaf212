// The unknowns that are solved together, and their rates of change. In each cell they are ln Te and
// ln Ti, and for each hydrogenic element ln n of its atoms and ions and u on the east face.
// Impurities go along with the hydrogen: they keep their concentration and their slip.
#pragma once

#include <memory>

#include "models/edge/step/balance.hpp"

namespace alfven::edge {

inline constexpr double unit_speed = 3e4;

class Coupled {
 public:
  explicit Coupled(Setup given);
  Coupled(const Coupled&) = delete;
  Coupled& operator=(const Coupled&) = delete;

  int fields() const { return fluids + 3 * problem.hydrogens; }

  // A step and the rates are [cell][field].
  void change(ConstValues step);
  void find_rates(Values rates);

  // Holds this share of the limiting factors as `find_rates` last found them; 0 lets them go.
  void hold_limits(double share) {
    problem.lag = share;
    if (share == 0) return;
    problem.held_heat = balance.heat_factor;
    problem.held_stress = balance.stress_factor;
  }

  // The change of all rates, over that of one field in all cells of one colour, as
  // [colour][field][cell][field]. It follows `find_rates`, and has the impurities only roughly.
  void differentiate(std::span<const int> colours, int count, Values slopes);

  Problem problem;
  State state;
  Balance balance;

 private:
  void rates_of(const Balance& found, const State& at, Values rates) const;
  void sum_impurities();

  struct Trial {
    State state;
    Balance balance;
  };
  Rows impure_;
  std::vector<std::unique_ptr<Trial>> trials_;  // one for each thread
};

}  // namespace alfven::edge
