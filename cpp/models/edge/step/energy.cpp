// The fluxes and balances of the electrons' and the ions' heat.
#include <algorithm>

#include "models/edge/step/balance.hpp"

namespace alfven::edge {

// Along the field, through an interior face.
void Balance::conduct(const State& state, int f) {
  const Face& face = mesh.faces[f];
  for (const Fluid fluid : {electrons, ions}) {
    const ConstValues temperature = state.t[fluid];
    const double t = face.between(temperature), joules = electron_volt * t;
    const double kappa = face.between(sum[fluid == electrons ? electron_kappa : ion_kappa]);
    const double stream = fluid == electrons ? face.between(sum[ne]) / std::sqrt(electron_mass)
                                             : face.between(sum[streaming]);
    const double conducted = conducted_[fluid][f] =
        -kappa * t * t * std::sqrt(t) * face.jump(temperature) / face.parallel_distance();
    const double most = problem.transport.heat_limit[fluid] * stream * joules * std::sqrt(joules);
    const double factor = heat_factor[fluid][f] = most / (most + std::abs(conducted));
    limit_[fluid][f] = problem.lagged(factor, problem.held_heat[fluid][f]);
  }
}

void Balance::carry_energy(const State& state, int first, int end) {
  // The fluxes of particles come first, in the same place.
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
        f < mesh.x_faces ? 0
                         : energy_flux[electrons][f] / face.between(sum[ne]) * face.jump(sum[pe]);

    for (const Fluid fluid : {electrons, ions}) {
      const ConstValues temperature = state.t[fluid];
      const double g = energy_flux[fluid][f], t = face.between(temperature);
      const double n = face.between(sum[fluid == electrons ? ne : number]);
      const double across = electron_volt * n * given.chi[fluid] * face.area;
      double power = 2.5 * electron_volt * face.upwind(temperature, g) * g;
      if (face.kind == Kind::target) {
        power = given.sheath_factor[fluid] * electron_volt * t * g;
      } else if (face.kind == Kind::wall) {
        power += face.outward() * across * given.temperature_decay * t;
      } else if (face.kind == Kind::core) {
        const double core = given.core_temperature[fluid];
        power = 2.5 * electron_volt * (g > 0 ? core : t) * g + across * (core - t) / face.distance;
        if (core == 0) power = 0;
      } else if (f >= mesh.x_faces) {
        power -= across * face.jump(temperature) / face.distance;
      } else if (face.interior()) {
        power += face.parallel_area() * conducted_[fluid][f] * limit_[fluid][f];
      }
      energy_flux[fluid][f] = power;
    }
  }
}

// Also returns the ions that reach a boundary, as atoms.
void Balance::add_up(const State& state, int first, int end) {
  for (int c = first; c < end; ++c) {
    const Cell& cell = mesh.cells[c];
    const ConstValues work = face_sum_[radial_work];
    const double to_ions =
        cell.volume * sum[exchange][c] * (state.t[electrons][c] - state.t[ions][c]) -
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
    const double binding = problem.species[s].binding;
    for (int c = first; c < end; ++c) {
      const double cooling = frequency(radiation, s, c) + binding * frequency(ionisation, s, c);
      energy[electrons][c] +=
          heat_[electrons][s][c] - electron_volt * cooling * state.n[s][c] * mesh.cells[c].volume;
      energy[ions][c] += heat_[ions][s][c];
    }
  }
}

}  // namespace alfven::edge
