#include "models/drift_kinetic/step/moments.hpp"

#include <algorithm>
#include <limits>

namespace alfven::drift_kinetic {

Moments::Moments(const Mesh& mesh) : mesh_(mesh), f_eq_(mesh.nv * mesh.line()), area_(mesh.line()) {
  for (int v = 0; v < mesh.nv; ++v) {
    std::copy_n(&mesh.f_eq[v * mesh.nr], mesh.nr, values(&f_eq_[v * mesh.line()]));
  }
  for (int j = 0; j < mesh.nr; ++j) {
    values(area_.data())[j] = mesh.r(j) * (j == 0 || j == mesh.nr - 1 ? 0.5 : 1);
  }
}

void Moments::density(const Pack* f, Index stride, const Extent& rows, int theta,
                      Pack* plane) const {
  const int line = mesh_.line();
  Pack* __restrict sums = plane + theta * line;
  std::fill_n(sums, line, Pack{});
  f += theta * line;
  for (int v = rows.first; v < rows.first + rows.count; ++v, f += stride) {
    const double dv = weight(v);
    for (int i = 0; i < line; ++i) {
      __builtin_prefetch(f + line + i);
      sums[i] += dv * (f[i] - f_eq_[v * line + i]);
    }
  }
}

void Moments::density(const Distribution& f, Volume& to) const {
  parallel_for(Index{mesh_.nz} * mesh_.ntheta, [&](Index task) {
    const int z = task / mesh_.ntheta;
    density(f.plane(z, 0), f.v_stride, mesh_.own, task % mesh_.ntheta, to[z]);
  });
}

void Moments::others(const Distribution& f, Volume& kinetic, std::span<double> by_z) const {
  const int line = mesh_.line();
  kinetic.clear();
  parallel_for(mesh_.nz, [&](Index z) {
    Pack squares{}, least = broadcast(std::numeric_limits<double>::infinity());
    for (int own = 0; own < mesh_.own.count; ++own) {
      const int v = mesh_.own.first + own;
      const double energy = weight(v) * mesh_.v(v) * mesh_.v(v) / 2;
      const Pack* from = f.plane(z, own);
      Pack* to = kinetic[z];
      Pack on_plane{};
      for (int theta = 0; theta < mesh_.ntheta; ++theta, from += line, to += line) {
        Pack on_line{};
        for (int i = 0; i < line; ++i) {
          to[i] += energy * (from[i] - f_eq_[v * line + i]);
          on_line += area_[i] * from[i] * from[i];
          least = area_[i] > 0 ? min(least, from[i]) : least;
        }
        on_plane += on_line;
      }
      squares += weight(v) * on_plane;
    }
    by_z[z] = sum(squares);
    by_z[mesh_.nz + z] = *std::min_element(values(&least), values(&least) + lanes);
  });
}

}  // namespace alfven::drift_kinetic
