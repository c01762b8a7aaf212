// Gauss-Seidel in four colours, and the residual, on one row of a level.
#pragma once

#include "solvers/poisson/level.hpp"

namespace alfven::poisson {

// Where the solution counts as zero, whatever its memory holds.
enum class Zero { nowhere, this_row, everywhere };

// Relaxes the even nodes of the row, then the odd ones.
void relax_forward(Level& level, int y, Zero zero);

// The odd nodes, then the even ones.
void relax_backward(Level& level, int y);

void find_residual(Level& level, int y);

}  // namespace alfven::poisson
