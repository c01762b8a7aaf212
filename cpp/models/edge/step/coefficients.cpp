// Sums over the ions, and the collisional coefficients that follow from them.
#include <algorithm>

#include "core/array.hpp"
#include "models/edge/step/balance.hpp"
#include "models/edge/terms/atom_diffusion.hpp"
#include "models/edge/terms/friction.hpp"
#include "models/edge/terms/ion_collisions.hpp"
#include "models/edge/terms/parallel_conduction.hpp"
#include "models/edge/terms/reactions.hpp"
#include "models/edge/terms/sheath.hpp"

namespace alfven::edge {

void Balance::find_coefficients(State& state) {
  for_blocks(mesh.cell_count(), [&](int first, int end) {
    sum_ions(state, first, end);
    double* rates = thread_scratch<double, Balance>(Index{species} * processes);
    for (int c = first; c < end; ++c) {
      find_collisions(state, c);
      find_rates(state, c, rates);
      find_atom_collisions(state, c);
      if (problem.has_molecules()) blend_molecules(state, c);
    }
  });
  parallel_for(fluids + 1, [&](Index task) {
    if (task < fluids) {
      const ConstValues t = state.t[task];
      set_slopes(task, 1, [&](const Face& face) { return face.relative_jump(t); });
    } else if (problem.drifts.present()) {
      find_electric_drift(state);
    }
  });
  for_blocks(mesh.x_faces, [&](int first, int end) { sum_on_faces(state, first, end); });
}

// A column of the Jacobian leaves ne and Te alone in most cells, which then keep their rates.
void Balance::find_rates(const State& state, int c, double* rates) {
  const double density = sum[ne][c], te = state.t[electrons][c];
  if (rates_at_[0][c] == density && rates_at_[1][c] == te) return;
  rates_at_[0][c] = density;
  rates_at_[1][c] = te;
  problem.rates.evaluate(density, te, species, rates);
  for (int k = 0; k < species * processes; ++k) {
    frequencies[k % processes][k / processes][c] = density * rates[k];
  }
  if (problem.has_molecules()) find_molecule_rates(c, density, te, rates);
}

void Balance::find_atom_collisions(const State& state, int c) {
  for (int e = 0; e < elements; ++e) {
    const Element& element = problem.elements[e];
    const double t = element.hydrogenic() ? state.t[ions][c] : impurity_atom_temperature;
    const double ionising = frequency(ionisation, element.first, c);
    double nu = 0;
    if (element.hydrogenic()) {
      nu = charge_exchange[e][c] = charge_exchange_frequency(element, sum[hydrogen][c], t);
      if (problem.transport.fluid_atoms) nu = fluid_atom_collisions(element, t, nu, ionising);
    } else {
      nu = impurity_atom_collisions(element, sum[hydrogen][c], ionising);
    }
    atom_collisions_[e][c] = nu;
    atom_pressure_[e][c] = electron_volt * t * state.n[element.first][c];
    atom_viscosity_[e][c] = atom_pressure_[e][c] / nu;
  }
}

void Balance::sum_ions(const State& state, int first, int end) {
  const auto clear = [&](Rows& rows) {
    for (int row = 0; row < rows.rows(); ++row) std::fill_n(&rows[row][first], end - first, 0);
  };
  clear(sum);
  clear(squares_);
  for (int s = 0; s < species; ++s) {
    const Species& kind = problem.species[s];
    if (kind.charge == 0) continue;
    const Element& element = problem.elements[kind.element];
    const auto add = [&](Values to, double factor) {
      for (int c = first; c < end; ++c) to[c] += factor * state.n[s][c];
    };
    const double z2 = kind.charge * kind.charge, m = element.mass();
    add(sum[number], 1);
    add(sum[hydrogen], element.hydrogenic() ? 1 : 0);
    add(sum[charge], kind.charge);
    add(sum[square], z2);
    add(sum[mass], m);
    add(sum[squares_over_mass], z2 / m);
    add(sum[streaming], 1 / std::sqrt(m));
    add(squares_[kind.element], z2);
  }
}

// The conductivities are left without their factor T^2.5, which is taken at the faces.
void Balance::find_collisions(const State& state, int c) {
  const double te = state.t[electrons][c], ti = state.t[ions][c], ti_root = std::sqrt(ti);
  const auto others = [&](Impure part) {
    return impure_ ? (*impure_)[part][c] * sum[hydrogen][c] : 0;
  };
  const double density = sum[ne][c] = sum[charge][c] + others(by_charge);
  sum[z_eff][c] = (sum[square][c] + others(by_square)) / density;
  sum[mass][c] += others(by_mass);
  sum[pe][c] = electron_volt * density * te;
  sum[ion_pressure][c] = electron_volt * sum[number][c] * ti;
  sum[electron_kappa][c] = electron_conductivity(problem.transport, sum[z_eff][c]);
  for (int e = 0; e < elements; ++e) {
    const Element& element = problem.elements[e];
    double targets = others(by_square) * std::sqrt(0.9 * element.mass_number);
    for (int b = 0; b < elements; ++b) {
      targets += squares_[b][c] * root_of_reduced_mass(element, problem.elements[b]);
    }
    const double time = ion_collision_time(problem.transport, element, targets);
    collision_time_[e][c] = time * ti * ti_root;
    double over_squares = 0;
    for (int z = 1; z <= element.nuclear_charge; ++z)
      over_squares += state.n[element.first + z][c] / (z * z);
    sum[ion_kappa][c] += ion_conductivity(element, over_squares, time);
  }
}

// Sets the velocities on a boundary across x. Atoms leave a target with no parallel momentum.
void Balance::enter_sheath(State& state, int f) {
  const Face& face = mesh.faces[f];
  const int c = face.inside();
  const double sound = sheath_speed(sum[pe][c] + sum[ion_pressure][c], sum[mass][c]);
  double speed = face.kind == Kind::target ? face.outward() * sound : 0;
  if (problem.drifts.present()) {
    const double bohm = face.parallel_area() * sound, te = state.t[electrons][c];
    const double share = sheath_drift_share(face_sum_[electric_flow][f] / bohm);
    speed -= share * sound;
    face_sum_[electric_flow][f] = share * bohm;
    face_sum_[sheath_excess][f] = state.potential[0][c] / te - floating_potential(te, sound);
  }
  for (int s = 0; s < species; ++s) state.u[s][f] = problem.species[s].charge > 0 ? speed : 0;
}

void Balance::sum_on_faces(State& state, int first, int end) {
  double* flows = thread_scratch<double, Balance>(elements);
  for (int f = first; f < end; ++f) {
    const Face& face = mesh.faces[f];
    if (!face.interior()) {
      enter_sheath(state, f);
      continue;
    }
    conduct(state, f);
    std::fill_n(flows, elements, 0);
    double betas = 0;
    for (int s = 0; s < species; ++s) {
      const Species& kind = problem.species[s];
      const double n = face.between(state.n[s]);
      flows[kind.element] += kind.charge * kind.charge * n * state.u[s][f];
      betas += problem.beta[s] * n;
    }
    face_sum_[beta_sum][f] = betas;
    const double factor =
        friction_coefficient(problem.transport, face.between(state.t[ions])) * mesh.volume(face);
    for (int e = 0; e < elements; ++e) {
      double drag = 0, pull = 0;
      for (int b = 0; b < elements; ++b) {
        if (b == e && problem.elements[e].hydrogenic()) continue;  // it has one ion
        const double weight =
            factor * root_of_reduced_mass(problem.elements[e], problem.elements[b]);
        drag += weight * face.between(squares_[b]);
        pull += weight * flows[b];
      }
      drag_[e][f] = drag;
      pull_[e][f] = pull;
    }
  }
}

}  // namespace alfven::edge
