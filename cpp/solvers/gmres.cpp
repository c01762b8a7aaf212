#include "solvers/gmres.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "solvers/vectors.hpp"

namespace alfven {
namespace {

// Classical Gram-Schmidt loses orthogonality as the square of the residual's fall. So a cycle ends
// after this much, and the next starts from the true residual.
constexpr double fall_in_a_cycle = 1e-6;

// Reductions that rounding allows: at best, and at worst for an ill-conditioned system.
constexpr double best_floor = 4e-15, worst_floor = 1e-10;

// Column j of the upper triangle has j + 1 entries, and room for one more.
Index column_start(Index j) { return j * (j + 3) / 2; }

}  // namespace

Gmres::Gmres(const Communicator& comm, Index size, Options options)
    : comm_(comm),
      packs_(size / lanes),
      options_(options),
      correction_(size),
      partial_sums_(blocks_for(packs_) * (options.restart + 1)),
      triangle_(column_start(options.restart)),
      cosines_(options.restart),
      projected_(options.restart + 1),
      shares_(options.restart + 1),
      sines_(options.restart) {
  if (size % lanes != 0) throw std::invalid_argument("GMRES needs whole vectors");
  basis_.reserve(options.restart + 1);
}

std::span<double> Gmres::basis(int vector) {
  if (vector == std::ssize(basis_)) basis_.emplace_back(packs_ * lanes);
  return basis_[vector].doubles();
}

// The products of `count` basis vectors, conjugated, with the last of them.
void Gmres::project(int first, int count, std::span<Scalar> products) {
  const Pack* last = packs(basis(first + count - 1));
  for_each_block(packs_, [&](Index begin, Index end) {
    for (int k = 0; k < count; ++k) {
      const Pack* vector = packs(basis(first + k));
      const auto real = [&](Index i) { return vector[i] * last[i]; };
      const auto imaginary = [&](Index i) { return pairs_times_i(vector[i]) * last[i]; };
      partial_sums_[begin / block_packs * count + k] = {
          sum_over(begin, end, real), options_.complex ? sum_over(begin, end, imaginary) : 0};
    }
  });
  std::fill_n(products.begin(), count, 0.0);
  for (Index block = 0; block < blocks_for(packs_); ++block) {
    for (int k = 0; k < count; ++k) products[k] += partial_sums_[block * count + k];
  }
  comm_.sum({reinterpret_cast<double*>(products.data()), 2 * static_cast<std::size_t>(count)},
            "inner products");
}

// v[to] = scale (own v[to] - sum over k of shares[k] v[first + k]).
void Gmres::combine(int to, Scalar own, int first, std::span<const Scalar> shares, double scale) {
  Pack* result = packs(basis(to));
  for_each_block(packs_, [&](Index begin, Index end) {
    for (Index i = begin; i < end && own != 1.0; ++i) {
      result[i] = own.real() * result[i] + own.imag() * pairs_times_i(result[i]);
    }
    for (int k = 0; k < std::ssize(shares); ++k) {
      const Pack* vector = packs(basis(first + k));
      const double real = shares[k].real(), imaginary = shares[k].imag();
      for (Index i = begin; i < end; ++i) result[i] -= real * vector[i];
      if (imaginary == 0) continue;
      for (Index i = begin; i < end; ++i) result[i] -= imaginary * pairs_times_i(vector[i]);
    }
    for (Index i = begin; i < end; ++i) result[i] *= scale;
  });
}

double Gmres::norm_of(int vector) {
  Scalar squared;
  project(vector, 1, {&squared, 1});
  return std::sqrt(squared.real());
}

// Makes vector `count` orthonormal to those before it, and returns the length that was left of it.
// Pythagoras gives that length, unless nearly all cancels.
double Gmres::orthogonalise(int count, std::span<Scalar> column) {
  project(0, count + 1, column);
  std::span<Scalar> shares = column;
  if (options_.reorthogonalise) {
    combine(count, 1, 0, column.first(count), 1);
    shares = shares_;
    project(0, count + 1, shares);
    for (int k = 0; k < count; ++k) column[k] += shares[k];
  }
  const double whole = shares[count].real();
  double left = whole;
  for (int k = 0; k < count; ++k) left -= std::norm(shares[k]);
  const bool cancels = left < 1e-6 * whole;
  combine(count, 1, 0, shares.first(count), cancels ? 1 : left > 0 ? 1 / std::sqrt(left) : 0);
  if (!cancels) return std::sqrt(left);
  const double length = norm_of(count);
  combine(count, 1, 0, {}, length > 0 ? 1 / length : 0);
  return length;
}

// One Arnoldi process from the residual in basis(0), with Givens rotations. Improves x.
Gmres::Cycle Gmres::cycle(LinearSystem& system, double norm, double target, int most,
                          std::span<double> x) {
  const auto column_of = [&](int j) {
    return std::span(triangle_).subspan(column_start(j), j + 2);
  };
  combine(0, 1, 0, {}, 1 / norm);
  projected_[0] = norm;
  int count = 0;
  bool singular = false;
  for (; count < most && std::abs(projected_[count]) > target; ++count) {
    system.precondition(basis(count), correction_.doubles());
    system.apply(correction_.doubles(), basis(count + 1));
    const std::span<Scalar> column = column_of(count);
    const double below = orthogonalise(count + 1, column);
    double largest = 0;
    for (int k = 0; k < count; ++k) {
      const Scalar upper = std::conj(cosines_[k]) * column[k] + sines_[k] * column[k + 1];
      column[k + 1] = cosines_[k] * column[k + 1] - sines_[k] * column[k];
      column[k] = upper;
      largest = std::max(largest, std::abs(upper.real()) + std::abs(upper.imag()));
    }
    const double diagonal = std::hypot(std::abs(column[count]), below);
    singular = diagonal <= best_floor * largest;
    if (singular) break;
    cosines_[count] = column[count] / diagonal;
    sines_[count] = below / diagonal;
    column[count] = diagonal;
    projected_[count + 1] = -sines_[count] * projected_[count];
    projected_[count] *= std::conj(cosines_[count]);
  }
  if (count == 0) return {0, norm, singular};

  for (int j = count - 1; j >= 0; --j) {
    projected_[j] /= column_of(j)[j].real();
    for (int k = 0; k < j; ++k) projected_[k] -= column_of(j)[k] * projected_[j];
  }
  combine(0, -projected_[0], 1, std::span(projected_).subspan(1, count - 1), -1);
  system.precondition(basis(0), correction_.doubles());
  const Pack* correction = packs(correction_.doubles());
  for_each_block(packs_, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) packs(x)[i] += correction[i];
  });
  return {count, std::abs(projected_[count]), singular};
}

Gmres::Report Gmres::solve(LinearSystem& system, std::span<const double> b, std::span<double> x) {
  const Pack* right_side = reinterpret_cast<const Pack*>(b.data());
  Pack* residual = packs(basis(0));
  for_each_block(packs_, [&](Index begin, Index end) {
    std::copy(right_side + begin, right_side + end, residual + begin);
    std::fill(packs(x) + begin, packs(x) + end, Pack{});
  });
  const double initial = norm_of(0);
  const double goal = std::max(options_.tolerance, best_floor / 4) * initial;
  const double fall = options_.reorthogonalise ? 0 : fall_in_a_cycle;
  double norm = initial;
  int iterations = 0, cycles = 0;
  for (bool stalled = false, singular = false;; ++cycles) {
    const auto report = [&](Outcome outcome) {
      return Report{outcome, iterations, initial > 0 ? norm / initial : norm, cycles};
    };
    if (!std::isfinite(norm)) return report(Outcome::not_finite);
    if (norm <= options_.tolerance * initial) return report(Outcome::converged);
    if (norm <= (stalled ? worst_floor : best_floor) * initial) return report(Outcome::at_rounding);
    if (singular) return report(Outcome::singular);
    if (iterations >= options_.max_iterations) return report(Outcome::not_converged);

    const int most = std::min(options_.restart, options_.max_iterations - iterations);
    const Cycle done = cycle(system, norm, std::max(goal, fall * norm), most, x);
    iterations += done.iterations;
    system.apply(x, basis(0));
    for_each_block(packs_, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) residual[i] = right_side[i] - residual[i];
    });
    // A stall is a true residual that lags behind the one that the recurrence promises.
    const double before = std::exchange(norm, norm_of(0));
    stalled = (done.singular || norm > 2 * done.estimate) && norm > before / 2;
    singular = done.singular && stalled;
  }
}

}  // namespace alfven
