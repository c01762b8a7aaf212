// Entropy, fluxes, dissipation and single terms, from the same formulas that advance h.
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

template <class P>
[[gnu::flatten]] Budget budget_of(const State& state, const Neighbourhood<P>& here,
                                  RowReader<P>& reader) {
  const Tube& tube = state.tube;
  const Plane plane = here.plane;
  const LinearTerms& terms = state.coefficients.terms(plane);
  const auto everything = terms.row(here, all_terms);
  const auto driving = terms.row(here, terms_that_are<Role::drive>);
  const auto collisional = terms.row(here, terms_that_are<Role::collisional>);
  const auto numerical = terms.row(here, terms_that_are<Role::numerical>);
  const double other_energy = tube.exponent(plane) + tube.rotation.energy_offset[plane.species];
  const Row& row = here.z(0);
  Pack entropy{}, rate{}, driven{}, collided{}, damped{}, particles_es{}, particles_em{}, heat_es{},
      heat_em{}, particles_b{}, heat_b{};
  // The part W B of psi. The entropy is that of f with the response to it, so that the free energy
  // is a sum of squares.
  const Complex of_b = here.mu(0).w * here.b, of_phi = row.psi - of_b;
  for (int k = 0; k < tube.packs(); ++k) {
    const Velocities& at = state.coefficients.velocities()[k];
    const auto h = reader.next(k);
    const ComplexPack f = at.owned * (h.centre - at.v_f * row.a);
    const ComplexPack g = f + (at.owned * at.f) * here.p;
    const Pack inverse_f = 1.0 / (at.f + (1.0 - at.owned));
    const ComplexPack squeezed =
        P::compressible ? f + (at.owned * at.f) * (here.response * of_b) : f;
    entropy += inverse_f * dot(squeezed, squeezed);
    // With the field equations, the free energy changes at the rate I[conj(g) dh/dt / F]. The
    // bracket adds nothing to that.
    rate += inverse_f * dot(g, everything(at, h));
    driven += inverse_f * dot(g, driving(at, h));
    collided += inverse_f * dot(g, collisional(at, h));
    damped += inverse_f * dot(g, numerical(at, h));

    // Re(-i phi conj(f)) and Re(i v A conj(f)): the radial velocities over ky, times f.
    const Pack es = P::compressible ? dot(times_i(g), of_phi) : dot(times_i(f), row.psi);
    const Pack em = -at.v * dot(times_i(f), (1 / here.response) * row.a);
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
  }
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

}  // namespace

std::vector<Budget> Solver::budgets() {
  const Timers::Paused untimed(timers_);
  const State now = state(h_.data());
  const std::vector<Group>& groups = sweep_.groups();
  const Index modes = tube_.modes();
  Array<Budget> by_group(std::ssize(groups) * modes);
  sweep_.run(h_.data(), [&](Index task) {
    for (int i = 0; i < groups[task].count; ++i) {
      const Plane plane = groups[task].plane(i);
      with_physics(tube_, plane.species, [&]<class P>(P) {
        for_each_row<P>(now, plane, 0, tube_.ky.count, [&](const auto& here, auto& reader) {
          by_group[task * modes + here.mode] += budget_of(now, here, reader);
        });
      });
    }
  });
  std::vector<Budget> totals(tube_.species_count() * modes);
  for (Index task = 0; task < std::ssize(groups); ++task) {
    for (Index mode = 0; mode < modes; ++mode) {
      totals[groups[task].species * modes + mode] += by_group[task * modes + mode];
    }
  }
  if (!coulomb_) return totals;
  const std::vector<double> rates = coulomb_->dissipation(h_, fields_);
  for (Index i = 0; i < std::ssize(rates); ++i) {
    totals[i].collisional_dissipation += rates[i];
    totals[i].free_energy_rate += rates[i];
  }
  return totals;
}

void Solver::apply_term(std::string_view name) {
  const auto is_named = [&](const auto& term) { return term.name == name; };
  const LinearTerms::Tables tables(tube_);
  const auto apply = [&](const auto& here, auto& reader) {
    const auto rate = coefficients_.terms(here.plane).row(here, is_named);
    ComplexPack* row =
        &next_h_[(tube_.stored(here.plane) * tube_.modes() + here.mode) * tube_.packs()];
    for (int k = 0; k < tube_.packs(); ++k) {
      const auto h = reader.next(k);
      for (int lane = 0; lane < lanes; ++lane) {
        const auto one = [=](const ComplexPack& all) {
          return Complex{all.re[lane], all.im[lane]};
        };
        const Complex dh_dt =
            rate(LinearTerms::in_v(tube_, tables, k * lanes + lane),
                 Values{one(h.centre), [&](int n) { return one(h.z(n)); },
                        [&](int n) { return one(h.v(n)); }, [&](int n) { return one(h.mu(n)); }});
        const double owned = coefficients_.velocities()[k].owned[lane];
        row[k].re[lane] = owned * dh_dt.re;
        row[k].im[lane] = owned * dh_dt.im;
      }
    }
  };
  for (const Group& group : sweep_.groups()) {
    for (int i = 0; i < group.count; ++i) {
      with_physics(tube_, group.species, [&]<class P>(P) {
        for_each_row<P>(state(h_.data()), group.plane(i), 0, tube_.ky.count, apply);
      });
    }
  }
  std::swap(h_, next_h_);
}

}  // namespace alfven::gyrokinetic
