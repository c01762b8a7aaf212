// The messages of the drift-kinetic step, between ranks that share the axis of v.
#pragma once

#include "models/drift_kinetic/setup.hpp"
#include "parallel/transpose.hpp"

namespace alfven::drift_kinetic {

// Rows `first` to `end` of the 4-D spline's coefficients, which run from -1 to nv.
struct Window {
  int first, end;
};

// `width` is the number of doubles in a vector, which a plan may give for another machine.
struct Patterns {
  const Mesh& mesh;
  int ranks, rank;
  int width = lanes;
  Strides strides{mesh, width};

  // The split scheme goes from ranges of v to whole planes of z, and back.
  TransposeLayout transpose() const {
    return {{"transpose", {"acceleration", "drift"}},
            {rank, ranks, rank},
            {mesh.nv},
            {mesh.nz},
            strides.v * width};
  }

  // The rows that a rank stores in the unsplit scheme, if no foot is more than `cells` of v from
  // its node. The patterns below are for an array that holds just those.
  Window window(int of_rank, int cells) const {
    const Extent own = Extent::share(mesh.nv, ranks, of_rank);
    return {std::max(own.first - cells - 1, -1),
            std::min(own.first + own.count + cells + 1, mesh.nv + 1)};
  }

  // Sends plane z of row v to the next rank on one side (-1 or 1), if there is one.
  Pattern spline_solve(int side, int v, int z, int cells) const {
    Pattern pattern{"spline solve", {"splines"}};
    const Index plane = strides.spline_plane * width, row = strides.spline * width;
    const Strip strip{0, (v - window(rank, cells).first) * row + z * plane, plane};
    if (rank + side >= 0 && rank + side < ranks) pattern.send(rank + side, 0, strip);
    return pattern;
  }

  // Fills the rows of the window that other ranks own.
  Pattern spline_halo(int cells) const {
    const auto shared = [&](int owner, int user) {
      const Extent owned = Extent::share(mesh.nv, ranks, owner);
      const int from = std::max(owned.first, window(user, cells).first);
      const int to = std::min(owned.first + owned.count, window(user, cells).end);
      const Index row = strides.spline * width, count = owner == user ? 0 : std::max(to - from, 0);
      return Strip{0, (from - window(rank, cells).first) * row, count * row};
    };
    Pattern pattern{"halo"};
    for (int peer = 0; peer < ranks; ++peer) {
      pattern.receive(peer, 1, shared(peer, rank));
      pattern.send(peer, 1, shared(rank, peer));
    }
    return pattern;
  }
};

}  // namespace alfven::drift_kinetic
