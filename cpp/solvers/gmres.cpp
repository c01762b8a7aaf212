#include "solvers/gmres.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/simd.hpp"

namespace alfven {
namespace {

constexpr Index block_packs = 2048 / lanes;

// Classical Gram-Schmidt loses orthogonality as the square of the residual's fall. So a cycle ends
// after this much, and the next starts from the true residual.
constexpr double fall_in_a_cycle = 1e-6;

// Reductions that rounding allows: at best, and at worst for an ill-conditioned system.
constexpr double best_floor = 4e-15, worst_floor = 1e-10;

Pack* packs(std::span<double> values) { return reinterpret_cast<Pack*>(values.data()); }

}  // namespace

Gmres::Gmres(const Communicator& comm, Index size, Options options)
    : comm_(comm),
      packs_(size / lanes),
      options_(options),
      correction_(size),
      partial_sums_((packs_ / block_packs + 1) * (options.restart + 1)),
      triangle_(Index{options.restart} * (options.restart + 1)),
      cosines_(options.restart),
      sines_(options.restart),
      projected_(options.restart + 1) {
  if (size % lanes != 0) throw std::invalid_argument("GMRES needs whole vectors");
  basis_.reserve(options.restart + 1);
}

std::span<double> Gmres::basis(int vector) {
  if (vector == std::ssize(basis_)) basis_.emplace_back(packs_ * lanes);
  return basis_[vector].doubles();
}

template <class Kernel>
void Gmres::for_each_block(const Kernel& kernel) const {
  parallel_for((packs_ + block_packs - 1) / block_packs, [&](Index block) {
    kernel(block * block_packs, std::min(packs_, (block + 1) * block_packs));
  });
}

// The products of `count` basis vectors with the last of them.
void Gmres::project(int first, int count, std::span<double> products) {
  const Pack* last = packs(basis(first + count - 1));
  for_each_block([&](Index begin, Index end) {
    for (int k = 0; k < count; ++k) {
      const Pack* vector = packs(basis(first + k));
      Pack even{}, odd{};
      Index i = begin;
      for (; i + 1 < end; i += 2) {
        even += vector[i] * last[i];
        odd += vector[i + 1] * last[i + 1];
      }
      if (i < end) even += vector[i] * last[i];
      partial_sums_[begin / block_packs * count + k] = sum(even + odd);
    }
  });
  std::fill_n(products.begin(), count, 0.0);
  for (Index block = 0; block * block_packs < packs_; ++block) {
    for (int k = 0; k < count; ++k) products[k] += partial_sums_[block * count + k];
  }
  comm_.sum(products.first(count));
}

double Gmres::norm_of(int vector) {
  double squared = 0;
  project(vector, 1, {&squared, 1});
  return std::sqrt(squared);
}

// Makes vector `count` orthonormal to those before it, and returns the length that was left of it.
// Pythagoras gives that length, unless nearly all cancels.
double Gmres::orthogonalise(int count, std::span<double> column) {
  project(0, count + 1, column);
  double left = column[count];
  for (int k = 0; k < count; ++k) left -= column[k] * column[k];
  const bool cancels = left < 1e-6 * column[count];
  Pack* vector = packs(basis(count));
  const auto update = [&](int subtracted, double scale) {
    for_each_block([&](Index begin, Index end) {
      for (int k = 0; k < subtracted; ++k) {
        const Pack* earlier = packs(basis(k));
        const double share = column[k];
        for (Index i = begin; i < end; ++i) vector[i] -= share * earlier[i];
      }
      for (Index i = begin; i < end; ++i) vector[i] *= scale;
    });
  };
  if (!cancels) {
    update(count, left > 0 ? 1 / std::sqrt(left) : 0);
    return std::sqrt(left);
  }
  update(count, 1);
  const double length = norm_of(count);
  update(0, length > 0 ? 1 / length : 0);
  return length;
}

// One Arnoldi process from the residual in basis(0), with Givens rotations. Improves x.
Gmres::Cycle Gmres::cycle(LinearSystem& system, double norm, double target, int most,
                          std::span<double> x) {
  const auto column_of = [&](int j) {
    return std::span(triangle_).subspan(Index{j} * (options_.restart + 1), j + 2);
  };
  Pack* first = packs(basis(0));
  for_each_block([&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) first[i] *= 1 / norm;
  });
  projected_[0] = norm;
  int count = 0;
  for (; count < most && std::abs(projected_[count]) > target; ++count) {
    system.precondition(basis(count), correction_.doubles());
    system.apply(correction_.doubles(), basis(count + 1));
    const std::span<double> column = column_of(count);
    const double below = orthogonalise(count + 1, column);
    for (int k = 0; k < count; ++k) {
      const double upper = cosines_[k] * column[k] + sines_[k] * column[k + 1];
      column[k + 1] = cosines_[k] * column[k + 1] - sines_[k] * column[k];
      column[k] = upper;
    }
    const double diagonal = std::hypot(column[count], below);
    cosines_[count] = column[count] / diagonal;
    sines_[count] = below / diagonal;
    column[count] = diagonal;
    projected_[count + 1] = -sines_[count] * projected_[count];
    projected_[count] *= cosines_[count];
  }

  for (int j = count - 1; j >= 0; --j) {
    projected_[j] /= column_of(j)[j];
    for (int k = 0; k < j; ++k) projected_[k] -= column_of(j)[k] * projected_[j];
  }
  for_each_block([&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) first[i] *= projected_[0];
    for (int k = 1; k < count; ++k) {
      const Pack* vector = packs(basis(k));
      const double share = projected_[k];
      for (Index i = begin; i < end; ++i) first[i] += share * vector[i];
    }
  });
  system.precondition(basis(0), correction_.doubles());
  const Pack* correction = packs(correction_.doubles());
  for_each_block([&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) packs(x)[i] += correction[i];
  });
  return {count, std::abs(projected_[count])};
}

Gmres::Report Gmres::solve(LinearSystem& system, std::span<const double> b, std::span<double> x) {
  const Pack* right_side = reinterpret_cast<const Pack*>(b.data());
  Pack* residual = packs(basis(0));
  for_each_block([&](Index begin, Index end) {
    std::copy(right_side + begin, right_side + end, residual + begin);
    std::fill(packs(x) + begin, packs(x) + end, Pack{});
  });
  const double initial = norm_of(0);
  const double goal = std::max(options_.tolerance, best_floor / 4) * initial;
  double norm = initial;
  int iterations = 0;
  for (bool stalled = false;;) {
    const auto report = [&](Outcome outcome) {
      return Report{outcome, iterations, initial > 0 ? norm / initial : norm};
    };
    if (!std::isfinite(norm)) return report(Outcome::not_finite);
    if (norm <= options_.tolerance * initial) return report(Outcome::converged);
    if (norm <= (stalled ? worst_floor : best_floor) * initial) return report(Outcome::at_rounding);
    if (iterations >= options_.max_iterations) return report(Outcome::not_converged);

    const int most = std::min(options_.restart, options_.max_iterations - iterations);
    const Cycle done = cycle(system, norm, std::max(goal, fall_in_a_cycle * norm), most, x);
    iterations += done.iterations;
    system.apply(x, basis(0));
    for_each_block([&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) residual[i] = right_side[i] - residual[i];
    });
    // The true residual no longer follows the one that the recurrence promises.
    const double before = std::exchange(norm, norm_of(0));
    stalled = norm > 2 * done.estimate && norm > before / 2;
  }
}

}  // namespace alfven
