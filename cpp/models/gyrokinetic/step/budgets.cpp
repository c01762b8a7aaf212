// Entropy, fluxes and dissipation, from the same formulas that advance h.
#include "models/gyrokinetic/simulation.hpp"
#include "models/gyrokinetic/step/rows.hpp"

namespace alfven::gyrokinetic {
namespace {

void operator+=(Budget& total, const Budget& part) {
  total.entropy += part.entropy;
  total.free_energy_rate += part.free_energy_rate;
  total.collisional_dissipation += part.collisional_dissipation;
  total.numerical_dissipation += part.numerical_dissipation;
  total.particle_flux_es += part.particle_flux_es;
  total.particle_flux_em += part.particle_flux_em;
  total.heat_flux_es += part.heat_flux_es;
  total.heat_flux_em += part.heat_flux_em;
  total.drive += part.drive;
  total.particle_flux_bpar += part.particle_flux_bpar;
  total.heat_flux_bpar += part.heat_flux_bpar;
}

// Of one mode, from the formulas of all terms and of those in each role.
template <class P, class Formulas>
ALFVEN_INLINE Budget budget_of(const State<Pack>& state, const Neighbourhood<P, Pack>& here,
                               const RowReader<P, Pack>& reader, Lane mode,
                               const Formulas& formulas) {
  const Tube& tube = state.tube;
  const Plane plane = here.plane;
  const double other_energy = tube.exponent(plane) + tube.rotation.energy_offset[plane.species];
  const Complex psi = mode.own(here.z(0).psi), a = mode.own(here.z(0).a), p = mode.own(here.p);
  Pack entropy{}, rate{}, driven{}, collided{}, damped{}, particles_es{}, particles_em{}, heat_es{},
      heat_em{}, particles_b{}, heat_b{};
  // The part W B of psi. The entropy is that of f with the response to it, so that the free energy
  // is a sum of squares.
  const Complex of_b = mode.own(here.mu(0).w) * mode.own(here.b), of_phi = psi - of_b;
  reader.along_row(mode, [&](int k, const auto& h) ALFVEN_INLINE_LAMBDA {
    const Velocities<Pack>& at = state.velocities()[k];
    const auto& [everything, driving, collisional, numerical] = formulas;
    const ComplexPack f = at.owned * (h.centre - at.v_f * a);
    const ComplexPack g = f + (at.owned * at.f) * p;
    const Pack inverse_f = 1.0 / (at.f + (1.0 - at.owned));
    const ComplexPack squeezed =
        P::compressible ? f + (at.owned * at.f) * (here.response * of_b) : f;
    entropy += inverse_f * dot(squeezed, squeezed);
    // With the field equations, the free energy changes at the rate I[conj(g) dh/dt / F]. The
    // bracket adds nothing to that.
    rate += inverse_f * dot(g, everything(mode, at, h));
    driven += inverse_f * dot(g, driving(mode, at, h));
    collided += inverse_f * dot(g, collisional(mode, at, h));
    damped += inverse_f * dot(g, numerical(mode, at, h));

    // Re(-i phi conj(f)) and Re(i v A conj(f)): the radial velocities over ky, times f.
    const Pack es = P::compressible ? dot(times_i(g), of_phi) : dot(times_i(f), psi);
    const Pack em = -at.v * dot(times_i(f), (1 / here.response) * a);
    const Pack energy = 0.5 * at.v_squared + other_energy;
    particles_es += es;
    particles_em += em;
    heat_es += energy * es;
    heat_em += energy * em;
    if constexpr (P::compressible) {
      const Pack by_b = dot(times_i(g), of_b);
      particles_b += by_b;
      heat_b += energy * by_b;
    }
  });
  const double temperature = tube.species[plane.species].temperature;
  const double weight = tube.line_weight[plane.z] * tube.weight(plane), flux = weight * here.ky;
  const double over_f = weight * temperature / (here.response * tube.t_over_e(plane));
  return {.entropy = 0.5 * over_f * sum(entropy),
          .free_energy_rate = over_f * sum(rate),
          .collisional_dissipation = over_f * sum(collided),
          .numerical_dissipation = over_f * sum(damped),
          .particle_flux_es = flux * sum(particles_es),
          .particle_flux_em = flux * sum(particles_em),
          .heat_flux_es = flux * temperature * sum(heat_es),
          .heat_flux_em = flux * temperature * sum(heat_em),
          .drive = over_f * sum(driven),
          .particle_flux_bpar = flux * sum(particles_b),
          .heat_flux_bpar = flux * temperature * sum(heat_b)};
}

template <class P>
[[gnu::flatten, gnu::noinline]] void add_budgets(const State<Pack>& state, Plane plane,
                                                 Budget* by_mode) {
  const LinearTerms& terms = state.coefficients.terms(plane);
  for_each_neighbourhood<P>(
      state, plane, 0, state.tube.ky.count, [&](const auto& here, auto& reader) {
        const std::tuple formulas{terms.rows(here, all_terms),
                                  terms.rows(here, terms_that_are<Role::drive>),
                                  terms.rows(here, terms_that_are<Role::collisional>),
                                  terms.rows(here, terms_that_are<Role::numerical>)};
        for (Lane mode{0}; mode.index < here.count; ++mode.index) {
          by_mode[here.mode + mode.index] += budget_of(state, here, reader, mode, formulas);
        }
      });
}

}  // namespace

std::vector<Budget> Solver::budgets() {
  const Timers::Paused untimed(timers_);
  const State<Pack> now = state();
  const std::vector<Group>& groups = doubles_.sweep().groups();
  const Index modes = tube_.modes();
  Array<Budget> by_group(std::ssize(groups) * modes);
  doubles_.sweep().run(doubles_.h().data(), [&](Index task) {
    for (int i = 0; i < groups[task].count; ++i) {
      const Plane plane = groups[task].plane(i);
      with_physics<Pack>(tube_, plane.species,
                         [&]<class P>(P) { add_budgets<P>(now, plane, &by_group[task * modes]); });
    }
  });
  std::vector<Budget> totals(tube_.species_count() * modes);
  for (Index task = 0; task < std::ssize(groups); ++task) {
    for (Index mode = 0; mode < modes; ++mode) {
      totals[groups[task].species * modes + mode] += by_group[task * modes + mode];
    }
  }
  if (!coulomb_) return totals;
  const std::vector<double> rates = coulomb_->dissipation(doubles_.h(), fields_);
  for (Index i = 0; i < std::ssize(rates); ++i) {
    totals[i].collisional_dissipation += rates[i];
    totals[i].free_energy_rate += rates[i];
  }
  return totals;
}

}  // namespace alfven::gyrokinetic
