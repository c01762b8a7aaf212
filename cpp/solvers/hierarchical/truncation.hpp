// S = U V^T + E F^T + R, where U V^T has the singular values above eps times the largest, E F^T has
// the next few, and R is too small to be worth resolving.
#pragma once

#include <optional>

#include "solvers/hierarchical/sum.hpp"

namespace alfven::hierarchical {

struct Truncated {
  Dense u, v;
  Dropped dropped;
};

// Gives nothing if the rank is above `most`.
std::optional<Truncated> truncate(View s, double eps, int most);

// Truncates an evaluated sum, which is not formed if that would be dear.
Truncated truncate(const Sum& sum, double eps);

}  // namespace alfven::hierarchical
