// The order in which the linear terms visit h, once all its ghosts have arrived. A few rows of ky
// go along the field line before the next ones, so that a stencil finds its neighbours in
// cache: a plane of a large box would not fit there five times.
#pragma once

#include <algorithm>
#include <utility>

#include "models/gyrokinetic/setup.hpp"

namespace alfven::gyrokinetic {

// Calls body(plane, first ky, end ky) on the threads, for all of the rank's h.
template <class Body>
void for_each_tile(const Tube& tube, Index bytes_per_mode, const Body& body) {
  constexpr Index tile_bytes = 32 << 10;
  const int rows = static_cast<int>(std::max(tile_bytes / (tube.nkx * bytes_per_mode), Index{1}));
  const int bands = (tube.ky.count + rows - 1) / rows;
  const int first_mu = tube.first_advanced_mu(), planes = tube.mu.count - first_mu;
  // Each thread keeps to a slab in z, as in the other loops, if that leaves a few levels in it.
  const int wanted = (omp_get_max_threads() + tube.species_count() - 1) / tube.species_count();
  const int slabs = std::clamp(tube.z.count / 4, 1, wanted);
  const int levels = (tube.z.count + slabs - 1) / slabs;
  parallel_for(Index{tube.species_count()} * slabs * bands * planes * levels, [&](Index task) {
    const auto next = [&task](int count) {
      return static_cast<int>(std::exchange(task, task / count) % count);
    };
    const int level = next(levels), mu = first_mu + next(planes);
    const Extent band = Extent::share(tube.ky.count, bands, next(bands));
    const Extent slab = Extent::share(tube.z.count, slabs, next(slabs));
    if (level >= slab.count) return;
    body(Plane{static_cast<int>(task), slab.first + level, mu}, band.first,
         band.first + band.count);
  });
}

}  // namespace alfven::gyrokinetic
