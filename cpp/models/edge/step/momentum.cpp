// The parallel forces on one ion species, and the heat that goes with them. A face's volume is the
// halves of its two cells.
#include <algorithm>

#include "models/edge/step/balance.hpp"
#include "models/edge/terms/friction.hpp"
#include "models/edge/terms/momentum_convection.hpp"
#include "models/edge/terms/pressure_force.hpp"
#include "models/edge/terms/thermal_force.hpp"
#include "models/edge/terms/viscosity.hpp"

namespace alfven::edge {

void Balance::push_ions(const State& state, int s, Stiffness* stiffness) {
  for (const Values row : {force[s], heat_[electrons][s], heat_[ions][s]})
    std::ranges::fill(row, 0);
  if (stiffness) {
    stiffness->links.clear();
    stiffness->local.assign(mesh.x_faces, 0);
  }
  add_parallel_forces(state, s, stiffness);
  add_transport_of_momentum(state, s, stiffness);
  add_reactions(state, s, stiffness);
}

// Pressure, the electric field, the thermal forces and friction.
void Balance::add_parallel_forces(const State& state, int s, Stiffness* stiffness) {
  const Species& kind = problem.species[s];
  const bool hydrogenic = problem.elements[kind.element].hydrogenic();
  const ConstValues density = state.n[s], ti = state.t[ions];
  for (int f = 0; f < mesh.x_faces; ++f) {
    const Face& face = mesh.faces[f];
    if (!face.interior()) continue;
    const double n = face.between(density), z2_n = kind.charge * kind.charge * n, u = state.u[s][f];
    const double squares = face.between(sum[square]), hydrogens = face.between(sum[hydrogen]);
    const double thermal = electron_thermal_force(face, face.between(sum[ne]), state.t[electrons],
                                                  limit_[electrons][f]);
    const double by_electrons =
        z2_n / squares * thermal +
        electric_force(face, kind.charge * n / face.between(sum[charge]), sum[pe], thermal);
    const double beta = hydrogenic ? -face_sum_[beta_sum][f] / hydrogens : problem.beta[s];
    const double by_gradient =
        ion_thermal_force(face, beta, squares / hydrogens, n, ti, limit_[ions][f]);
    const double drag = drag_[kind.element][f];
    const double by_ions =
        friction(z2_n, u, drag, pull_[kind.element][f]) + pressure_force(face, density, ti);

    force[s][f] += by_electrons + by_ions + by_gradient;
    for (const int c : {face.low, face.high}) {
      // The hotter cell pays more of the thermal force's work, or it could take the other to zero.
      const double share = ti[c] / (ti[face.low] + ti[face.high]);
      heat_[electrons][s][c] -= u * by_electrons / 2;
      heat_[ions][s][c] -= u * (by_ions / 2 + by_gradient * share);
    }
    if (stiffness) stiffness->local[f] += z2_n * drag;
  }
}

// Convection and viscosity, along the field and across it.
void Balance::add_transport_of_momentum(const State& state, int s, Stiffness* stiffness) {
  const Species& kind = problem.species[s];
  const double m = problem.elements[kind.element].mass();
  const ConstValues n = state.n[s], u = state.u[s], g = flux[s];
  const Values heat = heat_[ions][s], on = force[s];
  to_targets[s][0] = 0;
  // Mass flows from face a to face b. Returns the heat.
  const auto link = [&](int a, int b, double flow, double viscous) {
    const double slip = u[b] - u[a];
    const auto [into_a, into_b] = entering_mass(flow);
    const double to_a = viscous + into_a, to_b = viscous + into_b;
    on[a] += to_a * slip;
    on[b] -= to_b * slip;
    if (stiffness) stiffness->links.push_back({a, b, to_a, to_b});
    return viscous * slip * slip + mixing(into_a + into_b, slip).heat;
  };

  for (int c = 0; c < mesh.cell_count(); ++c) {
    const Cell& cell = mesh.cells[c];
    const int a = cell.faces[west], b = cell.faces[east];
    const double stress =
        stress_per_slip(cell, collision_time_[kind.element][c] / (kind.charge * kind.charge));
    const double factor = stress_factor[s][c] =
        viscous_flux_factor(problem.transport, stress, u[b] - u[a]);
    const double viscous = parallel_viscosity(cell, n[c], state.t[ions][c], stress) *
                           problem.lagged(factor, problem.held_stress[s][c]);
    const double made = link(a, b, m * (g[a] + g[b]) / 2, viscous);
    const bool plate = mesh.faces[a].kind == Kind::target || mesh.faces[b].kind == Kind::target;
    // The sheath makes the jump to the speed of sound, and the target takes its upwind heat.
    const double kept = plate ? viscous * (u[b] - u[a]) * (u[b] - u[a]) : made;
    heat[c] += kept;
    to_targets[s][0] += made - kept;
  }

  for (int f = mesh.x_faces; f < mesh.face_count(); ++f) {
    const Face& face = mesh.faces[f];
    const double flow = m * g[f] / 2;
    const double viscous = cross_field_viscosity(problem.transport, face, m * face.between(n)) / 2;
    for (const Side side : {west, east}) {
      if (face.interior()) {
        const double made = link(mesh.cells[face.low].faces[side],
                                 mesh.cells[face.high].faces[side], flow, viscous);
        heat[face.low] += made / 2;
        heat[face.high] += made / 2;
      } else if (face.kind == Kind::core) {  // which is at rest
        const int a = mesh.cells[face.high].faces[side];
        const double entering = entering_mass(flow)[1];
        on[a] -= (viscous + entering) * u[a];
        heat[face.high] += viscous * u[a] * u[a] + mixing(entering, u[a]).heat;
        if (stiffness) stiffness->local[a] += viscous + entering;
      }
    }
  }
}

// Ionisation, recombination, charge exchange and the given source, which has no momentum.
void Balance::add_reactions(const State& state, int s, Stiffness* stiffness) {
  const int e = problem.species[s].element;
  const Element& element = problem.elements[e];
  const double m = element.mass();
  const bool from_atoms = s == element.first + 1, bare = s == element.last();
  const Values heat = heat_[ions][s];
  double lost = 0;
  for (int c = 0; c < mesh.cell_count(); ++c) {
    const Cell& cell = mesh.cells[c];
    const double half = cell.volume / 2, thermal = 1.5 * electron_volt * state.t[ions][c];
    const double ionised = half * frequency(ionisation, s - 1, c) * state.n[s - 1][c];
    const double recombined =
        bare ? 0 : half * frequency(recombination, s + 1, c) * state.n[s + 1][c];
    for (const Side side : {west, east}) {
      const int f = cell.faces[side];
      const double u = state.u[s][f];
      const auto enter = [&](double rate, double velocity, bool heats = true) {
        const Mixing mixed = mixing(m * rate, velocity - u);
        const double made = heats ? mixed.heat : 0;
        force[s][f] += mixed.force;
        heat[c] += made;
        if (stiffness) stiffness->local[f] += m * rate;
        return mixed.force * u + made;
      };
      enter(bare ? problem.ion_source[e][c] / 2 : recombined, bare ? 0 : state.u[s + 1][f]);
      if (!from_atoms) {
        enter(ionised, state.u[s - 1][f]);
        continue;
      }
      const double velocity = problem.drift[e][c] + problem.following[e][c] * u;
      const double energy =
          electron_volt * (problem.warmth[e][c] + problem.warming[e][c] * state.t[ions][c]);
      const double neutralised = half * frequency(recombination, s, c) * state.n[s][c];
      const double exchanged =
          element.hydrogenic() ? half * charge_exchange[e][c] * state.n[s - 1][c] : 0;
      const double brought = ionised * energy - neutralised * thermal +
                             (problem.kinetic ? exchanged * (energy - thermal) : 0);
      enter(ionised, velocity);
      // On a target no force acts on u, so a drag there would be work that nothing pays for.
      const double dragged = mesh.faces[f].interior() ? exchanged : 0;
      heat[c] += brought;
      lost -= brought + enter(dragged, velocity, problem.kinetic) +
              m / 2 * (ionised * velocity * velocity - neutralised * u * u);
    }
  }
  to_atoms[s][0] = lost;
}

}  // namespace alfven::edge
