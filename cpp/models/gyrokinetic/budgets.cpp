// Entropy, fluxes and dissipation, from the same terms that advance h.
#include "models/gyrokinetic/linear_terms.hpp"
#include "models/gyrokinetic/solver.hpp"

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
}

// Adds one plane to the budgets of its modes.
class BudgetSums {
 public:
  BudgetSums(const State& state, Plane plane, Budget* budgets)
      : tube_(state.tube),
        budgets_(budgets),
        factors_(state.coefficients.of(tube_.stored(plane))),
        response_(state.coefficients.response(tube_.stored(plane))),
        temperature_(tube_.species[plane.species].temperature),
        weight_(tube_.line_weight[plane.z] * factors_.volume) {}

  ALFVEN_INLINE void begin_row(Index /*mode*/, const Row& row) {
    psi_ = row.psi;
    a_ = (1 / response_) * row.a;
    sums_ = Sums{};
  }

  ALFVEN_INLINE void take(Index /*i*/, const Velocities& at, const Terms& t) {
    const Pack inverse_f = at.owned / (at.f + (1.0 - at.owned));
    sums_.entropy += inverse_f * dot(t.f, t.f);
    // With the field equations, the free energy changes at the rate I[conj(g) dh/dt / F]. The
    // bracket adds nothing to that.
    sums_.rate += inverse_f * dot(t.g, t.dh_dt());
    sums_.collisions += inverse_f * dot(t.g, t.collisions);
    sums_.damping += inverse_f * dot(t.g, t.damping);

    // Re(-i phi conj(f)) and Re(i v A conj(f)): the radial velocities over ky, times f.
    const Pack es = at.owned * dot(times_i(t.f), psi_);
    const Pack em = -at.owned * at.v * dot(times_i(t.f), a_);
    const Pack energy = 0.5 * at.v_squared + factors_.mu_b;
    sums_.particles_es += es;
    sums_.particles_em += em;
    sums_.heat_es += energy * es;
    sums_.heat_em += energy * em;
  }

  ALFVEN_INLINE void end_row(Index mode) {
    const double over_f = weight_ * temperature_ / (response_ * factors_.t_over_e);
    const double flux = weight_ * tube_.ky_values[mode / tube_.nkx];
    budgets_[mode] += {.entropy = 0.5 * over_f * sum(sums_.entropy),
                       .free_energy_rate = over_f * sum(sums_.rate),
                       .collisional_dissipation = over_f * sum(sums_.collisions),
                       .numerical_dissipation = over_f * sum(sums_.damping),
                       .particle_flux_es = flux * sum(sums_.particles_es),
                       .particle_flux_em = flux * sum(sums_.particles_em),
                       .heat_flux_es = flux * temperature_ * sum(sums_.heat_es),
                       .heat_flux_em = flux * temperature_ * sum(sums_.heat_em)};
  }

 private:
  struct Sums {
    Pack entropy, rate, collisions, damping, particles_es, particles_em, heat_es, heat_em;
  };

  Sums sums_{};
  const Tube& tube_;
  Budget* budgets_;
  const PlaneFactors& factors_;
  double response_, temperature_, weight_;
  Complex psi_{}, a_{};  // J0 phi and v_s J0 A
};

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
      linear_terms(now, plane, 0, tube_.ky.count, BudgetSums(now, plane, &by_group[task * modes]));
    }
  });
  std::vector<Budget> totals(tube_.species_count() * modes);
  for (Index task = 0; task < std::ssize(groups); ++task) {
    for (Index mode = 0; mode < modes; ++mode) {
      totals[groups[task].species * modes + mode] += by_group[task * modes + mode];
    }
  }
  return totals;
}

}  // namespace alfven::gyrokinetic
