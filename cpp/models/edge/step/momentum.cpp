// The parallel forces on one ion species, and the heat that goes with them. A face's volume is the
// halves of its two cells. Continuity is subtracted, so mass that enters at a rate M with velocity
// w exerts the force M (w - u) and leaves the heat M (w - u)^2 / 2, wherever it comes from.
#include <algorithm>
#include <numbers>

#include "models/edge/step/balance.hpp"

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

// Pressure, the electric field, the thermal forces and friction. A thermal force comes from the
// distortion that carries the heat, so where the free path is long it has the heat flux's limit.
void Balance::add_parallel_forces(const State& state, int s, Stiffness* stiffness) {
  const Species& kind = problem.species[s];
  const bool hydrogenic = problem.elements[kind.element].hydrogenic();
  const ConstValues density = state.n[s], ti = state.t[ions];
  for (int f = 0; f < mesh.x_faces; ++f) {
    const Face& face = mesh.faces[f];
    if (!face.interior()) continue;
    const double n = face.between(density), z2_n = kind.charge * kind.charge * n, u = state.u[s][f];
    const double thermal = 0.71 * electron_volt * face.between(sum[ne]) *
                           face.jump(state.t[electrons]) * limit_[electrons][f];
    const double by_electrons =
        face.parallel_area() *
        (z2_n / face.between(sum[square]) * thermal -
         kind.charge * n / face.between(sum[charge]) * (face.jump(sum[pe]) + thermal));

    // beta is that of a trace. More impurities shorten the free path of the ions that push them.
    const double hydrogens = face.between(sum[hydrogen]);
    const double beta = (hydrogenic ? -face_sum_[beta_sum][f] / hydrogens : kind.beta) /
                        (1 + std::numbers::sqrt2 * (face.between(sum[square]) / hydrogens - 1));
    const double by_gradient =
        face.parallel_area() * electron_volt * beta * n * face.jump(ti) * limit_[ions][f];
    const double pressure_jump =
        density[face.high] * ti[face.high] - density[face.low] * ti[face.low];
    const double drag = z2_n * drag_[kind.element][f];
    const double by_ions = z2_n * pull_[kind.element][f] - drag * u -
                           face.parallel_area() * electron_volt * pressure_jump;

    force[s][f] += by_electrons + by_ions + by_gradient;
    for (const int c : {face.low, face.high}) {
      // The hotter cell pays more of the thermal force's work, or it could take the other to zero.
      const double share = ti[c] / (ti[face.low] + ti[face.high]);
      heat_[electrons][s][c] -= u * by_electrons / 2;
      heat_[ions][s][c] -= u * (by_ions / 2 + by_gradient * share);
    }
    if (stiffness) stiffness->local[f] += drag;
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
    const double to_a = viscous + std::max(-flow, 0.0), to_b = viscous + std::max(flow, 0.0);
    on[a] += to_a * slip;
    on[b] -= to_b * slip;
    if (stiffness) stiffness->links.push_back({a, b, to_a, to_b});
    return (to_a + to_b) / 2 * slip * slip;
  };

  for (int c = 0; c < mesh.cell_count(); ++c) {
    const Cell& cell = mesh.cells[c];
    const int a = cell.faces[west], b = cell.faces[east];
    const double over_pressure = 0.96 * collision_time_[kind.element][c] /
                                 (kind.charge * kind.charge * cell.parallel_length);
    const double excess = over_pressure * (u[b] - u[a]) / problem.transport.viscous_limit;
    const double factor = stress_factor[s][c] = 1 / std::sqrt(1 + excess * excess);
    const double stress = electron_volt * n[c] * state.t[ions][c] * over_pressure *
                          problem.lagged(factor, problem.held_stress[s][c]);
    const double viscous = stress * cell.volume / cell.parallel_length;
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
    const double viscous =
        m * face.between(n) * problem.transport.viscosity * face.area / (2 * face.distance);
    for (const Side side : {west, east}) {
      if (face.interior()) {
        const double made = link(mesh.cells[face.low].faces[side],
                                 mesh.cells[face.high].faces[side], flow, viscous);
        heat[face.low] += made / 2;
        heat[face.high] += made / 2;
      } else if (face.kind == Kind::core) {  // which is at rest
        const int a = mesh.cells[face.high].faces[side];
        const double entering = std::max(flow, 0.0);
        on[a] -= (viscous + entering) * u[a];
        heat[face.high] += (viscous + entering / 2) * u[a] * u[a];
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
        const double slip = velocity - u, made = heats ? m * rate * slip * slip / 2 : 0;
        force[s][f] += m * rate * slip;
        heat[c] += made;
        if (stiffness) stiffness->local[f] += m * rate;
        return m * rate * slip * u + made;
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
