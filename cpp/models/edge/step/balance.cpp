// The storage, and the order of the work.
#include "models/edge/step/balance.hpp"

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
  ion_source = atom_source = drift = following = warmth = warming = molecular = Rows(count, cells);
  recycling = albedo = reflected = Rows(count, mesh.face_count());
  duct = Rows(1, mesh.face_count());
  diffusivity = Rows(diffusivities, mesh.face_count());
  lag = held = Rows(limit_of(hydrogens, ion_stress), mesh.face_count());
  power = Rows(fluids, cells);
  escape = Rows(count * sides, cells);
}

Balance::Balance(const Problem& given)
    : Balance(given, int(given.elements.size()), nullptr, nullptr) {}

Balance::Balance(const Problem& given, const Rows* impure, const Balance* whole)
    : Balance(given, given.hydrogens, whole, impure) {}

Balance::Balance(const Problem& given, int count, const Balance* whole, const Rows* impure)
    : problem(given),
      mesh(given.mesh),
      elements(count),
      species(given.elements[count - 1].last() + 1),
      excess(given.held),
      whole_(whole),
      impure_(impure),
      atom_crossings_(elements, std::vector<Crossing>(mesh.face_count())),
      node_potential_(given.drifts.corner_nodes.size()) {
  const int cells = mesh.cell_count(), faces = mesh.face_count();
  particles = Rows(species, cells);
  frequencies.fill(particles);
  heat_.fill(particles);
  energy = warmed = rates_at_ = Rows(fluids, cells);
  force = Rows(species, mesh.x_faces);
  flux = diffused_ = Rows(species, faces);
  energy_flux = face_heat_ = Rows(fluids, faces);
  atom_energy_flux = current = voltage = Rows(1, faces);
  to_atoms = to_targets = Rows(species, 1);
  sum = Rows(sums, cells);
  charge_exchange = squares_ = collision_time_ = Rows(elements, cells);
  atom_collisions_ = atom_pressure_ = atom_viscosity_ = recycled_ = dissociation = charge_exchange;
  without_molecules_ = of_molecules_ = Rows(given.hydrogens * molecule_processes, cells);
  drag_ = pull_ = Rows(elements, mesh.x_faces);
  conducted_ = limit_ = Rows(fluids, mesh.x_faces);
  face_sum_ = Rows(face_sums, faces);
  mean_slopes_ = Rows(directions * of_density(species), cells);
  if (!whole) limited_slopes_ = mean_slopes_;
}

Slopes Balance::slopes(int quantity) const {
  const Rows& limited = (whole_ ? whole_ : this)->limited_slopes_;
  const int row = directions * quantity;
  return {{mean_slopes_[row], mean_slopes_[row + 1]}, {limited[row], limited[row + 1]}};
}

void Balance::evaluate(State& state) {
  find_coefficients(state);
  parallel_for(species, [&](Index s) { move_particles(state, s); });
  parallel_for(species, [&](Index s) {
    if (problem.species[s].charge == 0) recycle(problem.species[s].element);
    push(state, s, nullptr);
  });
  for_blocks(mesh.face_count(), [&](int first, int end) { carry_energy(state, first, end); });
  for_blocks(mesh.cell_count(), [&](int first, int end) { add_up(state, first, end); });
}

}  // namespace alfven::edge
