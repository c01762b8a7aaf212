// The one message pattern of the full-wave solver: the halo that follows each pass over memory.
#pragma once

#include "parallel/ghosts.hpp"

namespace alfven::full_wave {

// A rank's place among the others. Its halo is one point deeper than a pass has steps.
inline Subdomain subdomain_of(int dimensions, int depth, Subdomain::Cuts cuts,
                              std::array<bool, 3> periodic, int rank) {
  const auto halo = [&](int axis) { return axis < dimensions ? depth + 1 : 0; };
  return {{halo(0), halo(1), halo(2)}, std::move(cuts), periodic, rank, false};
}

// One message for each neighbour, with all the patches that a step advances. Two ranks list the
// same values, since their patches are parts of the same global boxes.
inline Pattern halo_pattern(const Subdomain& subdomain, const Box& owned,
                            std::span<const Storage> patches) {
  Pattern pattern{"halo", {"sweep"}};
  for (const Storage& patch : patches) add_ghosts(pattern, subdomain, owned, patch);
  return pattern;
}

}  // namespace alfven::full_wave
