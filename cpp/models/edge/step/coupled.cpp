#include "models/edge/step/coupled.hpp"

#include <algorithm>

#include "models/edge/terms/reactions.hpp"

namespace alfven::edge {
namespace {

enum Own : int { atoms, density, velocity };
int field_of(int hydrogen, Own own) { return fluids + 3 * hydrogen + own; }

void change_one(const Mesh& mesh, State& state, int c, int field, double step) {
  const int hydrogen = (field - fluids) / 3, own = (field - fluids) % 3;
  if (field < fluids) {
    state.t[field][c] *= std::exp(step);
  } else if (own != velocity) {
    state.n[2 * hydrogen + own][c] *= std::exp(step);
  } else if (const int f = mesh.cells[c].faces[east]; mesh.faces[f].interior()) {
    state.u[2 * hydrogen + 1][f] += unit_speed * step;
  }
}

}  // namespace

Coupled::Coupled(Setup given)
    : problem(std::move(given)),
      state(problem.mesh, int(problem.species.size())),
      balance(problem, int(problem.elements.size())),
      impure_(impure_parts, problem.mesh.cell_count()) {}

void Coupled::change(ConstValues step) {
  const Mesh& mesh = problem.mesh;
  for_blocks(mesh.cell_count(), [&](int first, int end) {
    for (int c = first; c < end; ++c) {
      const ConstValues own = step.subspan(c * fields());
      double before = 0, after = 0, faster = 0;
      for (int h = 0; h < problem.hydrogens; ++h) before += state.n[2 * h + 1][c];
      for (int field = 0; field < fields(); ++field) change_one(mesh, state, c, field, own[field]);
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
      double on_impurities = 0, gained = 0;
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
      }
      const double compression = gained / (volume * found.sum[Balance::hydrogen][c]);
      own[electrons] =
          found.energy[electrons][c] / (1.5 * volume * found.sum[Balance::pe][c]) - compression;
      own[ions] = found.energy[ions][c] / (1.5 * volume * found.sum[Balance::ion_pressure][c]) -
                  compression;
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
                                             balance.frequency(ionisation, s, c));
        sums[cooling_slope] += share * electron_cooling(kind, warmer[s * processes + radiation],
                                                        warmer[s * processes + ionisation]);
      }
      const double slope =
          sums[by_cooling] > 0 ? std::log(sums[cooling_slope] / sums[by_cooling]) / step : 0;
      sums[cooling_slope] = std::clamp(slope, -20.0, 20.0);
      sums[by_cooling] *=
          electron_volt * problem.mesh.cells[c].volume / std::pow(te, sums[cooling_slope]);
      for (int part = 0; part < impure_parts; ++part) impure_[part][c] = sums[part];
    }
  });
}

void Coupled::differentiate(std::span<const int> colours, int count, Values slopes) {
  constexpr double step = 1e-8;
  const Mesh& mesh = problem.mesh;
  const int species = 2 * problem.hydrogens, size = mesh.cell_count() * fields();
  const bool impure = balance.species > species;
  if (impure) sum_impurities();
  while (int(trials_.size()) < omp_get_max_threads()) {
    trials_.push_back(std::make_unique<Trial>(Trial{
        State(mesh, species), Balance(problem, problem.hydrogens, impure ? &impure_ : nullptr)}));
  }
  const auto evaluate = [&](int colour, int field, Values rates) {
    Trial& trial = *trials_[omp_get_thread_num()];
    trial.state.t = state.t;
    for (int s = 0; s < species; ++s) {
      std::ranges::copy(state.n[s], trial.state.n[s].begin());
      std::ranges::copy(state.u[s], trial.state.u[s].begin());
    }
    for (int c = 0; c < mesh.cell_count(); ++c) {
      if (colours[c] == colour) change_one(mesh, trial.state, c, field, step);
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
