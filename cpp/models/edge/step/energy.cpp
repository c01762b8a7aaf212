// The fluxes and balances of the electrons' and the ions' heat.
#include <algorithm>

#include "models/edge/step/balance.hpp"
#include "models/edge/terms/atom_heat.hpp"
#include "models/edge/terms/cross_field_conduction.hpp"
#include "models/edge/terms/current.hpp"
#include "models/edge/terms/equipartition.hpp"
#include "models/edge/terms/heat_convection.hpp"
#include "models/edge/terms/parallel_conduction.hpp"
#include "models/edge/terms/reactions.hpp"
#include "models/edge/terms/sheath.hpp"
#include "models/edge/terms/wall_warming.hpp"

namespace alfven::edge {

// Finds the parallel conduction through an interior face, and its limiting factor.
void Balance::conduct(const State& state, int f) {
  const Face& face = mesh.faces[f];
  for (const Fluid fluid : {electrons, ions}) {
    const ConstValues temperature = state.t[fluid];
    const double kappa = face.between(sum[fluid == electrons ? electron_kappa : ion_kappa]);
    const double stream = fluid == electrons ? face.between(sum[ne]) / std::sqrt(electron_mass)
                                             : face.between(sum[streaming]);
    const double path = conducting_path(kappa, stream, face.between(temperature));
    conducted_[fluid][f] =
        parallel_conduction(face, kappa, temperature) * free_path_factor(path * path);
    const double most =
        most_heat_flux(problem.transport.heat_limit[fluid], stream, face.between(temperature));
    limit_[fluid][f] = limit_ions(fluid, f, conducted_[fluid][f] / most);
  }
}

// The power that one element's atoms carry through a face.
double Balance::atom_heat(const State& state, int e, int f) {
  const Element& element = problem.elements[e];
  const Face& face = mesh.faces[f];
  const ConstValues ti = state.t[ions];
  const int s = element.first, c = face.inside();
  if (face.kind == Kind::core || face.kind == Kind::closed) return 0;
  if (!face.interior()) {
    const double hits = state.n[s][c] * face.surface() * effusion_speed(element, ti[c]);
    const double recycled = problem.recycling[e][f] * face.outward() * flux[s + 1][f];
    return face.outward() * atom_surface_heat(hits, problem.albedo[e][f], recycled,
                                              problem.reflected[e][f], state.t[electrons][c],
                                              ti[c]);
  }
  const Slopes temperature = slopes(ions);
  const double over =
      atom_heat_excess(element, face, face.between(atom_collisions_[e]), ti, temperature);
  return heat_convection(problem.transport, ions, face, flux[s][f], ti, temperature) +
         limit_atoms(limit_of(e, atom_heat_flux), f, over) *
             atom_conduction(element, face, face.between(atom_viscosity_[e]), ti, temperature);
}

void Balance::carry_energy(const State& state, int first, int end) {
  // `energy_flux` first holds the flux of each fluid's particles, and `face_heat_` the electrons'
  // anomalous one.
  for (const Values row : {energy_flux[electrons], energy_flux[ions], face_heat_[electrons]})
    std::fill_n(&row[first], end - first, 0);
  for (int s = 0; s < species; ++s) {
    const int z = problem.species[s].charge;
    for (int f = first; z > 0 && f < end; ++f) {
      energy_flux[electrons][f] += z * flux[s][f];
      energy_flux[ions][f] += flux[s][f];
      face_heat_[electrons][f] += z * diffused_[s][f];
    }
  }
  const Transport& given = problem.transport;
  const std::array<Slopes, fluids> temperatures{slopes(electrons), slopes(ions)};
  const bool drifts = problem.drifts.present();
  for (int f = first; f < end; ++f) {
    const Face& face = mesh.faces[f];
    const double per_hydrogen = impure_ ? 1 + face.between((*impure_)[by_charge]) : 1;
    energy_flux[electrons][f] *= per_hydrogen;
    face_heat_[electrons][f] =
        cross_field_work(face, per_hydrogen * face_heat_[electrons][f], sum[ne], sum[pe]);
    face_heat_[ions][f] = -face_heat_[electrons][f];
    if (drifts) {
      carry_current(state, f, energy_flux[electrons][f]);
      energy_flux[electrons][f] -= current[0][f] / electron_volt;
    }

    for (const Fluid fluid : {electrons, ions}) {
      const ConstValues t = state.t[fluid];
      const double g = energy_flux[fluid][f];
      if (face.kind == Kind::target) {
        const double excess = fluid == electrons ? face_sum_[sheath_excess][f] : 0;
        energy_flux[fluid][f] = sheath_heat(given, fluid, g, t[face.inside()], excess);
        continue;
      }
      const double n = face.between(sum[fluid == electrons ? ne : number]);
      double power = heat_convection(given, fluid, face, g, t, temperatures[fluid]) +
                     cross_field_conduction(given, fluid, face, n * problem.diffusivity[fluid][f],
                                            t, temperatures[fluid]);
      if (f < mesh.x_faces && face.interior()) {
        power += face.parallel_area() * conducted_[fluid][f] * limit_[fluid][f];
        if (drifts && fluid == electrons) {
          power += thermoelectric_heat(state.current[0][f], face.between(t), limit_[fluid][f]);
        }
      }
      // The E x B drift carries 3/2 p, as its work is in the diamagnetic current's heat.
      if (drifts) {
        power -=
            face_sum_[electric_flow][f] * face.between(sum[fluid == electrons ? pe : ion_pressure]);
      }
      energy_flux[fluid][f] = power;
    }
    atom_energy_flux[0][f] = 0;
    for (int e = 0; problem.atoms_flow(e); ++e) atom_energy_flux[0][f] += atom_heat(state, e, f);
    energy_flux[ions][f] += atom_energy_flux[0][f];
  }
}

// Sums the heat that each cell gains.
void Balance::add_up(const State& state, int first, int end) {
  for (int c = first; c < end; ++c) {
    const Cell& cell = mesh.cells[c];
    const double to_ions =
        cell.volume * equipartition(problem.transport, sum[ne][c], sum[squares_over_mass][c],
                                    state.t[electrons][c], state.t[ions][c]);
    for (const Fluid fluid : {electrons, ions}) {
      warmed[fluid][c] =
          cell.volume * wall_warming(sum[fluid == electrons ? ne : number][c], state.t[fluid][c]);
      energy[fluid][c] = problem.power[fluid][c] + warmed[fluid][c] +
                         cell.inflow(energy_flux[fluid]) + (fluid == ions ? to_ions : -to_ions);
      for (const int f : cell.faces) energy[fluid][c] += face_heat_[fluid][f] / 2;
    }
    if (impure_) {
      energy[electrons][c] -= (*impure_)[by_cooling][c] * sum[hydrogen][c] * sum[ne][c] *
                              std::pow(state.t[electrons][c], (*impure_)[cooling_slope][c]);
    }
  }
  for (int s = 0; s < species; ++s) {
    const Species kind = problem.species[s];
    for (int c = first; c < end; ++c) {
      const double cooling =
          electron_cooling(kind, frequency(radiation, s, c), frequency(ionisation, s, c),
                           frequency(recombination, s, c));
      energy[electrons][c] +=
          heat_[electrons][s][c] - electron_volt * cooling * state.n[s][c] * mesh.cells[c].volume;
      energy[ions][c] += heat_[ions][s][c];
    }
  }
}

}  // namespace alfven::edge
