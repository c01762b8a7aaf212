// The distribution and fields of a flux tube, and the time step that advances them.
#pragma once

#include <algorithm>
#include <complex>
#include <memory>
#include <optional>

#include "models/gyrokinetic/step/charge_keeper.hpp"
#include "models/gyrokinetic/step/collisions.hpp"
#include "models/gyrokinetic/step/momentum_flux.hpp"
#include "models/gyrokinetic/step/runge_kutta.hpp"
#include "models/gyrokinetic/step/transfer.hpp"
#include "models/gyrokinetic/step/transposed_bracket.hpp"
#include "models/gyrokinetic/terms/flow_shear.hpp"

namespace alfven::gyrokinetic {

// Field-line averages of velocity integrals, for one species and mode.
struct Budget {
  double entropy;
  double free_energy_rate, collisional_dissipation, numerical_dissipation;
  double particle_flux_es, particle_flux_em, heat_flux_es, heat_flux_em;
  double drive;
  double particle_flux_bpar, heat_flux_bpar;
};

// A part of h as users store it: [ky][species][z][mu], each with every kx and v of the rank.
struct Box {
  std::array<int, 4> first, count;
};

class Solver {
 public:
  // Collective. The ranks, the timers and the tables, if any, must outlive the solver.
  Solver(const Setup& setup, const Ranks& ranks, Timers& timers, CollisionSetup collisions);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  void step(double dt);

  // This rank's largest E x B and flutter speed in the last stage, in cells per unit time.
  double advection_speed() const { return std::ranges::max(speeds_); }
  // A stage of no length: measures the advection speed, then solves for the fields of h.
  void refresh() { stage({0, 0, 0, 0}, 0); }

  // One phase of the first stage by itself, on one rank. The bracket takes the place of h.
  void run_alone(std::string_view phase, double dt);

  // Replaces h by one linear term's dh/dt, on one rank. The formula runs on scalars.
  void apply_term(std::string_view name);

  // Multiplies h and the fields by a factor for each mode.
  void scale(std::span<const double> factors);

  // This rank's share of the sums: [species][mode]. Collective.
  std::vector<Budget> budgets();
  std::vector<MomentumFlux> momentum_flux() const { return momentum_fluxes(state(h_.data())); }

  // Likewise for what each mode gains from the bracket; see transfer.hpp. Between steps only.
  std::vector<double> transfer(const Advection& advection);
  std::vector<double> triads(const std::vector<ModePlace>& chosen) const {
    return triad_transfer(state(h_.data()), ranks_, chosen);
  }

  void read(const Box& box, std::complex<double>* values);
  void write(const Box& box, const std::complex<double>* values);

  // Setting it sets the wavenumbers, and leaves h and the fields alone. Collective.
  const ShearClock& shear_clock() const { return shear_clock_; }
  void set_shear_clock(const ShearClock& clock);

  const Tube& tube() const { return tube_; }
  Fields& fields() { return fields_; }

 private:
  State state(const ComplexPack* h) const {
    return {
        tube_, coefficients_, h, sweep_.v_ghosts(), fields_.with_ghosts(), fields_.b_with_ghosts()};
  }
  StageUpdate update_of(Plane plane, const Stage& stage, double dt, ComplexPack* new_h);
  template <class MakeSink>
  void right_hand_side(bool with_bracket, const MakeSink& make_sink);
  void advance_h(const Stage& stage, double dt, bool with_bracket);
  void stage(const Stage& stage, double dt);
  void shear(double dt);
  void collide(double time, Order order);
  void solve_for_fields();
  void filtered_update(const Stage& stage, double dt);
  template <class Copy>
  void for_each_value(const Box& box, const Copy& copy);

  Tube tube_;
  const Ranks& ranks_;
  Timers& timers_;
  Coefficients coefficients_;
  Fields fields_;
  std::unique_ptr<Bracket> bracket_;
  Sweep sweep_;
  std::unique_ptr<TransposedBracket> transposed_;
  std::array<Array<ComplexPack>, 3> storage_;
  std::span<ComplexPack> h_, next_h_, register_;
  std::optional<Collisions> coulomb_;
  std::optional<ChargeKeeper> keeper_;
  bool measures_charge_ = false;  // in the present stage
  ShearClock shear_clock_;
  std::vector<long> earlier_moves_;
  std::vector<double> speeds_;  // by group
};

}  // namespace alfven::gyrokinetic
