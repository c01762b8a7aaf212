// The fluxes and balances of each species' particles.
#include "models/edge/step/balance.hpp"
#include "models/edge/terms/atom_diffusion.hpp"
#include "models/edge/terms/drifts.hpp"
#include "models/edge/terms/reactions.hpp"

namespace alfven::edge {

void Balance::move_particles(const State& state, int s) {
  const int e = problem.species[s].element;
  const Element& element = problem.elements[e];
  const ConstValues n = state.n[s];
  set_slopes(of_density(s), 1, [&](const Face& face) { return face.relative_jump(n); });
  if (s == element.first) {
    move_atoms(state, e);
  } else {
    move_ions(state, s);
  }
  for (int c = 0; c < mesh.cell_count(); ++c) {
    const double gain = reaction_gain(
        element, s - element.first,
        [&](Process process, int k) { return frequency(process, s + k, c); },
        [&](int k) { return state.n[s + k][c]; });
    double source = s == element.first ? problem.atom_source[e][c] : 0;
    if (s == element.last()) source = problem.ion_source[e][c];
    particles[s][c] = mesh.cells[c].inflow(flux[s]) + gain * mesh.cells[c].volume + source;
  }
}

Crossing Balance::crossing(const State& state, int s, int f) const {
  if (problem.species[s].charge == 0) return atom_crossings_[problem.species[s].element][f];
  const Slopes density = slopes(of_density(s));
  return ion_convection(state, s, f, density) + ion_diffusion(state, s, f, density);
}

void Balance::move_ions(const State& state, int s) {
  const ConstValues n = state.n[s];
  const Slopes density = slopes(of_density(s));
  const Values all = flux[s], diffused = diffused_[s];
  const int convected = problem.drifts.present() ? mesh.face_count() : mesh.x_faces;
  for (int f = 0; f < mesh.face_count(); ++f) {
    all[f] = diffused[f] = ion_diffusion(state, s, f, density).of(mesh.faces[f], n);
    if (f < convected) all[f] += ion_convection(state, s, f, density).of(mesh.faces[f], n);
  }
}

inline Crossing Balance::ion_convection(const State& state, int s, int f,
                                        const Slopes& density) const {
  const Face& face = mesh.faces[f];
  double flow = f < mesh.x_faces ? face.parallel_area() * state.u[s][f] : 0;
  if (problem.drifts.present()) {
    flow +=
        face_sum_[electric_flow][f] +
        magnetic_drift(problem.drifts, f, face.between(state.t[ions]), problem.species[s].charge);
  }
  return particle_convection(face, flow, density);
}

inline Crossing Balance::ion_diffusion(const State& state, int s, int f,
                                       const Slopes& density) const {
  const Element& element = problem.elements[problem.species[s].element];
  return particle_diffusion(problem.transport, mesh.faces[f], problem.diffusivity[of_particles][f],
                            state.n[s], density, s == element.last() ? element.core_density : 0);
}

void Balance::move_atoms(const State& state, int e) {
  const Element& element = problem.elements[e];
  const int s = element.first;
  const ConstValues n = state.n[s], pressure = atom_pressure_[e], ti = state.t[ions];
  const Slopes density = slopes(of_density(s)), temperature = slopes(ions);

  const auto warmth = [&](int c) {
    return element.hydrogenic() ? ti[c] : impurity_atom_temperature;
  };
  const auto cross = [&](int f) -> Crossing {
    const Face& face = mesh.faces[f];
    if (problem.kinetic) {
      const int low_side = e * sides + (f < mesh.x_faces ? west : south);
      return {face.low < 0 ? 0 : problem.escape[low_side + 1][face.low],
              face.high < 0 ? 0 : problem.escape[low_side][face.high], 0};
    }
    if (!face.interior()) {
      // The simple model, on which codes are compared, has targets that take up ions alone.
      const bool kept = face.kind == Kind::target && !problem.transport.fluid_atoms;
      return atom_loss(element, face, kept ? 1 : problem.albedo[e][f], warmth(face.inside()));
    }
    const double nu = face.between(atom_collisions_[e]);
    const double tangential =
        density.tangential(face) + (element.hydrogenic() ? temperature.tangential(face) : 0);
    if (!problem.atoms_flow(e))
      return atom_diffusion(element, face, nu, 1, n, pressure, tangential);

    const double over = atom_flux_excess(problem.transport, element, face, nu, face.between(ti),
                                         pressure, tangential);
    const Crossing across =
        atom_diffusion(element, face, nu / limit_atoms(limit_of(e, atom_flux), f, over),
                       1 - face.pitch * face.pitch, n, pressure, tangential);
    if (f >= mesh.x_faces) return across;
    return across + particle_convection(face, face.parallel_area() * state.u[s][f], density);
  };
  for (int f = 0; f < mesh.face_count(); ++f) {
    const Face& face = mesh.faces[f];
    Crossing& across = atom_crossings_[e][f] = cross(f);
    if (const double duct = problem.duct[0][f]; duct > 0 && !problem.kinetic) {
      const auto& own = mesh.cells[face.low].faces;
      const double albedo = std::max(problem.albedo[e][own[south]], problem.albedo[e][own[north]]);
      across = across + atom_bypass(element, duct, albedo, warmth(face.low), warmth(face.high));
    }
    flux[s][f] = across.of(face, n);
  }
}

// The ions that reach a surface return as atoms.
void Balance::recycle(int e) {
  const Element& element = problem.elements[e];
  std::ranges::fill(recycled_[e], 0);
  for (int f = 0; f < mesh.face_count(); ++f) {
    const Face& face = mesh.faces[f];
    for (int s = element.first + 1; !face.interior() && s <= element.last(); ++s) {
      const double returned = problem.recycling[e][f] * face.outward() * flux[s][f];
      recycled_[e][face.inside()] += returned;
      particles[element.first][face.inside()] += returned;
    }
  }
}

}  // namespace alfven::edge
