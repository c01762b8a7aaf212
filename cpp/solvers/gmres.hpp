// Restarted GMRES (Saad and Schultz 1986), matrix-free and preconditioned from the right, with one
// reduction over the ranks in an iteration. Its sums do not depend on the thread count.
#pragma once

#include <span>
#include <vector>

#include "core/array.hpp"
#include "parallel/communicator.hpp"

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

class Gmres {
 public:
  struct Options {
    double tolerance;  // on |b - A x| / |b|
    int max_iterations, restart;
  };

  enum class Outcome { converged, at_rounding, not_converged, not_finite };

  struct Report {
    Outcome outcome;
    int iterations;
    double reduction;  // |b - A x| / |b|, computed and not estimated
  };

  // `size` is this rank's length of a vector, in whole SIMD vectors.
  Gmres(const Communicator& comm, Index size, Options options);

  // Starts from x = 0. The spans are aligned as an Array is. Collective.
  Report solve(LinearSystem& system, std::span<const double> b, std::span<double> x);

  // b - A x of the last solve.
  std::span<double> residual() { return basis(0); }

 private:
  struct Cycle {
    int iterations;
    double estimate;  // of the residual's norm
  };

  Cycle cycle(LinearSystem& system, double norm, double target, int most, std::span<double> x);
  double orthogonalise(int count, std::span<double> column);
  void project(int first, int count, std::span<double> products);
  double norm_of(int vector);
  std::span<double> basis(int vector);

  template <class Kernel>
  void for_each_block(const Kernel& kernel) const;

  const Communicator& comm_;
  Index packs_;
  Options options_;
  std::vector<Array<double>> basis_;  // grows to as many vectors as a cycle has needed
  Array<double> correction_;
  std::vector<double> partial_sums_, triangle_, cosines_, sines_, projected_;
};

}  // namespace alfven
