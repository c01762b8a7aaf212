// Sums over the ions, and the collisional coefficients that follow from them. Collisions depend on
// mass only through the element, so summing Z^2 n by element first makes them linear in the
// species.
#include <algorithm>
#include <numbers>

#include "core/array.hpp"
#include "models/edge/step/balance.hpp"

namespace alfven::edge {
namespace {

// e^4 / (3 (2 pi)^1.5 eps0^2), over the 1.5th power of an eV.
double friction_constant() {
  return std::pow(electron_volt, 2.5) / std::pow(8.8541878188e-12, 2) /
         (3 * std::pow(2 * std::numbers::pi, 1.5));
}

double root_of_reduced(const Element& a, const Element& b) {
  return std::sqrt(a.mass_number * b.mass_number / (a.mass_number + b.mass_number));
}

}  // namespace

void Balance::find_coefficients(State& state) {
  for_blocks(mesh.cell_count(), [&](int first, int end) {
    sum_ions(state, first, end);
    double* rates = thread_scratch<double, Balance>(Index{species} * processes);
    for (int c = first; c < end; ++c) {
      find_collisions(state, c);
      problem.rates.evaluate(sum[ne][c], state.t[electrons][c], species, rates);
      for (int k = 0; k < species * processes; ++k) {
        frequencies[k % processes][k / processes][c] = sum[ne][c] * rates[k];
      }
    }
  });
  for_blocks(mesh.x_faces, [&](int first, int end) { sum_on_faces(state, first, end); });
}

void Balance::sum_ions(const State& state, int first, int end) {
  const auto clear = [&](Rows& rows) {
    for (int row = 0; row < rows.rows(); ++row) std::fill_n(&rows[row][first], end - first, 0);
  };
  clear(sum);
  clear(squares_);
  for (int s = 0; s < species; ++s) {
    const Species& kind = problem.species[s];
    if (kind.charge == 0) continue;
    const Element& element = problem.elements[kind.element];
    const auto add = [&](Values to, double factor) {
      for (int c = first; c < end; ++c) to[c] += factor * state.n[s][c];
    };
    const double z2 = kind.charge * kind.charge, m = element.mass();
    add(sum[number], 1);
    add(sum[hydrogen], element.hydrogenic() ? 1 : 0);
    add(sum[charge], kind.charge);
    add(sum[square], z2);
    add(sum[mass], m);
    add(sum[exchange], z2 / m);
    add(sum[streaming], 1 / std::sqrt(m));
    add(squares_[kind.element], z2);
  }
}

// The conductivities are left without their factor T^2.5, which is taken at the faces.
void Balance::find_collisions(const State& state, int c) {
  const double te = state.t[electrons][c], ti = state.t[ions][c], ti_root = std::sqrt(ti);
  const double logarithm = problem.transport.coulomb_logarithm;
  const auto others = [&](Impure part) {
    return impure_ ? (*impure_)[part][c] * sum[hydrogen][c] : 0;
  };
  const double density = sum[ne][c] = sum[charge][c] + others(by_charge);
  const double effective = (sum[n2][c] = sum[square][c] + others(by_square)) / density;
  sum[mass][c] += others(by_mass);
  sum[pe][c] = electron_volt * density * te;
  sum[ion_pressure][c] = electron_volt * sum[number][c] * ti;
  sum[exchange][c] *=
      3 * electron_mass * electron_volt * density * logarithm / (3.44e11 * te * std::sqrt(te));
  sum[electron_kappa][c] = 3.16 * 4.226 * (effective + 0.24) / (effective + 4.24) * 3.5e11 *
                           electron_volt * electron_volt / (electron_mass * logarithm * effective);
  const double exchange_rate = sum[hydrogen][c] * 1.7e-14;
  for (int e = 0; e < elements; ++e) {
    const Element& element = problem.elements[e];
    double field = others(by_square) * std::sqrt(0.9 * element.mass_number);
    for (int b = 0; b < elements; ++b) {
      field += squares_[b][c] * root_of_reduced(element, problem.elements[b]);
    }
    const double time = 2.1e13 * element.mass_number / (logarithm * std::numbers::sqrt2 * field);
    collision_time_[e][c] = time * ti * ti_root;
    double over_squares = 0;
    for (int z = 1; z <= element.nuclear_charge; ++z)
      over_squares += state.n[element.first + z][c] / (z * z);
    sum[ion_kappa][c] += 3.9 * electron_volt * electron_volt * over_squares * time / element.mass();
    charge_exchange[e][c] = exchange_rate * std::pow(0.3 * ti / element.mass_number, 0.333);
  }
}

void Balance::sum_on_faces(State& state, int first, int end) {
  double* flows = thread_scratch<double, Balance>(elements);
  for (int f = first; f < end; ++f) {
    const Face& face = mesh.faces[f];
    if (!face.interior()) {
      const int c = face.inside();
      const double sound = std::sqrt((sum[pe][c] + sum[ion_pressure][c]) / sum[mass][c]);
      const double speed = face.kind == Kind::target ? face.outward() * sound : 0;
      for (int s = 0; s < species; ++s) state.u[s][f] = problem.species[s].charge > 0 ? speed : 0;
      continue;
    }
    conduct(state, f);
    std::fill_n(flows, elements, 0);
    double betas = 0;
    for (int s = 0; s < species; ++s) {
      const Species& kind = problem.species[s];
      const double n = face.between(state.n[s]);
      flows[kind.element] += kind.charge * kind.charge * n * state.u[s][f];
      betas += kind.beta * n;
    }
    face_sum_[beta_sum][f] = betas;
    const double ti = face.between(state.t[ions]);
    const double factor = friction_constant() * problem.transport.coulomb_logarithm *
                          std::sqrt(proton_mass / ti) / ti * mesh.volume(face);
    for (int e = 0; e < elements; ++e) {
      double drag = 0, pull = 0;
      for (int b = 0; b < elements; ++b) {
        if (b == e && problem.elements[e].hydrogenic()) continue;  // it has one ion
        const double weight = factor * root_of_reduced(problem.elements[e], problem.elements[b]);
        drag += weight * face.between(squares_[b]);
        pull += weight * flows[b];
      }
      drag_[e][f] = drag;
      pull_[e][f] = pull;
    }
  }
}

}  // namespace alfven::edge
