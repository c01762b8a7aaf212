// The steady transport equations in finite volumes: what each cell gains, and the force on each
// face. Each flux and force is a file in terms/. Whatever work a force does is taken from the heat
// of the electrons or ions in the same place, so the total energy is conserved to rounding.
#pragma once

#include "models/edge/terms/particle_flux.hpp"

namespace alfven::edge {

inline constexpr double unit_speed = 3e4;

// How the forces on a species change with its own velocities, with all else held.
struct Stiffness {
  // The force on face a has the term to_a (u_b - u_a), and that on b likewise.
  struct Link {
    int a, b;
    double to_a, to_b;
  };
  std::vector<Link> links;
  std::vector<double> local;  // by face
};

class Balance {
 public:
  explicit Balance(const Problem& problem);

  // Balances the hydrogenic elements alone, with `impure` standing in for any others. Given a
  // `whole`, it keeps that one's limited slopes, so that a cell reads only its neighbours.
  Balance(const Problem& problem, const Rows* impure, const Balance* whole);

  // Also sets the velocities at the targets.
  void evaluate(State& state);

  // The parts of `evaluate`. The last two are for one species, after `find_coefficients`.
  void find_coefficients(State& state);
  void move_particles(const State& state, int s);
  void push(const State& state, int s, Stiffness* stiffness);

  // After `move_particles`.
  Crossing crossing(const State& state, int s, int f) const;

  double frequency(Process process, int s, int c) const { return frequencies[process][s][c]; }

  const Problem& problem;
  const Mesh& mesh;
  const int elements, species;

  // The results: particles per second, watts, newtons, amperes and volts.
  Rows particles, energy, force;
  Rows flux, energy_flux;                   // [species or fluid][face]
  Rows atom_energy_flux;                    // [1][face]: the atoms' part of the ions' energy flux
  Rows current;                             // [1][face]: the sum of all currents
  Rows voltage;                             // [1][face across x]: what Ohm's law leaves over
  std::array<Rows, processes> frequencies;  // [species][cell]: the rates times ne
  Rows warmed;                              // [fluid][cell]: the power from wall_warming.hpp
  Rows to_atoms, to_targets;                // [species][1]: power that the fluxes do not hold

  Rows excess;  // [limited flux][face or cell]: what it would be without its limit, over that limit

  // Sums over the ions, and what follows from them, by cell.
  enum Sum : int {
    number,             // n
    hydrogen,           // n of the hydrogenic ions
    charge,             // Z n
    square,             // Z^2 n
    mass,               // m n
    squares_over_mass,  // Z^2 n / m
    streaming,          // n / sqrt(m)
    ne,
    pe,
    ion_pressure,
    z_eff,
    electron_kappa,
    ion_kappa,
    sums
  };
  Rows sum;
  Rows charge_exchange;  // [element][cell]: an atom's frequency
  Rows dissociation;     // [element][cell]: eV/s from the electrons to a neutral nucleus

 private:
  Balance(const Problem& problem, int elements, const Balance* whole, const Rows* impure);

  // The quantities that have slopes. The temperatures come first, by Fluid.
  static constexpr int of_potential = fluids;
  static int of_density(int s) { return of_potential + 1 + 2 * s; }
  static int of_velocity(int s) { return of_density(s) + 1; }
  Slopes slopes(int quantity) const;
  template <class Jump>
  void set_slopes(int quantity, double unit, const Jump& jump) {
    const bool limits_them = problem.transport.second_order && !whole_ && quantity != of_potential;
    find_slopes(mesh, jump, unit, directions * quantity, mean_slopes_,
                limits_them ? &limited_slopes_ : nullptr);
  }

  // These note a flux's excess, and return its limiting factor.
  double limit_ions(int row, int place, double x) {
    const FluxLimit limit{row < fluids};
    excess[row][place] = x;
    return problem.holding ? limit.on_line(x, problem.held[row][place], problem.lag[row][place])
                           : limit.factor(x);
  }
  double limit_atoms(int row, int place, double x) {
    excess[row][place] = x;
    return problem.holding
               ? smooth_limit.blended(x, problem.held[row][place], problem.lag[row][place])
               : smooth_limit.factor(x);
  }

  void sum_ions(const State& state, int first, int end);
  void find_collisions(const State& state, int c);
  void find_rates(const State& state, int c, double* rates);
  void find_atom_collisions(const State& state, int c);
  void find_molecule_rates(int c, double density, double te, double* rates);
  void blend_molecules(const State& state, int c);
  void enter_sheath(State& state, int f);
  void sum_on_faces(State& state, int first, int end);
  void conduct(const State& state, int f);

  void move_atoms(const State& state, int e);
  void move_ions(const State& state, int s);
  Crossing ion_convection(const State& state, int s, int f, const Slopes& density) const;
  Crossing ion_diffusion(const State& state, int s, int f, const Slopes& density) const;
  void recycle(int e);
  double atom_heat(const State& state, int e, int f);

  void add_parallel_forces(const State& state, int s, Stiffness* stiffness);
  void add_transport_of_momentum(const State& state, int s, Stiffness* stiffness);
  void add_reactions(const State& state, int s, Stiffness* stiffness);
  void add_forces_on_atoms(const State& state, int e);

  void find_electric_drift(const State& state);
  void carry_current(const State& state, int f, double charge_flux);
  void carry_energy(const State& state, int first, int end);
  void add_up(const State& state, int first, int end);

  const Balance* whole_;
  const Rows* impure_;
  Rows mean_slopes_, limited_slopes_;  // [quantity * directions + direction][cell]
  Rows rates_at_;                      // [2][cell]: the ne and Te of `frequencies`
  Rows squares_;                       // [element][cell]: the sum of Z^2 n
  Rows collision_time_;                // [element][cell]: Z^2 tau
  Rows drag_, pull_;                   // [element][face]: the friction is Z^2 n (pull - drag u)
  Rows conducted_, limit_;             // [fluid][face]: Braginskii's heat flux, and its factor
  Rows face_sum_;                      // [FaceSum][face]
  Rows diffused_;                      // [species][face]: the anomalous part of `flux`
  Rows face_heat_;                     // [fluid][face]: heat that the two cells of a face share
  std::array<Rows, fluids> heat_;      // [species][cell]

  // Of the atoms, by [element][cell]: nu, p, p / nu, and what the surfaces return in a second.
  Rows atom_collisions_, atom_pressure_, atom_viscosity_, recycled_;
  std::vector<std::vector<Crossing>> atom_crossings_;  // [element][face]
  std::vector<double> node_potential_;
  // Hydrogen's frequencies by cell: [species][Process], and [element][MoleculeProcess].
  Rows without_molecules_, of_molecules_;

  // `electric_flow` is the E x B drift in m^3/s, and `sheath_excess` is as in sheath.hpp.
  enum FaceSum : int { beta_sum, electric_flow, sheath_excess, face_sums };
};

}  // namespace alfven::edge
