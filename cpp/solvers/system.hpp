// What a Krylov method is given, and what it reports.
#pragma once

#include <span>

namespace alfven {

// Vectors may have room for ghosts, and padding. `apply` may fill that room in its input, and
// leaves it alone in its output, where it is zero.
class LinearSystem {
 public:
  virtual ~LinearSystem() = default;
  virtual void apply(std::span<double> x, std::span<double> product) = 0;

  // A fixed linear map that comes near the inverse.
  virtual void precondition(std::span<double> residual, std::span<double> correction) = 0;
};

enum class KrylovOutcome {
  converged,
  at_rounding,
  not_converged,
  not_finite,
  singular,
  indefinite,
  indefinite_preconditioner
};

}  // namespace alfven
