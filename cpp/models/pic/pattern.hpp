// The messages of the particle-in-cell step, between the boxes of neighbouring ranks.
#pragma once

#include "parallel/ghosts.hpp"

namespace alfven::pic {

// A rank's box, with one layer of ghosts along each axis of the run.
inline Subdomain subdomain_of(int dimensions, Subdomain::Cuts cuts, std::array<bool, 3> periodic,
                              int rank, bool overlap) {
  return {{1, int{dimensions > 1}, int{dimensions > 2}}, std::move(cuts), periodic, rank, overlap};
}

// The ghosts of any vector field.
inline Pattern field_halo(const Subdomain& subdomain) {
  return ghost_pattern({"field halo", {"field_solve"}}, subdomain, 3);
}

// Run in reverse: what the particles deposit on ghost nodes goes to the nodes' owners.
inline Pattern moment_sum(const Subdomain& subdomain, int components) {
  return ghost_pattern({"moment sum", {"deposit"}}, subdomain, components, Sides::high);
}

inline Pattern moment_halo(const Subdomain& subdomain, int components) {
  return ghost_pattern({"moment halo"}, subdomain, components);
}

// The ghosts of the potentials that correct Gauss's law, one for each species.
inline Pattern nudge_halo(const Subdomain& subdomain, int components) {
  return ghost_pattern({"nudge halo"}, subdomain, components);
}

// Particles migrate to the same peers as the ghosts go to.
inline Pattern particle_migration(const Subdomain& subdomain) {
  return ghost_pattern({"particles", {"push"}}, subdomain, 1);
}

}  // namespace alfven::pic
