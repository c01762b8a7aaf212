// The steady transport equations in finite volumes: what each cell gains, and the force on each
// face. Each flux and force is a file in terms/. Whatever work a force does is taken from the heat
// of the electrons or ions in the same place, so the total energy is conserved to rounding.
#pragma once

#include "models/edge/terms/particle_flux.hpp"

namespace alfven::edge {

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
  // Balances the first so many elements. `impure` stands in for the other elements, if it is given.
  Balance(const Problem& problem, int elements, const Rows* impure = nullptr);

  // Also sets the velocities at the targets.
  void evaluate(State& state);

  // The parts of `evaluate`. The last two are for one species, after `find_coefficients`.
  void find_coefficients(State& state);
  void move_particles(const State& state, int s);
  void push_ions(const State& state, int s, Stiffness* stiffness);

  Crossing crossing(const State& state, int s, int f) const;

  double frequency(Process process, int s, int c) const { return frequencies[process][s][c]; }

  const Problem& problem;
  const Mesh& mesh;
  const int elements, species;

  // The results: particles per second, watts and newtons.
  Rows particles, energy, force;
  Rows flux, energy_flux;                   // [species or fluid][face]
  std::array<Rows, processes> frequencies;  // [species][cell]: the rates times ne
  Rows to_atoms, to_targets;                // [species][1]: power that the fluxes do not hold

  Rows heat_factor, stress_factor;  // by which the flux limits reduce q and Pi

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
    electron_kappa,
    ion_kappa,
    sums
  };
  Rows sum;
  Rows charge_exchange;  // [element][cell]: an atom's frequency

 private:
  void sum_ions(const State& state, int first, int end);
  void find_collisions(const State& state, int c);
  void sum_on_faces(State& state, int first, int end);
  void conduct(const State& state, int f);
  Crossing atom_crossing(const State& state, int e, int f) const;
  void add_parallel_forces(const State& state, int s, Stiffness* stiffness);
  void add_transport_of_momentum(const State& state, int s, Stiffness* stiffness);
  void add_reactions(const State& state, int s, Stiffness* stiffness);
  void carry_energy(const State& state, int first, int end);
  void add_up(const State& state, int first, int end);

  const Rows* impure_;
  Rows squares_;                   // [element][cell]: the sum of Z^2 n
  Rows collision_time_;            // [element][cell]: Z^2 tau
  Rows drag_, pull_;               // [element][face]: the friction is Z^2 n (pull - drag u)
  Rows conducted_, limit_;         // [fluid][face]: Braginskii's heat flux, and its factor
  Rows face_sum_;                  // [FaceSum][face]
  std::array<Rows, fluids> heat_;  // [species][cell]

  enum FaceSum : int { beta_sum, radial_work, face_sums };
};

}  // namespace alfven::edge
