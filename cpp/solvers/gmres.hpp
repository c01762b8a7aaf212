// Restarted GMRES (Saad and Schultz 1986), matrix-free and preconditioned from the right, with one
// reduction over the ranks in an iteration. Its sums do not depend on the thread count.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "parallel/communicator.hpp"
#include "solvers/system.hpp"

namespace alfven {

class Gmres {
 public:
  struct Options {
    double tolerance;  // on |b - A x| / |b|
    int max_iterations, restart;
    bool complex = false;  // vectors hold real and imaginary parts in turn

    // Orthogonalises twice, with a second reduction, so that a cycle can go on down to rounding.
    bool reorthogonalise = false;
  };

  using Outcome = KrylovOutcome;

  struct Report {
    Outcome outcome;
    int iterations;
    double reduction;  // |b - A x| / |b|, computed and not estimated
    int cycles;

    bool solved() const { return outcome == Outcome::converged || outcome == Outcome::at_rounding; }
  };

  // `size` is this rank's length of a vector, in whole SIMD vectors.
  Gmres(const Communicator& comm, Index size, Options options);

  // Starts from x = 0. The spans are aligned as an Array is. Collective.
  Report solve(LinearSystem& system, std::span<const double> b, std::span<double> x);

  // b - A x of the last solve.
  std::span<double> residual() { return basis(0); }

 private:
  using Scalar = std::complex<double>;

  struct Cycle {
    int iterations;
    double estimate;  // of the residual's norm
    bool singular;    // A maps a direction of the cycle to zero
  };

  Cycle cycle(LinearSystem& system, double norm, double target, int most, std::span<double> x);
  double orthogonalise(int count, std::span<Scalar> column);
  void project(int first, int count, std::span<Scalar> products);
  void combine(int to, Scalar own, int first, std::span<const Scalar> shares, double scale);
  double norm_of(int vector);
  std::span<double> basis(int vector);

  const Communicator& comm_;
  Index packs_;
  Options options_;
  std::vector<Array<double>> basis_;  // grows to as many vectors as a cycle has needed
  Array<double> correction_;
  std::vector<Scalar> partial_sums_, triangle_, cosines_, projected_, shares_;
  std::vector<double> sines_;
};

}  // namespace alfven
