#include "models/drift_kinetic/terms/characteristics.hpp"

#include <algorithm>

namespace alfven::drift_kinetic {
namespace {

// X - tau U, with U taken at `y`, where the field is `gradient`.
ALFVEN_INLINE Coordinates step_back(const Mesh& mesh, const Coordinates& x, double tau,
                                    const Coordinates& y,
                                    const Characteristics::Gradient& gradient) {
  const Pack r = mesh.r_min + clamp(y.r, 0, mesh.nr - 1) * mesh.dr, tau_over_r = tau / r;
  const Pack zeta = mesh.pitch() * r;
  Pack along_z = tau * (y.v * mesh.dv - mesh.v_max);
  if (mesh.iota != 0) along_z /= sqrt(1 + zeta * zeta);
  return {x.r + gradient[0] * tau_over_r * (1 / mesh.dr),
          x.theta - (gradient[1] * tau_over_r + along_z * mesh.pitch()) * (1 / mesh.dtheta),
          x.z - along_z * (1 / mesh.dz), x.v + gradient[2] * (tau / mesh.dv)};
}

}  // namespace

double Characteristics::fit() {
  const std::array parts{&field_.phi_theta, &field_.phi_r, &field_.phi_parallel};
  parallel_for(Index{3} * mesh_.nz, [&](Index task) {
    const int part = task / mesh_.nz, z = task % mesh_.nz;
    volume_.fit_plane((*parts[part])[z], z, &splines_[part * volume_.size]);
  });
  const Index rows = mesh_.ntheta + 3;
  parallel_for(3 * rows, [&](Index task) {
    volume_.fit_z(&splines_[task / rows * volume_.size], task % rows * volume_.row, volume_.row);
  });
  Pack most{};
  for (Index i = 2 * volume_.size; i < 3 * volume_.size; ++i) most = max(most, abs(splines_[i]));
  return *std::max_element(values(&most), values(&most) + lanes);
}

Characteristics::Gradient Characteristics::gradient(const Coordinates& y) const {
  const Stencil at = volume_.locate(y.r, y.theta, y.z);
  std::array<std::array<Quad, lanes>, 3> terms;
#pragma GCC unroll 1
  for (int lane = 0; lane < lanes; ++lane) {
    volume_.sum_near<3>(splines_.data(), at, lane,
                        [&](int part, const Quad& sum) { terms[part][lane] = sum; });
  }
  Gradient parts;
  unrolled<3>([&](int part) { parts[part] = VolumeSpline::finish(terms[part], at); });
  return parts;
}

void Characteristics::remember(const Coordinates& y, Memory& memory) const {
  const Stencil at = volume_.locate(y.r, y.theta, y.z);
  for (int k = 0; k < 4; ++k) {
    for (int part = 0; part < 3; ++part) {
      const Pack* plane = &splines_[part * volume_.size + k * volume_.plane];
      memory.planes[k][part] = volume_.on_plane(plane, at);
    }
  }
}

// Each stage runs along the whole line, so that the next never waits for its result.
void Characteristics::find_feet(double tau, int theta, int z, int v, Memory* memory,
                                Coordinates* feet) const {
  const int line = mesh_.line();
  const auto node = [&](int i) -> Coordinates {
    return {radial_indices(mesh_, i), broadcast(theta), broadcast(z), broadcast(v)};
  };
  for (int i = 0; i < line; ++i) {
    const Index at = Index{theta} * line + i;
    const Gradient here{field_.phi_theta[z][at], field_.phi_r[z][at], field_.phi_parallel[z][at]};
    feet[i] = step_back(mesh_, node(i), tau / 2, node(i), here);
  }
  if (mesh_.iota != 0) {
    for (int i = 0; i < line; ++i) {
      feet[i] = step_back(mesh_, node(i), tau, feet[i], gradient(feet[i]));
    }
    return;
  }
  const Place in_z = Place::around(feet[0].z, mesh_.nz);
  const Weights along_z = spline_weights(in_z.offset);
  const int cell = int(in_z.cell[0]);
  for (int i = 0; i < line; ++i) {
    if (std::exchange(memory[i].z_cell, cell) != cell) remember(feet[i], memory[i]);
    Gradient midway{};
    unrolled<12>([&](int j) { midway[j % 3] += along_z[j / 3] * memory[i].planes[j / 3][j % 3]; });
    feet[i] = step_back(mesh_, node(i), tau, feet[i], midway);
  }
}

}  // namespace alfven::drift_kinetic
