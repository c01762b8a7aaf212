// A = L D L^T in truncated arithmetic, with D = +-1. Cholesky's factorisation has D = 1.
#pragma once

#include <functional>
#include <stdexcept>
#include <vector>

#include "solvers/hierarchical/arithmetic.hpp"

namespace alfven::hierarchical {

struct NotDefinite : std::runtime_error {
  NotDefinite() : std::runtime_error("a pivot is not positive") {}
};

struct Factors {
  // Lower triangular in its blocks. Each leaf on the diagonal holds its own inverse.
  BlockPointer lower;
  std::vector<double> signs;
};

// May pack the blocks on the diagonal that the factorisation is done with, to free their memory.
using Finish = std::function<void(Block&)>;

// The matrix must have a diagonal of about 1. If the arithmetic keeps what it drops, the diagonal
// blocks make up for it, and the factors are those of A plus a positive semidefinite matrix.
Factors factorise(Team& team, const Arithmetic& arithmetic, bool definite, const Finish& finish);

// x = L^-1 x and x = L^-T x, for a block of L on the diagonal. The second needs it packed.
void solve_lower(Team& team, const Block& lower, View x);
void solve_upper(Team& team, const Block& lower, View x);

}  // namespace alfven::hierarchical
