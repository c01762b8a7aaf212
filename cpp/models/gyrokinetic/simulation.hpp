// The distribution and fields of a flux tube, and the time step that advances them.
#pragma once

#include <algorithm>
#include <complex>
#include <optional>

#include "models/gyrokinetic/step/collisions.hpp"
#include "models/gyrokinetic/step/distribution.hpp"
#include "models/gyrokinetic/step/momentum_flux.hpp"
#include "models/gyrokinetic/step/stepper.hpp"
#include "models/gyrokinetic/step/transfer.hpp"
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

// How a step shares out its time among the terms.
struct StepPlan {
  // With more than one, the linear terms take so many, and the bracket one step in their middle.
  // Each of the two keeps the free energy by itself, so the splitting cannot feed a wave.
  int substeps;
  double collision_time;  // of the Coulomb collisions, which may make up for earlier steps
};

class Solver {
 public:
  // Collective. The ranks, the timers and the tables, if any, must outlive the solver.
  Solver(const Setup& setup, const Ranks& ranks, Timers& timers, CollisionSetup collisions);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  void step(double dt, StepPlan plan);

  // Needed after `write`.
  void solve_for_fields();

  // This rank's largest E x B and flutter speed, in cells per unit time: that of the last bracket,
  // or of the fields as they were when it was measured.
  double advection_speed() const {
    return floats_ ? floats_->advection_speed() : doubles_.advection_speed();
  }
  void measure_advection();

  // One phase of the first stage by itself, on one rank. The bracket takes the place of h.
  void run_alone(std::string_view phase, double dt);

  // Replaces h by one linear term's dh/dt, on one rank. The formula runs on scalars.
  void apply_term(std::string_view name);

  // Multiplies h and the fields by a factor for each mode.
  void scale(std::span<const double> factors);

  // This rank's share of the sums: [species][mode]. Collective.
  std::vector<Budget> budgets();
  std::vector<MomentumFlux> momentum_flux() { return momentum_fluxes(state()); }

  // Likewise for what each mode gains from the bracket; see transfer.hpp. Between steps only.
  std::vector<double> transfer(const Advection& advection);
  std::vector<double> triads(const std::vector<ModePlace>& chosen) {
    return triad_transfer(state(), ranks_, chosen);
  }

  void read(const Box& box, std::complex<double>* values);
  void write(const Box& box, const std::complex<double>* values);

  // Setting it sets the wavenumbers, and leaves h and the fields alone. Collective.
  const ShearClock& shear_clock() const { return shear_clock_; }
  void set_shear_clock(const ShearClock& clock);

  const Tube& tube() const { return tube_; }
  Fields& fields() { return fields_; }

 private:
  Surroundings shared() { return {tube_, ranks_, timers_, coefficients_, fields_}; }
  template <class Body>
  void with_stepper(const Body& body);
  // These give h in double precision, and room for another copy of it.
  void read_doubles();
  State<Pack> state();
  std::span<ComplexPack> h_to_change();
  std::span<ComplexPack> spare();
  void shear(double dt);
  void collide(double time, Order order);
  template <class Copy>
  void for_each_value(const Box& box, const Copy& copy);

  Tube tube_;
  const Ranks& ranks_;
  Timers& timers_;
  Coefficients coefficients_;
  Fields fields_;
  Distribution storage_;
  Stepper<Pack> doubles_;  // serves only the diagnostics if there is the other
  std::optional<Stepper<FloatPack>> floats_;
  Array<ComplexPack> spare_;
  std::optional<Collisions> coulomb_;
  ShearClock shear_clock_;
  std::vector<long> earlier_moves_;
};

}  // namespace alfven::gyrokinetic
