// Deposits without atomics or copies of the mesh. Threads take runs of cells along x, in 2^D
// colours, so that runs which share a node never work together. The order of all sums is fixed.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "models/pic/step/mesh.hpp"
#include "parallel/pipeline.hpp"

namespace alfven::pic {

class Colours {
 public:
  explicit Colours(const Mesh& mesh) : comm_(mesh.comm) {
    constexpr Index particles_in_a_run = 32768, longest_run = 256, fewest_runs = 64;
    Index per_cell = 1;
    for (const Species& one : mesh.setup.species) per_cell += Box{{}, one.lattice}.size();
    const Box &cells = mesh.subdomain.cells(), inner = mesh.subdomain.interior(cells);
    const Index length = std::clamp(
        std::min(particles_in_a_run / per_cell, cells.size() / fewest_runs), Index{1}, longest_run);
    const Index in_a_row = (cells.extent(0) + length - 1) / length;
    const Point shape{static_cast<int>((cells.extent(0) + in_a_row - 1) / in_a_row), 1, 1};
    cells.tiles(shape).for_each([&](const Point& place) {
      const Box run = cells.tile(shape, place);
      const int colour = place[0] % 2 + place[1] % 2 * 2 + place[2] % 2 * 4;
      (inner.holds(run) ? interior_ : border_)[colour].push_back(run);
    });
  }

  // Calls deposit(run) for all cells, and adds the field's ghosts to their nodes. Those for other
  // ranks travel while the interior is deposited.
  template <class Deposit>
  void deposit(FieldView field, Halo& ghosts, const Deposit& deposit) const {
    const auto sweep = [&](const Runs& colours) {
      for (const std::vector<Box>& runs : colours) {
        overlapped_for(comm_, std::ssize(runs), [&](Index i) { deposit(runs[i]); });
      }
    };
    sweep(border_);
    ghosts.start_sum(field);
    sweep(interior_);
    ghosts.finish_sum(field);
  }

 private:
  using Runs = std::array<std::vector<Box>, 8>;
  const Communicator& comm_;
  Runs border_, interior_;
};

}  // namespace alfven::pic
