// The order in which the linear terms visit h, once all its ghosts have arrived. A few rows of ky
// go along the whole field line before the next ones, so that a stencil finds its neighbours in
// cache: a plane of a large box would not fit there five times.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "models/gyrokinetic/setup.hpp"

namespace alfven::gyrokinetic {

// Calls body(plane, first ky, end ky) on the threads, for all of the rank's h.
template <class Body>
void for_each_tile(const Tube& tube, Index bytes_per_mode, const Body& body) {
  constexpr Index tile_bytes = 32 << 10;
  const int rows = static_cast<int>(std::max(tile_bytes / (tube.nkx * bytes_per_mode), Index{1}));
  const int bands = (tube.ky.count + rows - 1) / rows;
  const int first_mu = tube.first_advanced_mu(), planes = tube.mu.count - first_mu;
  parallel_for(Index{tube.species_count()} * bands * planes * tube.z.count, [&](Index task) {
    const auto [column, place] = std::div(static_cast<int>(task), planes * tube.z.count);
    const Extent band = Extent::share(tube.ky.count, bands, column % bands);
    const auto [mu, z] = std::div(place, tube.z.count);
    body(Plane{column / bands, z, first_mu + mu}, band.first, band.first + band.count);
  });
}

}  // namespace alfven::gyrokinetic
