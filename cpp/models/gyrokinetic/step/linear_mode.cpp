#include "models/gyrokinetic/step/linear_mode.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace alfven::gyrokinetic {

LinearMode::LinearMode(Solver& solver, const Ranks& ranks, double dt, int substeps,
                       double stop_tolerance, double period)
    : solver_(solver),
      ranks_(ranks),
      dt_(dt),
      substeps_(substeps),
      stop_tolerance_(stop_tolerance),
      period_(period),
      chains_(solver.tube().nkx),
      previous_phi_(solver.fields().owned().size()),
      factors_(solver.tube().nkx) {
  if (const int twist = std::abs(solver.tube().twist[0])) chains_ = std::min(chains_, twist);
  sums_.resize(chains_ + 3);
}

// Twist and shift connects every `twist`-th kx. Chain 0 passes through kx = 0 at the start.
int LinearMode::chain_of(int kx) const {
  const long first_place = kx - solver_.tube().nkx / 2 - solver_.tube().kx_moves[0];
  return static_cast<int>((first_place % chains_ + chains_) % chains_);
}

long LinearMode::advance(long steps) {
  long taken = 0;
  for (; taken < steps && finite_ && !stopped(); ++taken) {
    for (int i = 0; i < substeps_ && finite_; ++i) substep();
  }
  return taken;
}

void LinearMode::substep() {
  const std::span<const Potentials> fields = solver_.fields().owned();
  std::ranges::transform(fields, previous_phi_.begin(), &Potentials::phi);
  const long earlier_moves = solver_.tube().kx_moves[0];
  solver_.step(dt_, {.substeps = 1, .collision_time = dt_});
  const int nkx = solver_.tube().nkx;
  if (const long places = solver_.tube().kx_moves[0] - earlier_moves) {
    for (std::size_t i = 0; i < fields.size(); i += nkx) {
      move_along(std::span(previous_phi_).subspan(i, nkx), places);
    }
  }

  std::ranges::fill(sums_, 0.0);
  const std::span<double> squares = std::span(sums_).first(chains_);
  double &overlap_re = sums_[chains_], &overlap_im = sums_[chains_ + 1], &norm = sums_[chains_ + 2];
  for (int kx = 0; kx < nkx; ++kx) {
    const int chain = chain_of(kx);
    for (std::size_t i = kx; i < fields.size(); i += nkx) {
      squares[chain] += dot(fields[i].phi, fields[i].phi);
      if (chain != 0) continue;
      const Complex overlap = conj(previous_phi_[i]) * fields[i].phi;
      overlap_re += overlap.re;
      overlap_im += overlap.im;
      norm += dot(previous_phi_[i], previous_phi_[i]);
    }
  }
  ranks_.z.sum(sums_);
  finite_ = std::ranges::all_of(sums_, [](double value) { return std::isfinite(value); });
  if (!finite_) return;
  if (norm > 0 && squares[0] > 0) {
    record.add({-std::atan2(overlap_im, overlap_re), 0.5 * std::log(squares[0] / norm)}, dt_,
               period_);
  }
  rescale(squares);
}

// Keeps each chain far from overflow and underflow, by powers of two, which round nothing.
void LinearMode::rescale(std::span<const double> squares) {
  const auto extreme = [](double square) {
    return square > 1e60 || (square > 0 && square < 1e-60);
  };
  if (std::ranges::none_of(squares, extreme)) return;
  for (int kx = 0; kx < solver_.tube().nkx; ++kx) {
    const double square = squares[chain_of(kx)];
    factors_[kx] = extreme(square) ? std::ldexp(1.0, -std::ilogb(square) / 2) : 1.0;
  }
  solver_.scale(factors_);
}

long advance_modes(std::span<LinearMode*> modes, const Ranks& ranks, long steps) {
  const auto stopped = std::ranges::stable_partition(modes, std::not_fn(&LinearMode::stopped));
  const std::span<LinearMode*> active(modes.begin(), stopped.begin());
  std::ranges::stable_sort(active, std::greater{}, &LinearMode::substeps);

  // A thread to a mode needs no barriers. The costliest few that would leave threads idle get all
  // threads in turn, and so do all modes if they exchange messages.
  const bool communicates = ranks.z.size() > 1 || ranks.velocities.size() > 1;
  const Index shared =
      communicates ? std::ssize(active) : std::ssize(active) % omp_get_max_threads();
  std::vector<long> taken(active.size());
  for (Index i = 0; i < shared; ++i) taken[i] = active[i]->advance(steps);
  parallel_for(std::ssize(active) - shared,
               [&](Index i) { taken[shared + i] = active[shared + i]->advance(steps); });
  return taken.empty() ? 0 : std::ranges::max(taken);
}

}  // namespace alfven::gyrokinetic
