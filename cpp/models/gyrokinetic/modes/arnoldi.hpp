// A Krylov basis of a resolvent, orthonormal in the free energy.
//
// That is y^H W y, with h = W y. The basis holds u = W^(1/2) y, whose plain square is the free
// energy. No large parts cancel in it, so single precision is enough, and halves the traffic.
#pragma once

#include <span>

#include "core/floats.hpp"
#include "models/gyrokinetic/modes/equations.hpp"

namespace alfven::gyrokinetic {

class Arnoldi {
 public:
  explicit Arnoldi(Resolvent& resolvent);

  // The first vector is the resolvent of (omega - omega_*) U f, with f as [station][field].
  void start(const Number* fields, Number omega);
  // The first vector is the resolvent of this sum of the present ones, which go.
  void restart(std::span<const Number> coefficients);
  // Adds the resolvent of the last vector. Returns its coefficients on all, itself included.
  std::vector<Number> extend();

  // The y of a sum of the vectors as [station][slot], and its f as [station][field].
  void distribution(std::span<const Number> coefficients, Number* y);
  void fields(std::span<const Number> coefficients, Number* f) const;

  const Equations& equations() const { return resolvent_.equations(); }
  Index size() const { return std::ssize(basis_); }

 private:
  using Matrix = std::array<std::array<double, most_fields>, most_fields>;

  struct Vector {
    std::vector<Floats> u;  // each has a pack's real parts, and then its imaginary ones
    std::vector<Complex> fields;
  };

  void combine(std::span<const Number> coefficients, Index first = 0);
  void scale(const std::vector<Matrix>& power);
  std::vector<Number> add_resolvent();

  Resolvent& resolvent_;
  std::vector<Matrix> root_, inverse_root_;  // [station]: that power of W is 1 + U C U^T
  std::vector<Vector> basis_;
  Packed work_;
};

}  // namespace alfven::gyrokinetic
