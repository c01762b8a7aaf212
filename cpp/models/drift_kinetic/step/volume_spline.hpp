// Splines in (r, theta, z), and the sum over their coefficients near a point. The coefficients have
// ghosts on every axis, so the sum has no modulo and no branch.
#pragma once

#include <cstring>

#include "core/transposition.hpp"
#include "models/drift_kinetic/setup.hpp"
#include "models/drift_kinetic/step/splines.hpp"

namespace alfven::drift_kinetic {

// Four neighbours in r.
using Quad [[gnu::vector_size(4 * sizeof(double))]] = double;

// The weights along one axis, of one point in each lane.
using Weights = std::array<Pack, 4>;

// The coefficients that the points in the lanes need, and what each counts.
struct Stencil {
  Pack corner, r_offset;
  Weights theta, z;
};

class VolumeSpline {
 public:
  explicit VolumeSpline(const Mesh& mesh);

  // Vectors in a row, a plane and the whole of the coefficients, which begin at index -1.
  const Index row, plane, size;

  // A plane's coefficients in r and theta, and then those in z of some vectors of all planes.
  void fit_plane(const Pack* f, int z, Pack* c) const;
  void fit_z(Pack* c, Index first, Index count) const;

  // Places are in cells. r is clamped to the grid.
  ALFVEN_INLINE Stencil locate(Pack r, Pack theta, Pack z) const {
    const Place in_r = Place::within(r, 0, mesh_.nr - 1);
    const Place in_theta = Place::around(theta, mesh_.ntheta), in_z = Place::around(z, mesh_.nz);
    return {in_z.cell * double(plane * lanes) + in_theta.cell * double(row * lanes) + in_r.cell,
            in_r.offset, spline_weights(in_theta.offset), spline_weights(in_z.offset)};
  }

  // For the point of one lane, in `Count` splines that follow one another: calls use(k, terms),
  // where the four terms of spline k still lack their weights in r. They are one unaligned load, so
  // the 64 coefficients of a spline take 20 multiplications.
  template <int Count, class Use>
  ALFVEN_INLINE void sum_near(const Pack* c, const Stencil& at, int lane, const Use& use) const {
    const double* corner = values(c) + Index(at.corner[lane]);
    const Spread theta = spread(at.theta, lane), z = spread(at.z, lane);
#pragma GCC unroll 1
    for (int k = 0; k < Count; ++k, corner += size * lanes) {
      Quad terms = z[0] * along_theta(corner, theta);
      unrolled<3>(
          [&](int j) { terms += z[j + 1] * along_theta(corner + (j + 1) * plane * lanes, theta); });
      use(k, terms);
    }
  }

  // The sum over r and theta alone, in the stencil's first plane.
  ALFVEN_INLINE Pack on_plane(const Pack* c, const Stencil& at) const {
    std::array<Quad, lanes> terms;
    for (int lane = 0; lane < lanes; ++lane) {
      terms[lane] = along_theta(values(c) + Index(at.corner[lane]), spread(at.theta, lane));
    }
    return finish(terms, at);
  }

  // The values in all lanes, from each lane's terms.
  ALFVEN_INLINE static Pack finish(const std::array<Quad, lanes>& terms, const Stencil& at) {
    std::array<Pack, 4> packs;
    std::memcpy(packs.data(), terms.data(), sizeof packs);
    deinterleave(packs);
    const Weights w = spline_weights(at.r_offset);
    return w[0] * packs[0] + w[1] * packs[1] + w[2] * packs[2] + w[3] * packs[3];
  }

 private:
  ALFVEN_INLINE static Quad quad(const double* from) {
    Quad four;
    std::memcpy(&four, from, sizeof four);
    return four;
  }

  using Spread = std::array<Quad, 4>;
  ALFVEN_INLINE static Spread spread(const Weights& w, int lane) {
    return {w[0][lane] - Quad{}, w[1][lane] - Quad{}, w[2][lane] - Quad{}, w[3][lane] - Quad{}};
  }

  ALFVEN_INLINE Quad along_theta(const double* corner, const Spread& weights) const {
    Quad sum = weights[0] * quad(corner);
    unrolled<3>([&](int j) { sum += weights[j + 1] * quad(corner + (j + 1) * row * lanes); });
    return sum;
  }

  const Mesh& mesh_;
  NaturalSpline in_r_;
  PeriodicSpline in_theta_, in_z_;
};

}  // namespace alfven::drift_kinetic
