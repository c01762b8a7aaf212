// Conjugate gradients (Hestenes and Stiefel 1952) for Hermitian positive definite systems, whose
// scalars are all real. The work is bound by memory, so an iteration is the product and two passes
// over the vectors, or one in the form with a single reduction (Chronopoulos and Gear 1989).
#pragma once

#include <span>

#include "parallel/communicator.hpp"
#include "solvers/system.hpp"

namespace alfven {

class HermitianSystem : public LinearSystem {
 public:
  // `apply`, which also returns this rank's part of x . A x, formed while both are in cache.
  virtual double apply_and_dot(std::span<double> x, std::span<double> product) = 0;

  // The preconditioner if it is diagonal, which then costs no pass of its own. Otherwise empty.
  virtual std::span<double> diagonal_preconditioner() = 0;
};

struct CgOptions {
  double tolerance;  // on |r| / |b|, with the r of the recurrence
  int max_iterations;
  bool single_reduction;
};

struct CgReport {
  KrylovOutcome outcome;
  int iterations;
};

// `r` comes in as b and `x` as zero. Both are whole SIMD vectors, aligned as an Array is.
// Collective.
CgReport conjugate_gradients(const Communicator& comm, HermitianSystem& system,
                             const CgOptions& options, std::span<double> r, std::span<double> x);

}  // namespace alfven
