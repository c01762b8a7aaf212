#include "models/hybrid_vlasov/step/field_solver.hpp"

#include <algorithm>

#include "models/hybrid_vlasov/step/boundaries.hpp"
#include "models/hybrid_vlasov/terms/ohm/electron_pressure.hpp"

namespace alfven::hybrid_vlasov {
namespace {

// The mean over the four edges along an axis that bound a cell.
ALFVEN_INLINE Pack mean_of_edges(const double* f, const Steps& steps, int axis) {
  const Index b = steps.index[(axis + 1) % 3], c = steps.index[(axis + 2) % 3];
  return 0.25 * ((load(f) + load(f + b)) + (load(f + c) + load(f + b + c)));
}

}  // namespace

FieldSolver::FieldSolver(const Setup& setup, Communicator ranks, Subdomain box, TaskGraph& tasks)
    : mesh(setup, std::move(ranks), std::move(box)),
      tasks_(tasks),
      midpoint_(mesh.subdomain, 3),
      enthalpy_(mesh.subdomain, 1),
      moment_ghosts_(mesh.comm, moment_halo(mesh.subdomain)) {}

void FieldSolver::fill(Halo& ghosts, FieldView field) {
  if (mesh.comm.size() == 1) return ghosts.fill(field);
  tasks_.communicate([&] { ghosts.fill(field); });
}

void FieldSolver::complete(FieldView field, int components, Halo& ghosts) {
  fill(ghosts, field);
  if (!mesh.setup.has_boundaries) return;
  for (int c = 0; c < components; ++c) {
    for (const auto& [to, from] : mesh.stand_ins) field[c][to] = field[c][from];
  }
  fill(ghosts, field);
}

void FieldSolver::apply_boundaries(FieldView magnetic, double time) {
  fill(mesh.vector_ghosts, magnetic);
  if (!mesh.setup.has_boundaries) return;
  std::array<std::array<double, 9>, 6> rows{};
  for (int face = 0; face < 6; ++face) {
    const Inflow& inflow = mesh.setup.populations[0].inflows[face];
    if (!inflow.rows.empty()) rows[face] = inflow_at(inflow, time);
  }
  for (const auto& [c, face, to, base] : mesh.inflow_faces) {
    magnetic[c][to] = base + rows[face][6 + c];
  }
  for (const FaceCopy& copy : mesh.face_copies) magnetic[copy.component][copy.to] = 0;
  for (const auto& [c, to, from, share] : mesh.face_copies)
    magnetic[c][to] += share * magnetic[c][from];
  fill(mesh.vector_ghosts, magnetic);
}

// E for this B1, at a share of the way through the step.
FieldRates FieldSolver::evaluate(FieldView magnetic, double share) {
  FieldRates rates{};
  tasks_.meter().count([&] {
    const FieldView moments = mesh.moments, ions = mesh.ions;
    for_each_pack(mesh.subdomain, mesh.grown(2, 2), [=](Index i, int count) {
      const auto now = [&](int source) {
        return (1 - share) * load(moments[source] + i) +
               share * load(moments[sources + source] + i);
      };
      const Pack total = now(weight), inverse = total > 0 ? 1 / total : Pack{};
      unrolled<3>([&](int c) {
        store(ions[weighted_flow + c] + i, now(weighted_flow + c) * inverse, count);
      });
      for (const int source : {charge_density, mass_density, pressure})
        store(ions[source] + i, now(source), count);
    });
    find_current(mesh, magnetic);
    rates = find_electric(mesh, magnetic);
  });
  fill(mesh.vector_ghosts, mesh.electric);
  return rates;
}

// to = B1 - tau curl E.
void FieldSolver::faraday(double tau, FieldView to, double time) {
  const Steps steps(mesh);
  const FieldView from = mesh.magnetic, electric = mesh.electric, solved = mesh.solved_faces;
  for_each_pack(mesh.subdomain, mesh.subdomain.cells(), [=](Index i, int count) {
    const auto derivative = [&](int component, int axis) {
      const double* e = electric[component] + i;
      return (load(e + steps.index[axis]) - load(e)) * steps.inverse_length[axis];
    };
    unrolled<3>([&](int a) {
      const int b = (a + 1) % 3, c = (a + 2) % 3;
      const Pack curl = load(solved[a] + i) * (derivative(c, b) - derivative(b, c));
      store(to[a] + i, load(from[a] + i) - tau * curl, count);
    });
  });
  apply_boundaries(to, time);
}

// Takes the new B1 from `midpoint_`, and adds up the work of the subcycle. With the current of the
// mean of the two fields, J . E tau is exactly what B loses, apart from the Poynting flux.
void FieldSolver::finish_subcycle(double tau) {
  const Steps steps(mesh);
  const FieldView magnetic = mesh.magnetic, mean = midpoint_, current = mesh.current,
                  electric = mesh.electric, background = mesh.background,
                  velocity = mesh.ions.from(weighted_flow),
                  work = mesh.forces.from(work_components);
  for_each_pack(mesh.subdomain, mesh.grown(2, 2), [=](Index i, int count) {
    unrolled<3>([&](int a) {
      const Pack before = load(magnetic[a] + i), after = load(mean[a] + i);
      store(magnetic[a] + i, after, count);
      store(mean[a] + i, 0.5 * (before + after), count);
    });
  });
  find_current(mesh, mean);
  for_each_pack(mesh.subdomain, mesh.subdomain.cells(), [=](Index i, int count) {
    std::array<Pack, 3> field, j;  // of the cell
    Pack of_field{}, of_force{};
    unrolled<3>([&](int a) {
      field[a] =
          load(background[a] + i) + 0.5 * (load(mean[a] + i) + load(mean[a] + i + steps.index[a]));
      j[a] = mean_of_edges(current[a] + i, steps, a);
      const Index b = steps.index[(a + 1) % 3], c = steps.index[(a + 2) % 3];
      for (const Index edge : {i, i + b, i + c, i + b + c})
        of_field += 0.25 * load(current[a] + edge) * load(electric[a] + edge);
    });
    unrolled<3>([&](int a) {
      const int b = (a + 1) % 3, c = (a + 2) % 3;
      of_force += load(velocity[a] + i) * (j[b] * field[c] - j[c] * field[b]);
    });
    store(work[0] + i, load(work[0] + i) + tau * of_field, count);
    store(work[1] + i, load(work[1] + i) + tau * of_force, count);
  });
}

long FieldSolver::advance(double time, double dt) {
  // The midpoint rule is stable while the damping rate times the step is below 1.
  constexpr double most_damping = 0.9;
  const double courant = (mesh.setup.field_courant[0] + mesh.setup.field_courant[1]) / 2;
  const FieldView work = mesh.forces.from(work_components);
  for_each_pack(mesh.subdomain, mesh.subdomain.cells(), [=](Index i, int count) {
    unrolled<2>([&](int kind) { store(work[kind] + i, Pack{}, count); });
  });
  long subcycles = 0;
  for (double done = 0;;) {
    const auto [waves, damping] = evaluate(mesh.magnetic, done / dt);
    double rate = std::max(waves / courant, damping / most_damping);
    tasks_.communicate([&] { mesh.comm.max({&rate, 1}, "subcycle limit"); });
    const double left = std::max(std::ceil((dt - done) * rate - 1e-9), 1.0);
    if (!(static_cast<double>(++subcycles) + left < most_field_subcycles)) return 0;
    const double tau = (dt - done) / left;
    faraday(tau / 2, midpoint_, time + done + tau / 2);
    evaluate(midpoint_, (done + tau / 2) / dt);
    faraday(tau, midpoint_, time + done + tau);
    tasks_.meter().count([&] { finish_subcycle(tau); });
    done += tau;
    if (left == 1) return subcycles;
  }
}

void FieldSolver::find_forces() {
  const Setup& setup = mesh.setup;
  const Steps steps(mesh);
  const FieldView magnetic = mesh.magnetic, background = mesh.background, current = mesh.current,
                  forces = mesh.forces;
  const double* charge = mesh.ions[charge_density];
  double* potential = enthalpy_[0];
  if (setup.electron_pressure > 0) {
    for_each_pack(mesh.subdomain, mesh.grown(1, 1), [=, &setup](Index first, int count) {
      for (Index i = first; i < first + count; ++i) {
        potential[i] = ElectronPressure::enthalpy(setup, charge[i]);
      }
    });
  }
  for_each_pack(mesh.subdomain, mesh.subdomain.cells(), [=, &setup](Index i, int count) {
    const Pack inverse_charge = 1 / max(load(charge + i), broadcast(setup.least_charge_density));
    unrolled<3>([&](int a) {
      const Index step = steps.index[a];
      const Pack own = 0.5 * (load(magnetic[a] + i) + load(magnetic[a] + i + step));
      store(forces[a] + i, load(background[a] + i) + own, count);
      store(forces[3 + a] + i, mean_of_edges(current[a] + i, steps, a) * inverse_charge, count);
      store(forces[6 + a] + i,
            ElectronPressure::electric(load(potential + i - step), load(potential + i + step),
                                       steps.inverse_length[a]),
            count);
    });
  });
}

double FieldSolver::settle() {
  const double rate = evaluate(mesh.magnetic, 1).waves;
  tasks_.meter().count([&] { find_forces(); });
  return rate;
}

void FieldSolver::observe(FieldView field) {
  const Steps steps(mesh);
  const FieldView magnetic = mesh.magnetic, electric = mesh.electric, forces = mesh.forces;
  for_each_pack(mesh.subdomain, mesh.subdomain.cells(), [=](Index i, int count) {
    Pack divergence{};
    unrolled<3>([&](int a) {
      store(field[a] + i, mean_of_edges(electric[a] + i, steps, a) + load(forces[6 + a] + i),
            count);
      divergence += (load(magnetic[a] + i + steps.index[a]) - load(magnetic[a] + i)) *
                    steps.inverse_length[a];
    });
    store(field[3] + i, divergence, count);
  });
}

}  // namespace alfven::hybrid_vlasov
