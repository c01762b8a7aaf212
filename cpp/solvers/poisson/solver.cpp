#include "solvers/poisson/solver.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>
#include <utility>

namespace alfven::poisson {
namespace {

// A problem that these many V-cycles leave unsolved has structures that the coarse levels miss. It
// goes on with W-cycles, which cost twice as much.
constexpr int v_cycles = 8;

constexpr int gmres_restart = 20;

}  // namespace

Solver::Solver(Communicator comm, NodeMask mask, std::vector<int> bounds, double aspect,
               Element element, Strip<const bool> unknown, std::span<const FixedNode> fixed)
    : comm_(std::move(comm)),
      multigrid_(comm_, std::move(mask), std::move(bounds), aspect),
      layout_(multigrid_.layout()),
      system_(comm_, layout_, element, unknown, fixed),
      vectors_(layout_, count),
      sums_(comm_, layout_.rows()) {}

bool Solver::update(Strip<const double> coefficient, Strip<const bool> hole) {
  if (!system_.set_coefficient(coefficient, hole)) return false;
  system_.assemble(multigrid_.finest());
  multigrid_.update();
  return true;
}

std::vector<double> Solver::charges(int conductors) const {
  std::vector<double> sums = system_.sums_on_conductors(vectors_[residual], conductors);
  for (double& sum : sums) sum = 0 - sum;
  return sums;
}

template <class Body>
void Solver::for_each_vector(const Body& body) {
  for_each_row(layout_, layout_.rows(), [&](int y) { system_.along_row(y, body); });
}

void Solver::reset(Vector vector, std::span<const double> potentials) {
  double* u = vectors_[vector];
  for_each_vector([=](const SpanEquations&, int, Index i) { put(u + i, Pack{}); });
  system_.hold(potentials, u);
}

// r = b - A u, on the fixed nodes too. Returns its norm on the unknowns.
double Solver::find_residual(Vector from) {
  double *u = vectors_[from], *r = vectors_[residual];
  const double* b = vectors_[lumped_source];
  layout_.exchange(u);
  for_each_row(layout_, layout_.rows(), [&](int y) {
    sums_[y] = system_.sum_over_row(y, [=](const SpanEquations& equations, int x, Index i) {
      const Pack value = get(b + i) - equations.product(u, x);
      put(r + i, value);
      return equations.unknown(x) * value * value;
    });
  });
  return std::sqrt(sums_.total());
}

// The size of the residual that comes from rounding the potential alone.
double Solver::rounding_error() {
  const double* phi = vectors_[potential];
  for_each_row(layout_, layout_.rows(), [&](int y) {
    sums_[y] = system_.sum_over_row(y, [=](const SpanEquations& equations, int x, Index i) {
      const Pack term = equations.unknown(x) * diagonal_of(equations.couplings(x)) * get(phi + i);
      return term * term;
    });
  });
  return std::numeric_limits<double>::epsilon() * std::sqrt(sums_.total());
}

// The scale brings the values within the range of single precision.
void Solver::set_cycle_input(const double* values, double scale) {
  float* to = multigrid_.finest().fields[Level::right_side];
  for_each_vector([=](const SpanEquations& equations, int x, Index i) {
    narrow(to + i, scale * equations.unknown(x) * get(values + i));
  });
}

// phi += last_step p, then p = gain z + beta p with the cycle's result z. Returns p . A p.
double Solver::turn_direction(double last_step, double gain, double beta) {
  double *phi = vectors_[potential], *p = vectors_[direction];
  const float* z = multigrid_.finest().fields[Level::solution];
  const auto turn = [=](const SpanEquations&, int, Index i) {
    put(phi + i, get(phi + i) + last_step * get(p + i));
    put(p + i, gain * widen(z + i) + beta * get(p + i));
  };
  const auto energy = [=](const SpanEquations& equations, int x, Index i) {
    return get(p + i) * equations.product(p, x);
  };
  const auto stage = [&](int k, int y) {
    if (k == 0) {
      system_.along_row(y, turn);
    } else {
      sums_[y] = system_.sum_over_row(y, energy);
    }
  };
  sweep(layout_, 2, stage, [&](int /*k*/) { layout_.exchange(p); });
  return sums_.total();
}

// r -= step A p, which is also the next cycle's input. Forming A p again is cheaper than storing
// it.
double Solver::step_residual(double step, double scale) {
  double* r = vectors_[residual];
  const double* p = vectors_[direction];
  float* input = multigrid_.finest().fields[Level::right_side];
  for_each_row(layout_, layout_.rows(), [&](int y) {
    sums_[y] = system_.sum_over_row(y, [=](const SpanEquations& equations, int x, Index i) {
      const Pack value = equations.unknown(x) * (get(r + i) - step * equations.product(p, x));
      put(r + i, value);
      narrow(input + i, scale * value);
      return value * value;
    });
  });
  return std::sqrt(sums_.total());
}

void Solver::step_potential(const double* along, double step) {
  double* phi = vectors_[potential];
  for_each_vector([=](const SpanEquations& equations, int x, Index i) {
    put(phi + i, get(phi + i) + step * equations.unknown(x) * get(along + i));
  });
}

// Conjugate gradients, or else the plain iteration phi += cycle(r).
Solver::Progress Solver::iterate(bool conjugate, double norm, double goal, int most) {
  double scale = 1 / norm, step = 0, last_rz = 0;
  set_cycle_input(vectors_[residual], scale);
  int done = 0;
  for (; done < most && norm > goal; ++done) {
    const double gain = 1 / scale / system_.largest_coefficient();
    const double rz = multigrid_.cycle(shape_) * gain / scale;
    const double energy = turn_direction(step, gain, conjugate && done > 0 ? rz / last_rz : 0);
    if (conjugate && (energy <= 0 || rz <= 0)) return {done, true};
    step = conjugate ? rz / energy : 1;
    last_rz = rz;
    scale = 1 / norm;
    norm = step_residual(step, scale);
  }
  step_potential(vectors_[direction], step);
  return {done, false};
}

void Solver::apply(std::span<double> x, std::span<double> product) {
  layout_.exchange(x.data());
  for_each_vector([=](const SpanEquations& equations, int place, Index i) {
    put(&product[i], equations.unknown(place) * equations.product(x.data(), place));
  });
}

void Solver::precondition(std::span<double> given, std::span<double> correction) {
  set_cycle_input(given.data(), 1);
  multigrid_.cycle(shape_);
  const float* z = multigrid_.finest().fields[Level::solution];
  const double gain = 1 / system_.largest_coefficient();
  for_each_vector(
      [=](const SpanEquations&, int, Index i) { put(&correction[i], gain * widen(z + i)); });
}

Solver::Progress Solver::iterate_gmres(double norm, double goal, int most) {
  double* r = vectors_[residual];
  for_each_vector([=](const SpanEquations& equations, int x, Index i) {
    put(r + i, equations.unknown(x) * get(r + i) / norm);
  });
  const auto size = static_cast<std::size_t>(layout_.size());
  Gmres gmres(comm_, layout_.size(), {goal / norm, most, most});
  const int done = gmres.solve(*this, {r, size}, {vectors_[direction], size}).iterations;
  step_potential(vectors_[direction], norm);
  return {done, done == 0};
}

Solver::Progress Solver::advance(Options options, int done, double norm, double goal) {
  shape_ = done < v_cycles ? Multigrid::Shape::v : Multigrid::Shape::w;
  const int most = std::min(done < v_cycles ? v_cycles : INT_MAX, options.max_iterations) - done;
  if (options.method == Method::gmres)
    return iterate_gmres(norm, goal, std::min(most, gmres_restart));
  return iterate(options.method == Method::cg, norm, goal, most);
}

Solver::Report Solver::solve(Strip<const double> source, std::span<const double> potentials,
                             bool warm, Options options) {
  system_.lump(source, vectors_[lumped_source]);
  reset(direction, potentials);
  const double norm_of_b = find_residual(direction);
  double norm = norm_of_b;
  if (warm && norm_of_b > 0) {
    system_.hold(potentials, vectors_[potential]);
    norm = find_residual(potential);
  } else {
    reset(potential, potentials);
  }
  if (norm_of_b == 0) return {Outcome::zero_right_side, 0, 0, 0};

  // The recurrences go on falling where the true residual cannot, so they only end a pass.
  const double goal = options.tolerance * norm_of_b;
  int iterations = 0;
  const auto report = [&](Outcome outcome) {
    return Report{outcome, iterations, norm / norm_of_b, norm_of_b};
  };
  Progress pass{};
  for (double before = std::numeric_limits<double>::infinity();;) {
    if (!std::isfinite(norm + norm_of_b)) return report(Outcome::not_finite);
    if (norm <= goal) return report(Outcome::converged);
    const bool stalled = norm > before / 2;
    if (stalled && norm < 2 * rounding_error()) return report(Outcome::at_rounding);
    if (stalled && pass.broke_down) return report(Outcome::indefinite);
    if (iterations >= options.max_iterations) return report(Outcome::not_converged);
    const double aim = std::max(iterations == 0 ? goal : goal / 2, 1e-13 * norm);
    pass = advance(options, iterations, norm, aim);
    iterations += pass.iterations;
    before = std::exchange(norm, find_residual(potential));
  }
}

}  // namespace alfven::poisson
