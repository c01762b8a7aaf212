#include "models/drift_kinetic/step/volume_spline.hpp"

#include <algorithm>

namespace alfven::drift_kinetic {

VolumeSpline::VolumeSpline(const Mesh& mesh)
    : row(Strides(mesh).spline_row),
      plane(Strides(mesh).spline_plane),
      size(Strides(mesh).spline),
      mesh_(mesh),
      in_r_(mesh.nr),
      in_theta_(mesh.ntheta),
      in_z_(mesh.nz) {}

void VolumeSpline::fit_plane(const Pack* f, int z, Pack* c) const {
  const int line = mesh_.line(), ntheta = mesh_.ntheta;
  Pack* rows = c + (z + 1) * plane + row;
  // For the solve in r the lanes are values of theta.
  Pack* turned = thread_scratch<Pack, VolumeSpline>((row + 1) * lanes);
  std::fill_n(turned, (row + 1) * lanes, Pack{});
  for (int first = 0; first < ntheta; first += lanes) {
    const auto theta = [&](int lane) { return std::min(first + lane, ntheta - 1); };
    for (int i = 0; i < line; ++i) {
      transpose_tile([&](int lane) { return f[theta(lane) * line + i]; },
                     [&](int j, Pack value) { turned[1 + i * lanes + j] = value; });
    }
    in_r_.fit({turned + 1, 1, 1});
    for (int i = 0; i < row; ++i) {
      transpose_tile([&](int j) { return turned[i * lanes + j]; },
                     [&](int lane, Pack value) { rows[theta(lane) * row + i] = value; });
    }
  }
  in_theta_.fit({rows, row, row});
}

void VolumeSpline::fit_z(Pack* c, Index first, Index count) const {
  constexpr Index width = 64 / lanes;
  for (Index i = first; i < first + count; i += width) {
    in_z_.fit({c + plane + i, plane, std::min(width, first + count - i)});
  }
}

}  // namespace alfven::drift_kinetic
