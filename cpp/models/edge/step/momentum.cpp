// The parallel forces on one species, and the heat that goes with them. A face's volume is the
// halves of its two cells.
#include <algorithm>

#include "models/edge/step/balance.hpp"
#include "models/edge/terms/atom_diffusion.hpp"
#include "models/edge/terms/friction.hpp"
#include "models/edge/terms/momentum_convection.hpp"
#include "models/edge/terms/pressure_force.hpp"
#include "models/edge/terms/thermal_force.hpp"
#include "models/edge/terms/viscosity.hpp"

namespace alfven::edge {

void Balance::push(const State& state, int s, Stiffness* stiffness) {
  for (const Values row : {force[s], heat_[electrons][s], heat_[ions][s]})
    std::ranges::fill(row, 0);
  if (stiffness) {
    stiffness->links.clear();
    stiffness->local.assign(mesh.x_faces, 0);
  }
  const Species& kind = problem.species[s];
  to_targets[s][0] = 0;
  if (kind.charge > 0) {
    add_parallel_forces(state, s, stiffness);
    add_transport_of_momentum(state, s, stiffness);
    add_reactions(state, s, stiffness);
  } else if (problem.atoms_flow(kind.element)) {
    add_transport_of_momentum(state, s, nullptr);
    add_forces_on_atoms(state, kind.element);
  }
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
  const Element& element = problem.elements[kind.element];
  const double m = element.mass();
  const bool atoms = kind.charge == 0;
  const ConstValues n = state.n[s], u = state.u[s], g = flux[s], ti = state.t[ions];
  const ConstValues anomalous = problem.diffusivity[of_momentum];
  const Values heat = heat_[ions][s], on = force[s];
  const auto in_cell = [&](int c) {
    return (u[mesh.cells[c].faces[west]] + u[mesh.cells[c].faces[east]]) / 2;
  };
  set_slopes(of_velocity(s), unit_speed,
             [&](const Face& face) { return in_cell(face.high) - in_cell(face.low); });
  const Slopes velocity = slopes(of_velocity(s));
  // Mass flows from face a to face b. Returns the heat.
  const auto link = [&](int a, int b, double flow, double rise, const Shear& shear) {
    const double slip = u[b] - u[a], extra = shear.skew + second_order_force(flow, rise);
    const auto [into_a, into_b] = entering_mass(flow);
    const double to_a = shear.viscosity + into_a, to_b = shear.viscosity + into_b;
    on[a] += to_a * slip + extra;
    on[b] -= to_b * slip + extra;
    if (stiffness) stiffness->links.push_back({a, b, to_a, to_b});
    return (shear.viscosity * slip + extra) * slip + mixing(into_a + into_b, slip).heat;
  };
  // The mass of the atoms that hit a surface in a second, which keeps their momentum.
  const auto hitting = [&](const Face& face) {
    const int c = face.inside();
    return m * n[c] * effusion_speed(element, ti[c]) * face.surface();
  };

  for (int c = 0; c < mesh.cell_count(); ++c) {
    const Cell& cell = mesh.cells[c];
    const int a = cell.faces[west], b = cell.faces[east];
    const Face& end = mesh.faces[mesh.faces[a].kind == Kind::target ? a : b];
    const bool plate = end.kind == Kind::target;
    mean_slopes_[directions * of_velocity(s) + poloidal][c] = (u[b] - u[a]) / cell.length;
    const double flow = m * (g[a] + g[b]) / 2, shear_slope = velocity.mean[radial][c];
    const double rise = std::copysign(cell.length / 2, flow) * velocity.limited[poloidal][c];
    if (atoms) {
      Shear shear = poloidal_shear(cell, atom_viscosity_[kind.element][c], 1, shear_slope);
      if (plate) {  // The atoms slip along it, so only this share of the jump is a shear.
        const double share = 1 / (1 + shear.viscosity / hitting(end));
        shear = {share * shear.viscosity, share * shear.skew};
        mean_slopes_[directions * of_velocity(s) + poloidal][c] *= share;
      }
      heat[c] += link(a, b, flow, rise, shear);
      continue;
    }
    const double stress =
        stress_per_slip(cell, collision_time_[kind.element][c] / (kind.charge * kind.charge),
                        electron_volt * ti[c] / m);
    const double over = stress * (u[b] - u[a]) / problem.transport.viscous_limit;
    const double mu = m * n[c] * (anomalous[a] + anomalous[b]) / 2;
    Shear shear = poloidal_shear(cell, mu, 0, shear_slope);
    shear.viscosity +=
        parallel_viscosity(cell, n[c], ti[c], stress) *
        (element.hydrogenic() ? limit_ions(limit_of(kind.element, ion_stress), c, over)
                              : smooth_limit.factor(over));
    const double made = link(a, b, flow, rise, shear);
    // The sheath makes the jump to the speed of sound, and the target takes its upwind heat.
    const double slip = u[b] - u[a],
                 kept = plate ? (shear.viscosity * slip + shear.skew) * slip : made;
    heat[c] += kept;
    to_targets[s][0] += made - kept;
  }

  for (int f = mesh.x_faces; f < mesh.face_count(); ++f) {
    const Face& face = mesh.faces[f];
    const double flow = m * g[f] / 2;
    const double mu =
        atoms ? face.between(atom_viscosity_[kind.element]) : m * face.between(n) * anomalous[f];
    const Shear shear = radial_shear(face, mu / 2, velocity.tangential(face));
    if (face.interior()) {
      const Cell &low = mesh.cells[face.low], &high = mesh.cells[face.high];
      const double rise = velocity.rise(face, flow);
      const double made = link(low.faces[west], high.faces[west], flow, rise, shear) +
                          link(low.faces[east], high.faces[east], flow, rise, shear);
      heat[face.low] += made / 2;
      heat[face.high] += made / 2;
    } else if (face.kind == (atoms ? Kind::wall : Kind::core)) {  // which is at rest
      const double drag = atoms ? hitting(face) / 2 : shear.viscosity;
      const double entering = atoms ? 0 : entering_mass(flow)[1];
      for (const Side side : {west, east}) {
        const int a = mesh.cells[face.inside()].faces[side];
        on[a] -= (drag + entering) * u[a];
        heat[face.inside()] += drag * u[a] * u[a] + mixing(entering, u[a]).heat;
        if (stiffness) stiffness->local[a] += drag + entering;
      }
    }
  }
}

// The atoms' pressure, and the momentum that new atoms bring: the ions' by recombination and charge
// exchange, and none from a surface.
void Balance::add_forces_on_atoms(const State& state, int e) {
  const int s = problem.elements[e].first;
  const double m = problem.elements[e].mass();
  const ConstValues u = state.u[s], of_ions = state.u[s + 1];
  const Values heat = heat_[ions][s];
  for (int c = 0; c < mesh.cell_count(); ++c) {
    const Cell& cell = mesh.cells[c];
    const double half = cell.volume / 2, born = (recycled_[e][c] + problem.atom_source[e][c]) / 2;
    const double recombined = half * frequency(recombination, s + 1, c) * state.n[s + 1][c];
    const double exchanged = half * charge_exchange[e][c] * state.n[s][c];
    for (const Side side : {west, east}) {
      const int f = cell.faces[side];
      const Face& face = mesh.faces[f];
      const Mixing by_ions =
          mixing(m * (recombined + (face.interior() ? exchanged : 0)), of_ions[f] - u[f]);
      const Mixing by_surface = mixing(m * born, -u[f]);
      const double pushed =
          face.interior() ? pressure_force(face, state.n[s], state.t[ions]) / 2 : 0;
      force[s][f] += by_ions.force + by_surface.force + pushed;
      heat[c] += by_ions.heat + by_surface.heat - u[f] * pushed;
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
    if (from_atoms) {
      const double breaking_up =
          electron_volt * dissociation[e][c] * state.n[s - 1][c] * cell.volume;
      heat_[electrons][s][c] -= breaking_up;
      lost += breaking_up;
    }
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
      // On a target no force acts on u, so a drag there would be work that nothing pays for.
      const double exchanged = half * charge_exchange[e][c] * state.n[s - 1][c];
      const double dragged = mesh.faces[f].interior() ? exchanged : 0;
      if (problem.atoms_flow(e)) {
        enter(ionised + dragged, state.u[s - 1][f]);
        continue;
      }
      const double velocity = problem.drift[e][c] + problem.following[e][c] * u;
      const double energy =
          electron_volt * (problem.warmth[e][c] + problem.warming[e][c] * state.t[ions][c]);
      const double neutralised = half * frequency(recombination, s, c) * state.n[s][c];
      const double brought = ionised * energy - neutralised * thermal +
                             (problem.kinetic ? exchanged * (energy - thermal) : 0);
      enter(ionised, velocity);
      heat[c] += brought;
      lost -= brought + enter(dragged, velocity, problem.kinetic) +
              m / 2 * (ionised * velocity * velocity - neutralised * u * u);
    }
  }
  to_atoms[s][0] = lost;
}

}  // namespace alfven::edge
