// Finds the panels and strips of diagonals.hpp in a matrix.
#pragma once

#include <optional>

#include "solvers/sparse/diagonals.hpp"

namespace alfven::sparse {

// Nothing if the strips would be too empty to pay.
std::optional<Panels> cut_into_panels(const Csr& matrix);

}  // namespace alfven::sparse
