// The interpolation P from a level to the next finer one, and its transpose, on one fine row.
// Both leave out the fine nodes in the middle of coarse cells. The smoother solves their equations
// last on the way down, which leaves them no residual, and first on the way up.
#pragma once

#include "solvers/poisson/level.hpp"

namespace alfven::poisson {

// The coarse right side, from the fine residual. Does nothing between two coarse rows.
// Unless the smoother began `from_zero`, the solution is large, and the residual that its rounding
// leaves in the middle of the cells counts after all: it balances that of the other nodes.
void restrict_residual(const Level& fine, Level& coarse, int y, bool from_zero);

// Adds the coarse solution to the fine one.
void add_correction(Level& fine, Level& coarse, int y);

}  // namespace alfven::poisson
