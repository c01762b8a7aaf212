// The inverse as one hierarchical matrix: A^-1 = U D U^T, with U = L^-T.
#pragma once

#include "solvers/hierarchical/factorisation.hpp"

namespace alfven::hierarchical {

// The lower half of it.
BlockPointer invert(Team& team, const Arithmetic& arithmetic, Factors factors);

}  // namespace alfven::hierarchical
