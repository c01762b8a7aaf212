// The fluxes and balances of the electrons' and the ions' heat.
#include <algorithm>

#include "models/edge/step/balance.hpp"
#include "models/edge/terms/cross_field_conduction.hpp"
#include "models/edge/terms/equipartition.hpp"
#include "models/edge/terms/heat_convection.hpp"
#include "models/edge/terms/parallel_conduction.hpp"
#include "models/edge/terms/reactions.hpp"
#include "models/edge/terms/sheath.hpp"

namespace alfven::edge {

// Finds the parallel conduction through an interior face, and its limiting factor.
void Balance::conduct(const State& state, int f) {
  const Face& face = mesh.faces[f];
  for (const Fluid fluid : {electrons, ions}) {
    const ConstValues temperature = state.t[fluid];
    const double kappa = face.between(sum[fluid == electrons ? electron_kappa : ion_kappa]);
    const double stream = fluid == electrons ? face.between(sum[ne]) / std::sqrt(electron_mass)
                                             : face.between(sum[streaming]);
    conducted_[fluid][f] = parallel_conduction(face, kappa, temperature);
    const double factor = heat_factor[fluid][f] =
        heat_flux_factor(problem.transport.heat_limit[fluid], stream, face.between(temperature),
                         conducted_[fluid][f]);
    limit_[fluid][f] = problem.lagged(factor, problem.held_heat[fluid][f]);
  }
}

void Balance::carry_energy(const State& state, int first, int end) {
  // `energy_flux` first holds the flux of each fluid's particles.
  for (const Fluid fluid : {electrons, ions})
    std::fill_n(&energy_flux[fluid][first], end - first, 0);
  for (int s = 0; s < species; ++s) {
    const int z = problem.species[s].charge;
    for (int f = first; z > 0 && f < end; ++f) {
      energy_flux[electrons][f] += z * flux[s][f];
      energy_flux[ions][f] += flux[s][f];
    }
  }
  const Transport& given = problem.transport;
  for (int f = first; f < end; ++f) {
    const Face& face = mesh.faces[f];
    if (impure_) energy_flux[electrons][f] *= 1 + face.between((*impure_)[by_charge]);
    face_sum_[radial_work][f] =
        f < mesh.x_faces ? 0 : cross_field_work(face, energy_flux[electrons][f], sum[ne], sum[pe]);

    for (const Fluid fluid : {electrons, ions}) {
      const ConstValues temperature = state.t[fluid];
      const double g = energy_flux[fluid][f];
      double power = face.kind == Kind::target
                         ? sheath_heat(given, fluid, g, face.between(temperature))
                         : heat_convection(given, fluid, face, g, temperature);
      if (f >= mesh.x_faces) {
        const double n = face.between(sum[fluid == electrons ? ne : number]);
        power += cross_field_conduction(given, fluid, face, n, temperature);
      } else if (face.interior()) {
        power += face.parallel_area() * conducted_[fluid][f] * limit_[fluid][f];
      }
      energy_flux[fluid][f] = power;
    }
  }
}

// Sums the heat that each cell gains, and recycles as atoms the ions that reach a boundary.
void Balance::add_up(const State& state, int first, int end) {
  for (int c = first; c < end; ++c) {
    const Cell& cell = mesh.cells[c];
    const ConstValues work = face_sum_[radial_work];
    const double to_ions =
        cell.volume * equipartition(problem.transport, sum[ne][c], sum[squares_over_mass][c],
                                    state.t[electrons][c], state.t[ions][c]) -
        (work[cell.faces[south]] + work[cell.faces[north]]) / 2;
    energy[ions][c] = problem.power[ions][c] + cell.inflow(energy_flux[ions]) + to_ions;
    energy[electrons][c] =
        problem.power[electrons][c] + cell.inflow(energy_flux[electrons]) - to_ions;
    if (impure_) {
      energy[electrons][c] -= (*impure_)[by_cooling][c] * sum[hydrogen][c] * sum[ne][c] *
                              std::pow(state.t[electrons][c], (*impure_)[cooling_slope][c]);
    }
    for (const int f : cell.faces) {
      const Face& face = mesh.faces[f];
      for (int s = 0; !face.interior() && s < species; ++s) {
        const Species& kind = problem.species[s];
        if (kind.charge == 0) continue;
        particles[s - kind.charge][c] +=
            problem.recycling[kind.element][f] * face.outward() * flux[s][f];
      }
    }
  }
  for (int s = 0; s < species; ++s) {
    const Species kind = problem.species[s];
    for (int c = first; c < end; ++c) {
      const double cooling =
          electron_cooling(kind, frequency(radiation, s, c), frequency(ionisation, s, c));
      energy[electrons][c] +=
          heat_[electrons][s][c] - electron_volt * cooling * state.n[s][c] * mesh.cells[c].volume;
      energy[ions][c] += heat_[ions][s][c];
    }
  }
}

}  // namespace alfven::edge
