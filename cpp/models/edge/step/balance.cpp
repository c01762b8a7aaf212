// The order of the work, and the balances of particles.
#include "models/edge/step/balance.hpp"

#include <algorithm>
#include <numbers>

namespace alfven::edge {
namespace {

// In eV: the 3 eV with which a kinetic atom leaves a wall is 3/2 of it.
constexpr double impurity_atom_temperature = 2;
// Langevin's rate of momentum transfer to an atom by hydrogen ions, in m^3/s, times its mass
// number.
constexpr double elastic_rate = 2e-15;

}  // namespace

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

Balance::Crossing Balance::crossing(const State& state, int s, int f) const {
  const Species& kind = problem.species[s];
  if (kind.charge == 0) return atom_crossing(state, kind.element, f);
  const Face& face = mesh.faces[f];
  if (f < mesh.x_faces) {
    const double flow = face.parallel_area() * state.u[s][f];
    return {std::max(flow, 0.0), std::max(-flow, 0.0), 0};
  }
  const double conductance = problem.transport.diffusion * face.area;
  const Element& element = problem.elements[kind.element];
  double out = 0, beyond = 0;
  if (face.interior()) out = conductance / face.distance;
  if (face.kind == Kind::wall) out = conductance * problem.transport.density_decay;
  if (face.kind == Kind::core && s == element.last() && element.core_density > 0) {
    out = conductance / face.distance;
    beyond = element.core_density;
  }
  return {face.low < 0 ? 0 : out, face.high < 0 ? 0 : out, out * beyond};
}

Balance::Crossing Balance::atom_crossing(const State& state, int e, int f) const {
  const Face& face = mesh.faces[f];
  if (problem.kinetic) {
    const int low_side = e * sides + (f < mesh.x_faces ? west : south);
    return {face.low < 0 ? 0 : problem.escape[low_side + 1][face.low],
            face.high < 0 ? 0 : problem.escape[low_side][face.high], 0};
  }
  // Charge exchange gives hydrogen the ions' temperature. Other atoms keep the wall's energy, and
  // fly until they are ionised. That frequency in its place lets them diffuse just as far.
  const Element& element = problem.elements[e];
  const auto temperature = [&](int c) {
    return element.hydrogenic() ? state.t[ions][c] : impurity_atom_temperature;
  };
  const double per_ev = electron_volt / element.mass();
  if (face.interior()) {
    double collisions = face.between(charge_exchange[e]);
    if (!element.hydrogenic()) {
      collisions = elastic_rate * face.between(sum[hydrogen]) / element.mass_number +
                   face.between(frequencies[ionisation][element.first]);
    }
    const double mobility = per_ev * face.area / (collisions * face.distance);
    return {mobility * temperature(face.low), mobility * temperature(face.high), 0};
  }
  // Diffusing atoms are not lost on a target. Elsewhere a quarter of their mean speed arrives.
  const double lost = face.kind == Kind::target ? 0 : 1 - problem.albedo[e][f];
  const double out =
      lost * face.area * std::sqrt(per_ev * temperature(face.inside()) / (2 * std::numbers::pi));
  return {face.low < 0 ? 0 : out, face.high < 0 ? 0 : out, 0};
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
    double gain = -(frequency(ionisation, s, c) + frequency(recombination, s, c)) * n[c];
    if (s > element.first) gain += frequency(ionisation, s - 1, c) * state.n[s - 1][c];
    if (s < element.last()) gain += frequency(recombination, s + 1, c) * state.n[s + 1][c];
    double source = s == element.first ? problem.atom_source[e][c] : 0;
    if (s == element.last()) source = problem.ion_source[e][c];
    particles[s][c] = mesh.cells[c].inflow(g) + gain * mesh.cells[c].volume + source;
  }
}

}  // namespace alfven::edge
