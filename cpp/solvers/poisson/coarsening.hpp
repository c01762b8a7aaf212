// Operator-dependent interpolation P (Alcouffe, Brandt, Dendy and Painter 1981), and the Galerkin
// operator P^T A P, which has nine points again.
#pragma once

#include "solvers/poisson/level.hpp"

namespace alfven::poisson {

// Sets the coarse level's weights and stencil from the fine stencil. Collective.
void coarsen(const Level& fine, Level& coarse);

}  // namespace alfven::poisson
