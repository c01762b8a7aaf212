#include "models/edge/step/coupled.hpp"

#include <algorithm>

#include "models/edge/terms/reactions.hpp"

namespace alfven::edge {
namespace {

// The rates, in 1/s, at which the charge and the current relax. They follow the plasma at once.
constexpr double charging = 1e6, induction = 1e12;
constexpr double current_speed = 10 * unit_speed;

}  // namespace

Coupled::Coupled(Setup given)
    : problem(std::move(given)),
      state(problem.mesh, int(problem.species.size())),
      balance(problem),
      impure_(impure_parts, problem.mesh.cell_count()) {}

// The potential's unit is Te + |phi| / 3, and the current's is that of the cell's ions at
// `current_speed`.
void Coupled::change_one(State& at, int c, int field, double step) const {
  const int hydrogen = (field - fluids) / per_hydrogen(), own = (field - fluids) % per_hydrogen();
  const int f = problem.mesh.cells[c].faces[east];
  const Face& face = problem.mesh.faces[f];
  if (field < fluids) {
    at.t[field][c] *= std::exp(step);
  } else if (field == potential_field()) {
    at.potential[0][c] += (at.t[electrons][c] + std::abs(at.potential[0][c]) / 3) * step;
  } else if (field < potential_field() && own < velocity) {
    at.n[2 * hydrogen + own][c] *= std::exp(step);
  } else if (!face.interior()) {
    return;
  } else if (field < potential_field()) {
    at.u[2 * hydrogen + (own == velocity ? 1 : 0)][f] += unit_speed * step;
  } else {
    double n = 0;
    for (int h = 0; h < problem.hydrogens; ++h) n += at.n[2 * h + 1][c];
    at.current[0][f] += electron_volt * n * face.parallel_area() * current_speed * step;
  }
}

void Coupled::change(ConstValues step) {
  const Mesh& mesh = problem.mesh;
  for_blocks(mesh.cell_count(), [&](int first, int end) {
    for (int c = first; c < end; ++c) {
      const ConstValues own = step.subspan(c * fields());
      double before = 0, after = 0, faster = 0;
      for (int h = 0; h < problem.hydrogens; ++h) before += state.n[2 * h + 1][c];
      // From the last, whose units depend on the others.
      for (int field = fields() - 1; field >= 0; --field) change_one(state, c, field, own[field]);
      for (int h = 0; h < problem.hydrogens; ++h) {
        after += state.n[2 * h + 1][c];
        faster += state.n[2 * h + 1][c] * own[field_of(h, velocity)];
      }
      const int f = mesh.cells[c].faces[east];
      for (int s = 2 * problem.hydrogens; s < balance.species; ++s) {
        if (problem.species[s].charge == 0) continue;
        state.n[s][c] *= after / before;
        if (mesh.faces[f].interior()) state.u[s][f] += unit_speed * faster / after;
      }
    }
  });
}

void Coupled::find_rates(Values rates) {
  balance.evaluate(state);
  rates_of(balance, state, rates);
}

void Coupled::update_lags() {
  for (int row = 0; row < problem.lag.rows(); ++row) {
    const Values lag = problem.lag[row];
    for (int k = 0; k < std::ssize(lag); ++k) {
      lag[k] =
          FluxLimit{row < fluids}.next_lag(balance.excess[row][k], problem.held[row][k], lag[k]);
    }
  }
}

// Friction hands the net force on the impurities to the hydrogen. So it is added here, and the
// large friction itself cancels.
void Coupled::rates_of(const Balance& found, const State& at, Values rates) const {
  const Mesh& mesh = problem.mesh;
  for_blocks(mesh.cell_count(), [&](int first, int end) {
    for (int c = first; c < end; ++c) {
      const Values own = rates.subspan(c * fields());
      const int f = mesh.cells[c].faces[east];
      const Face& face = mesh.faces[f];
      const double volume = mesh.cells[c].volume;
      double on_impurities = 0, gained = 0, atoms_gained = 0, atom_density = 0;
      for (int s = 2 * problem.hydrogens; s < found.species; ++s)
        on_impurities += found.force[s][f];
      for (int h = 0; h < problem.hydrogens; ++h) {
        const int s = 2 * h + 1;
        own[field_of(h, atoms)] = found.particles[s - 1][c] / (volume * at.n[s - 1][c]);
        own[field_of(h, density)] = found.particles[s][c] / (volume * at.n[s][c]);
        gained += found.particles[s][c];
        const double each = found.force[s][f] / face.between(at.n[s]) +
                            on_impurities / face.between(found.sum[Balance::hydrogen]);
        own[field_of(h, velocity)] =
            face.interior() ? each / (problem.elements[h].mass() * mesh.volume(face) * unit_speed)
                            : 0;
        if (problem.transport.fluid_atoms) own[field_of(h, atom_velocity)] = 0;
        if (!problem.atoms_flow(h)) continue;
        atoms_gained += found.particles[s - 1][c];
        atom_density += at.n[s - 1][c];
        if (face.interior()) {
          own[field_of(h, atom_velocity)] =
              found.force[s - 1][f] / (face.between(at.n[s - 1]) * problem.elements[h].mass() *
                                       mesh.volume(face) * unit_speed);
        }
      }
      const double hydrogen = found.sum[Balance::hydrogen][c];
      const double pressure =
          found.sum[Balance::ion_pressure][c] + electron_volt * atom_density * at.t[ions][c];
      own[electrons] =
          (found.energy[electrons][c] / (1.5 * found.sum[Balance::pe][c]) - gained / hydrogen) /
          volume;
      own[ions] = (found.energy[ions][c] / (1.5 * pressure) -
                   (gained + atoms_gained) / (hydrogen + atom_density)) /
                  volume;
      if (problem.drifts.present()) {
        own[potential_field()] =
            charging * mesh.cells[c].inflow(found.current[0]) / (electron_volt * hydrogen * volume);
        own[potential_field() + 1] = induction * found.voltage[0][f] / at.t[electrons][c];
      }
    }
  });
}

void Coupled::sum_impurities() {
  const int first_impurity = 2 * problem.hydrogens, species = balance.species;
  for_blocks(problem.mesh.cell_count(), [&](int first, int end) {
    std::vector<double> warmer(Index{species} * processes);
    for (int c = first; c < end; ++c) {
      constexpr double step = 0.01;
      const double ne = balance.sum[Balance::ne][c], te = state.t[electrons][c];
      problem.rates.evaluate(ne, te * std::exp(step), species, warmer.data());
      std::array<double, impure_parts> sums{};
      for (int s = first_impurity; s < species; ++s) {
        const Species& kind = problem.species[s];
        const double share = state.n[s][c] / balance.sum[Balance::hydrogen][c];
        sums[by_charge] += share * kind.charge;
        sums[by_square] += share * kind.charge * kind.charge;
        sums[by_mass] += kind.charge > 0 ? share * problem.elements[kind.element].mass() : 0;
        sums[by_cooling] += share / ne *
                            electron_cooling(kind, balance.frequency(radiation, s, c),
                                             balance.frequency(ionisation, s, c),
                                             balance.frequency(recombination, s, c));
        sums[cooling_slope] += share * electron_cooling(kind, warmer[s * processes + radiation],
                                                        warmer[s * processes + ionisation],
                                                        warmer[s * processes + recombination]);
      }
      const double slope = sums[by_cooling] > 0 && sums[cooling_slope] > 0
                               ? std::log(sums[cooling_slope] / sums[by_cooling]) / step
                               : 0;
      sums[cooling_slope] = std::clamp(slope, -20.0, 20.0);
      sums[by_cooling] *=
          electron_volt * problem.mesh.cells[c].volume / std::pow(te, sums[cooling_slope]);
      for (int part = 0; part < impure_parts; ++part) impure_[part][c] = sums[part];
    }
  });
}

std::unique_ptr<Coupled::Trial> Coupled::make_trial(const Balance* whole) const {
  const Rows* impure = balance.elements > problem.hydrogens ? &impure_ : nullptr;
  return std::make_unique<Trial>(
      Trial{State(problem.mesh, 2 * problem.hydrogens), Balance(problem, impure, whole)});
}

void Coupled::reset(State& trial) const {
  trial.t = state.t;
  trial.potential = state.potential;
  trial.current = state.current;
  for (int s = 0; s < trial.n.rows(); ++s) {
    std::ranges::copy(state.n[s], trial.n[s].begin());
    std::ranges::copy(state.u[s], trial.u[s].begin());
  }
}

void Coupled::try_step(ConstValues step, Values rates) {
  if (!stepped_) stepped_ = make_trial(nullptr);
  reset(stepped_->state);
  for (int k = int(step.size()) - 1; k >= 0; --k) {
    change_one(stepped_->state, k / fields(), k % fields(), step[k]);
  }
  stepped_->balance.evaluate(stepped_->state);
  rates_of(stepped_->balance, stepped_->state, rates);
}

void Coupled::differentiate(std::span<const int> colours, int count, Values slopes) {
  constexpr double step = 1e-8;
  const Mesh& mesh = problem.mesh;
  const int size = mesh.cell_count() * fields();
  if (balance.elements > problem.hydrogens) sum_impurities();
  while (int(trials_.size()) < omp_get_max_threads()) trials_.push_back(make_trial(&balance));
  const auto evaluate = [&](int colour, int field, Values rates) {
    Trial& trial = *trials_[omp_get_thread_num()];
    reset(trial.state);
    for (int c = 0; c < mesh.cell_count(); ++c) {
      if (colours[c] == colour) change_one(trial.state, c, field, step);
    }
    trial.balance.evaluate(trial.state);
    rates_of(trial.balance, trial.state, rates);
  };
  std::vector<double> here(size);
  evaluate(-1, 0, here);
  parallel_for(Index{count} * fields(), [&](Index task) {
    const Values there = slopes.subspan(task * size, size);
    evaluate(task / fields(), task % fields(), there);
    for (int i = 0; i < size; ++i) there[i] = (there[i] - here[i]) / step;
  });
}

}  // namespace alfven::edge
