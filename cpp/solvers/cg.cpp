#include "solvers/cg.hpp"

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "core/array.hpp"
#include "solvers/vectors.hpp"

namespace alfven {
namespace {

// r . z can grow by no more than the condition number.
constexpr double singular_condition = 1e17;

struct Sums {
  double r_r = 0, r_z = 0;  // with z = M r, the preconditioned residual
};

class Cg {
 public:
  Cg(const Communicator& comm, HermitianSystem& system, const CgOptions& options,
     std::span<double> r, std::span<double> x)
      : comm_(comm),
        system_(system),
        options_(options),
        r_(r),
        x_(packs(x)),
        diagonal_(packs(system.diagonal_preconditioner())),
        packs_(std::ssize(r) / lanes),
        z_(diagonal_ == nullptr || options.single_reduction ? std::ssize(r) : 0),
        partial_(blocks_for(packs_)) {}

  // x takes each step one iteration late, in the pass that reads p anyway.
  CgReport standard() {
    Array<double> direction(std::ssize(r_)), product(std::ssize(r_));
    Pack *p = packs(direction.doubles()), *q = packs(product.doubles());
    Pack *r = packs(r_), *z = packs(z_.doubles());
    double alpha = 0, r_z_before = 0;
    for (int iteration = 0;; ++iteration) {
      const Sums own = update_residual([&](Index i) { r[i] -= alpha * q[i]; });
      std::array sums{own.r_r, own.r_z};
      comm_.sum(sums);
      const auto [r_r, r_z] = sums;
      const double beta = iteration > 0 ? r_z / r_z_before : 0;
      for_each_block(packs_, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
          x_[i] += alpha * p[i];
          p[i] = (diagonal_ != nullptr ? diagonal_[i] * r[i] : z[i]) + beta * p[i];
        }
      });
      if (const auto outcome = judge(iteration, r_r, r_z)) return {*outcome, iteration};
      double p_q = system_.apply_and_dot(direction.doubles(), product.doubles());
      comm_.sum({&p_q, 1});
      if (const auto outcome = judge_curvature(p_q)) return {*outcome, iteration};
      alpha = r_z / p_q;
      r_z_before = r_z;
    }
  }

  // q = A p follows by recurrence from w = A z, so that p . q needs no sum of its own.
  CgReport with_single_reduction() {
    Array<double> direction(std::ssize(r_)), product(std::ssize(r_)), image(std::ssize(r_));
    Pack *p = packs(direction.doubles()), *q = packs(product.doubles());
    Pack *r = packs(r_), *z = packs(z_.doubles()), *w = packs(image.doubles());
    double alpha = 0, beta = 0, r_z_before = 0, p_q = 0;
    for (int iteration = 0;; ++iteration) {
      const Sums own = update_residual([&](Index i) {
        p[i] = z[i] + beta * p[i];
        q[i] = w[i] + beta * q[i];
        x_[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        if (diagonal_ != nullptr) z[i] = diagonal_[i] * r[i];
      });
      std::array sums{own.r_r, own.r_z, system_.apply_and_dot(z_.doubles(), image.doubles())};
      comm_.sum(sums);
      const auto [r_r, r_z, z_w] = sums;
      if (const auto outcome = judge(iteration, r_r, r_z)) return {*outcome, iteration};
      beta = iteration > 0 ? r_z / r_z_before : 0;
      p_q = z_w - beta * beta * p_q;
      if (const auto outcome = judge_curvature(p_q)) return {*outcome, iteration};
      alpha = r_z / p_q;
      r_z_before = r_z;
    }
  }

 private:
  // Calls update(i) on each pack, then preconditions. Returns this rank's sums.
  template <class Update>
  Sums update_residual(const Update& update) {
    const Pack *r = packs(r_), *z = packs(z_.doubles());
    for_each_block(packs_, [&](Index begin, Index end) {
      Pack r_r{}, r_z{};
      for (Index i = begin; i < end; ++i) {
        update(i);
        r_r += r[i] * r[i];
        if (diagonal_ != nullptr) r_z += r[i] * diagonal_[i] * r[i];
      }
      partial_[begin / block_packs] = {sum(r_r), sum(r_z)};
    });
    if (diagonal_ == nullptr) {
      system_.precondition(r_, z_.doubles());
      for_each_block(packs_, [&](Index begin, Index end) {
        partial_[begin / block_packs].r_z =
            sum_over(begin, end, [&](Index i) { return r[i] * z[i]; });
      });
    }
    Sums total;
    for (const Sums& part : partial_) total = {total.r_r + part.r_r, total.r_z + part.r_z};
    return total;
  }

  std::optional<KrylovOutcome> judge(int iteration, double r_r, double r_z) {
    if (iteration == 0) first_ = {r_r, r_z};
    if (!std::isfinite(r_r + r_z)) return KrylovOutcome::not_finite;
    if (std::sqrt(r_r / first_.r_r) <= options_.tolerance) return KrylovOutcome::converged;
    if (r_z <= 0) return KrylovOutcome::indefinite_preconditioner;
    if (r_z > singular_condition * first_.r_z) return KrylovOutcome::indefinite;
    if (iteration >= options_.max_iterations) return KrylovOutcome::not_converged;
    return std::nullopt;
  }

  static std::optional<KrylovOutcome> judge_curvature(double p_q) {
    if (!std::isfinite(p_q)) return KrylovOutcome::not_finite;
    if (p_q <= 0) return KrylovOutcome::indefinite;
    return std::nullopt;
  }

  const Communicator& comm_;
  HermitianSystem& system_;
  CgOptions options_;
  std::span<double> r_;
  Pack* x_;
  const Pack* diagonal_;
  Index packs_;
  Array<double> z_;
  std::vector<Sums> partial_;
  Sums first_;
};

}  // namespace

CgReport conjugate_gradients(const Communicator& comm, HermitianSystem& system,
                             const CgOptions& options, std::span<double> r, std::span<double> x) {
  Cg cg(comm, system, options, r, x);
  return options.single_reduction ? cg.with_single_reduction() : cg.standard();
}

}  // namespace alfven
