// The stages of Runge-Kutta, on vectors of doubles or of floats.
#pragma once

#include <memory>
#include <optional>

#include "models/gyrokinetic/step/charge_keeper.hpp"
#include "models/gyrokinetic/step/fields.hpp"
#include "models/gyrokinetic/step/runge_kutta.hpp"
#include "models/gyrokinetic/step/split_bracket.hpp"

namespace alfven::gyrokinetic {

// The terms that a step advances.
enum class Part : std::uint8_t { all, linear_terms, bracket };

// What the steppers of the two precisions share. All of it must outlive them.
struct Surroundings {
  const Tube& tube;
  const Ranks& ranks;
  Timers& timers;
  const Coefficients& coefficients;
  Fields& fields;
};

// Stages write to a second copy of h and swap the two, so a step leaves each where it was. Between
// steps that copy and the register are free. The methods are collective.
template <class V>
class Stepper : Surroundings {
 public:
  using Value = ComplexOf<V>;
  using Copy = std::span<Value>;

  // The caller owns the copies. Without the last two, only the diagnostics may be called.
  Stepper(const Surroundings& shared, Copy h, Copy next_h, Copy runge_kutta_register);

  Copy h() const { return h_; }
  Copy spare() const { return next_h_; }
  Sweep& sweep() { return sweep_; }
  // For the fields as they are now.
  State<V> state(const Value* h);

  void step(double dt, Part part);
  // Needed after a change of h outside the stages, which take the moments as they write it.
  void solve_for_fields();
  // This rank's largest E x B and flutter speed in the last bracket, in cells per unit time.
  double advection_speed() const { return std::ranges::max(speeds_); }

  // Writes the bracket of this state to `term`, which is laid out as h is and may be the state's.
  // Any thread may call done(plane), as soon as that plane is complete.
  void form_bracket(const State<V>& state, Copy term, const OnPlane& done = {});

  // One phase of the first stage by itself, on one rank. The bracket takes the place of h.
  void run_alone(std::string_view phase, double dt);
  // Moves h back, if that has left it in the other copy.
  void return_to_first_copy();

 private:
  void stage(const Stage& stage, double dt, Part part);
  void advance_h(const Stage& stage, double dt, Part part);
  void filtered_update(const Stage& stage, double dt);
  StageUpdate<V> update_of(Plane plane, const Stage& stage, double dt, Copy new_h);
  void finish_fields();

  Copy h_, next_h_, register_;
  FieldVectors<V> by_kx_;
  Moments<V> moments_;
  std::optional<Bracket<V>> bracket_;
  Sweep sweep_;
  std::unique_ptr<SplitBracket<V>> split_;  // made when it is first needed
  std::optional<ChargeKeeper<V>> keeper_;
  bool measures_charge_ = false;  // in the present stage
  std::vector<double> speeds_;    // by group
};

}  // namespace alfven::gyrokinetic
