// The grid in (r, theta, z, v), the equilibrium on it, and the arrays that live on it.
// In every array r runs fastest, in whole vectors whose spare lanes hold zeros.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/array.hpp"
#include "core/simd.hpp"
#include "parallel/communicator.hpp"
#include "parallel/process_grid.hpp"

namespace alfven::drift_kinetic {

// A foot that is outside by less than this many cells is there by rounding, and counts as inside.
inline constexpr double edge_slack = 1e-9;

struct Mesh {
  int nr, ntheta, nz, nv;
  double r_min, dr, dtheta, dz, v_max, dv;
  double major_radius, iota;
  bool zonal_flows;
  std::vector<double> density, density_slope, ion_temperature, electron_temperature;  // [r]
  std::vector<double> f_eq;                                                           // [v][r]
  Extent own;                                                                         // of v

  ALFVEN_FIELDS(nr, ntheta, nz, nv, r_min, dr, dtheta, dz, v_max, dv, major_radius, iota,
                zonal_flows, density, density_slope, ion_temperature, electron_temperature, f_eq,
                own)

  int line() const { return packs_for(nr); }
  Index plane() const { return Index{ntheta} * line(); }
  double r(double cells) const { return r_min + cells * dr; }
  double v(double cells) const { return -v_max + cells * dv; }

  // d theta / dz along a field line.
  double pitch() const { return iota / major_radius; }
  double b_z(double radius) const { return 1 / std::hypot(1.0, pitch() * radius); }

  // f_eq at any place, given in cells. r is clamped to the grid.
  double maxwellian(double at_r, double at_v) const {
    at_r = std::clamp(at_r, 0.0, nr - 1.0);
    const int i = std::min(static_cast<int>(at_r), nr - 2);
    const double n = std::lerp(density[i], density[i + 1], at_r - i);
    const double t = std::lerp(ion_temperature[i], ion_temperature[i + 1], at_r - i);
    return n * std::exp(-v(at_v) * v(at_v) / (2 * t)) / std::sqrt(2 * std::numbers::pi * t);
  }
};

// Sizes in vectors of `width` doubles. Padding keeps planes and rows from evicting one another.
struct Strides {
  explicit Strides(const Mesh& mesh, int width = lanes) {
    const Index line = (mesh.nr + width - 1) / width;
    plane = mesh.ntheta * line;
    v = plane + line + 8 / width;
    spline_row = (mesh.nr + 2 + width - 1) / width;
    spline_plane = ((mesh.ntheta + 3) * spline_row) | 1;
    spline = ((mesh.nz + 3) * spline_plane) | 1;
  }

  Index plane, v;  // of f: a plane in (r, theta), and from one v to the next
  Index spline_row, spline_plane, spline;  // of the coefficients of a spline in (r, theta, z)
};

ALFVEN_INLINE double* values(Pack* packs) { return reinterpret_cast<double*>(packs); }
ALFVEN_INLINE const double* values(const Pack* packs) {
  return reinterpret_cast<const double*>(packs);
}

// The index in r of each lane of a line's i-th vector. Spare lanes repeat the last.
ALFVEN_INLINE Pack radial_indices(const Mesh& mesh, int i) {
  Pack indices;
  unrolled<lanes>([&](int lane) { indices[lane] = i * lanes + lane; });
  return min(indices, broadcast(mesh.nr - 1));
}

// A quantity on [z][theta][r].
class Volume {
 public:
  explicit Volume(const Mesh& mesh) : plane_(mesh.plane()), data_(mesh.nz * plane_) {}

  Pack* operator[](int z) { return data_.data() + z * plane_; }
  const Pack* operator[](int z) const { return data_.data() + z * plane_; }
  std::span<double> doubles() { return data_.doubles(); }
  void clear() { data_.clear(); }

 private:
  Index plane_;
  Array<Pack> data_;
};

// This rank's f, as [z][v][theta][r]. The strides are padded, or planes would evict one another.
class Distribution {
 public:
  explicit Distribution(const Mesh& mesh)
      : v_stride(Strides(mesh).v),
        z_stride(mesh.own.count * v_stride + 24 / lanes),
        data_(mesh.nz * z_stride) {}

  // v counts from this rank's first.
  Pack* plane(int z, int v) { return data_.data() + z * z_stride + v * v_stride; }
  const Pack* plane(int z, int v) const { return data_.data() + z * z_stride + v * v_stride; }

  const Index v_stride, z_stride;

 private:
  Array<Pack> data_;
};

}  // namespace alfven::drift_kinetic
