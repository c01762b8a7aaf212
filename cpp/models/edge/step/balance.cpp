// The storage, the order of the work, and the balances of particles.
#include "models/edge/step/balance.hpp"

#include "models/edge/terms/atom_diffusion.hpp"
#include "models/edge/terms/reactions.hpp"
#include "models/edge/terms/thermal_force.hpp"

namespace alfven::edge {

Problem::Problem(Setup setup)
    : Setup(std::move(setup)),
      hydrogens(int(std::ranges::count_if(elements, &Element::hydrogenic))) {
  double main_mass = 0;
  for (int h = 0; h < hydrogens; ++h) main_mass += elements[h].mass_number / hydrogens;
  for (const Species& kind : species) {
    const bool pushed = kind.element >= hydrogens && kind.charge > 0;
    beta.push_back(pushed ? trace_beta(kind.charge, elements[kind.element].mass_number, main_mass)
                          : 0);
  }
  const int count = int(elements.size()), cells = mesh.cell_count();
  ion_source = atom_source = drift = following = warmth = warming = Rows(count, cells);
  recycling = albedo = Rows(count, mesh.face_count());
  held_heat = Rows(fluids, mesh.face_count());
  held_stress = Rows(int(species.size()), cells);
  power = Rows(fluids, cells);
  escape = Rows(count * sides, cells);
}

Balance::Balance(const Problem& given, int count, const Rows* impure)
    : problem(given),
      mesh(given.mesh),
      elements(count),
      species(given.elements[count - 1].last() + 1),
      impure_(impure) {
  const int cells = mesh.cell_count(), faces = mesh.face_count();
  particles = Rows(species, cells);
  frequencies.fill(particles);
  heat_.fill(particles);
  energy = Rows(fluids, cells);
  force = Rows(species, mesh.x_faces);
  flux = Rows(species, faces);
  stress_factor = particles;
  heat_factor = energy_flux = Rows(fluids, faces);
  to_atoms = to_targets = Rows(species, 1);
  sum = Rows(sums, cells);
  charge_exchange = squares_ = collision_time_ = Rows(elements, cells);
  drag_ = pull_ = Rows(elements, mesh.x_faces);
  conducted_ = limit_ = Rows(fluids, mesh.x_faces);
  face_sum_ = Rows(face_sums, faces);
}

void Balance::evaluate(State& state) {
  find_coefficients(state);
  parallel_for(species, [&](Index s) {
    move_particles(state, s);
    if (problem.species[s].charge > 0) push_ions(state, s, nullptr);
  });
  for_blocks(mesh.face_count(), [&](int first, int end) { carry_energy(state, first, end); });
  for_blocks(mesh.cell_count(), [&](int first, int end) { add_up(state, first, end); });
}

Crossing Balance::crossing(const State& state, int s, int f) const {
  const Species& kind = problem.species[s];
  if (kind.charge == 0) return atom_crossing(state, kind.element, f);
  const Face& face = mesh.faces[f];
  if (f < mesh.x_faces) return particle_convection(face, state.u[s][f]);
  const Element& element = problem.elements[kind.element];
  return particle_diffusion(problem.transport, face,
                            s == element.last() ? element.core_density : 0);
}

Crossing Balance::atom_crossing(const State& state, int e, int f) const {
  const Face& face = mesh.faces[f];
  if (problem.kinetic) {
    const int low_side = e * sides + (f < mesh.x_faces ? west : south);
    return {face.low < 0 ? 0 : problem.escape[low_side + 1][face.low],
            face.high < 0 ? 0 : problem.escape[low_side][face.high], 0};
  }
  const Element& element = problem.elements[e];
  const auto temperature = [&](int c) {
    return element.hydrogenic() ? state.t[ions][c] : impurity_atom_temperature;
  };
  if (!face.interior()) {
    return atom_loss(element, face, problem.albedo[e][f], temperature(face.inside()));
  }
  const double nu =
      element.hydrogenic()
          ? face.between(charge_exchange[e])
          : impurity_atom_collisions(element, face.between(sum[hydrogen]),
                                     face.between(frequencies[ionisation][element.first]));
  return atom_diffusion(element, face, nu, temperature(face.low), temperature(face.high));
}

void Balance::move_particles(const State& state, int s) {
  const ConstValues n = state.n[s];
  const Values g = flux[s];
  for (int f = 0; f < mesh.face_count(); ++f) {
    const Face& face = mesh.faces[f];
    const Crossing across = crossing(state, s, f);
    g[f] = across.given + (face.low < 0 ? 0 : across.from_low * n[face.low]) -
           (face.high < 0 ? 0 : across.from_high * n[face.high]);
  }
  const int e = problem.species[s].element;
  const Element& element = problem.elements[e];
  for (int c = 0; c < mesh.cell_count(); ++c) {
    const double gain = reaction_gain(
        element, s - element.first,
        [&](Process process, int k) { return frequency(process, s + k, c); },
        [&](int k) { return state.n[s + k][c]; });
    double source = s == element.first ? problem.atom_source[e][c] : 0;
    if (s == element.last()) source = problem.ion_source[e][c];
    particles[s][c] = mesh.cells[c].inflow(g) + gain * mesh.cells[c].volume + source;
  }
}

}  // namespace alfven::edge
