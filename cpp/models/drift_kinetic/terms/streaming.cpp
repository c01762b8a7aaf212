#include "models/drift_kinetic/terms/streaming.hpp"

#include <algorithm>

#include "models/drift_kinetic/step/splines.hpp"

namespace alfven::drift_kinetic {
namespace {

struct Work;

int wrapped(double index, int period) {
  return static_cast<int>(index - period * std::floor(index / period));
}

void along_z(const Mesh& mesh, double tau, Distribution& f) {
  constexpr Index width = 128 / lanes;  // of a task's part of the planes
  const Index parts = (mesh.plane() + width - 1) / width;
  const PeriodicSpline spline(mesh.nz);
  parallel_for(mesh.own.count * parts, [&](Index task) {
    const int v = task / parts;
    const Index first = task % parts * width, count = std::min(width, mesh.plane() - first);
    Pack* c = thread_scratch<Pack, Work>((mesh.nz + 3) * width) + width;
    for (int z = 0; z < mesh.nz; ++z) {
      const Pack* from = f.plane(z, v) + first;
      for (Index i = 0; i < count; ++i) c[z * width + i] = from[i];
    }
    spline.fit({c, width, count});

    const double shift = -mesh.v(mesh.own.first + v) * tau / mesh.dz, cell = std::floor(shift);
    const auto w = spline_weights(shift - cell);
    for (int z = 0; z < mesh.nz; ++z) {
      const Pack* near = c + wrapped(z + cell, mesh.nz) * width;
      Pack* to = f.plane(z, v) + first;
      for (Index i = 0; i < count; ++i) {
        __builtin_prefetch(to + width + i);
        to[i] = w[0] * near[i - width] + w[1] * near[i] + w[2] * near[i + width] +
                w[3] * near[i + 2 * width];
      }
    }
  });
}

// The weight of the plane `k` cells away, in the polynomial through the six around `shift`.
Pack lagrange_weight(Pack shift, double k) {
  const Pack first = floor(shift) - 2;
  Pack weight = broadcast(1);
  for (int i = 0; i < 6; ++i) {
    const Pack other = first + double(i);
    weight *= other == k ? broadcast(1) : (shift - other) / (k - other);
  }
  return (first <= k) & (first + 5 >= k) ? weight : Pack{};
}

// Where the field line through a node crosses another plane, and what its splines there count.
struct Crossing {
  int z, theta;
  std::array<Pack, 4> weights;
};

void along_field(const Mesh& mesh, double tau, Distribution& f) {
  const int line = mesh.line(), ntheta = mesh.ntheta, nz = mesh.nz;
  const PeriodicSpline spline(ntheta);
  parallel_for(Index{mesh.own.count} * line, [&](Index task) {
    const int v = task / line, i = task % line, stride = ntheta + 3;
    Pack* sums = thread_scratch<Pack, Work>(nz * stride + ntheta);
    Pack* c = sums + ntheta + 1;
    for (int z = 0; z < nz; ++z) {
      const Pack* from = f.plane(z, v) + i;
      for (int j = 0; j < ntheta; ++j) c[z * stride + j] = from[j * line];
    }
    spline.fit({c, 1, nz, stride});

    // b_z depends on r, so the lanes' feet may lie between different planes.
    Pack shift = radial_indices(mesh, i);
    for (int lane = 0; lane < lanes; ++lane) {
      shift[lane] = -mesh.v(mesh.own.first + v) * mesh.b_z(mesh.r(shift[lane])) * tau / mesh.dz;
    }
    const double first = std::floor(std::min(shift[0], shift[lanes - 1])) - 2;
    const int planes = int(std::floor(std::max(shift[0], shift[lanes - 1])) + 4 - first);
    const std::span crossings(thread_scratch<Crossing, Work>(planes), planes);
    for (int plane = 0; plane < planes; ++plane) {
      const double k = first + plane, turn = mesh.pitch() * k * mesh.dz / mesh.dtheta;
      const auto w = spline_weights(turn - std::floor(turn));
      const Pack along = lagrange_weight(shift, k);
      crossings[plane] = {wrapped(k, nz),
                          wrapped(std::floor(turn), ntheta),
                          {w[0] * along, w[1] * along, w[2] * along, w[3] * along}};
    }

    for (int z = 0; z < nz; ++z) {
      std::fill_n(sums, ntheta, Pack{});
      for (const Crossing& crossing : crossings) {
        const auto w = crossing.weights;
        const auto add = [&](Pack* __restrict to, const Pack* near, int count) {
          for (int j = 0; j < count; ++j) {
            to[j] = to[j] + w[0] * near[j - 1] + w[1] * near[j] + w[2] * near[j + 1] +
                    w[3] * near[j + 2];
          }
        };
        const Pack* ring = c + (z + crossing.z) % nz * stride;
        add(sums, ring + crossing.theta, ntheta - crossing.theta);
        add(sums + ntheta - crossing.theta, ring, crossing.theta);
      }
      Pack* to = f.plane(z, v) + i;
      for (int j = 0; j < ntheta; ++j) to[j * line] = sums[j];
    }
  });
}

}  // namespace

void stream(const Mesh& mesh, double tau, Distribution& f) {
  if (mesh.iota == 0) return along_z(mesh, tau, f);
  along_field(mesh, tau, f);
}

}  // namespace alfven::drift_kinetic
