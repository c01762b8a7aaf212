// Differences and means between nodes and centres. A derivative at a centre is the difference
// across the cell, averaged over its edges. At a node it is the same formula on the centres round
// it, with zeros beyond a wall: the transpose, on which the conservation of energy rests.
#pragma once

#include <array>

#include "models/pic/step/mesh.hpp"

namespace alfven::pic {

using Vector = std::array<Pack, 3>;

ALFVEN_INLINE Vector load(FieldView field, Index i) {
  return {alfven::load(field[0] + i), alfven::load(field[1] + i), alfven::load(field[2] + i)};
}

using alfven::load;

ALFVEN_INLINE Pack dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

ALFVEN_INLINE Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

constexpr int power_of_three(int n) { return n == 0 ? 1 : 3 * power_of_three(n - 1); }

// Digit `axis` of a number in base 3: the 3^D points round a point are numbered that way.
constexpr int ternary_digit(int number, int axis) {
  return (axis == 0 ? number : axis == 1 ? number / 3 : number / 9) % 3;
}

template <int D>
class Stencils {
 public:
  explicit Stencils(const Mesh& mesh) {
    for (int axis = 0; axis < D; ++axis) {
      strides_[axis] = mesh.subdomain.stride(axis);
      scales_[axis] = 2.0 / (1 << D) / mesh.setup.spacing[axis];
      diagonal_ += strides_[axis];
    }
  }

  ALFVEN_INLINE Index stride(int axis) const { return axis == 0 ? 1 : strides_[axis]; }

  ALFVEN_INLINE Vector curl_at_centre(FieldView nodes, Index i) const {
    const Vector x = gradient(nodes[0] + i), y = gradient(nodes[1] + i), z = gradient(nodes[2] + i);
    if constexpr (D == 1) return {Pack{}, -z[0], y[0]};
    if constexpr (D == 2) return {z[1], -z[0], y[0] - x[1]};
    return {z[1] - y[2], x[2] - z[0], y[0] - x[1]};
  }

  ALFVEN_INLINE Vector curl_at_node(FieldView centres, Index i) const {
    return curl_at_centre(centres, i - diagonal_);
  }

  ALFVEN_INLINE Pack divergence_at_centre(FieldView nodes, Index i) const {
    Pack total{};
    unrolled<D>([&](int axis) { total += gradient(nodes[axis] + i)[axis]; });
    return total;
  }

  // The mean of value(index) over the cell's corners.
  template <class Value>
  ALFVEN_INLINE Pack mean_at_centre(Index i, const Value& value) const {
    Pack total{};
    unrolled<1 << D>([&](int corner) { total += value(i + corner_offset(corner)); });
    return total * (1.0 / (1 << D));
  }

  ALFVEN_INLINE Pack mean_at_node(const double* centres, Index i) const {
    return mean_at_centre(i - diagonal_, [&](Index j) { return load(centres + j); });
  }

  // Bit `axis` of a corner's number says whether it lies on the high side.
  ALFVEN_INLINE Index corner_offset(int corner) const {
    Index offset = 0;
    unrolled<D>([&](int axis) { offset += (corner >> axis & 1) * stride(axis); });
    return offset;
  }

  ALFVEN_INLINE Index neighbour_offset(int neighbour) const {
    Index offset = 0;
    unrolled<D>([&](int axis) { offset += (ternary_digit(neighbour, axis) - 1) * stride(axis); });
    return offset;
  }

 private:
  struct Differences {
    Pack sum;
    Vector along;
  };

  template <int Axes>
  ALFVEN_INLINE Differences differences(const double* corner) const {
    if constexpr (Axes == 0) {
      return {load(corner), {}};
    } else {
      const Differences low = differences<Axes - 1>(corner);
      const Differences high = differences<Axes - 1>(corner + stride(Axes - 1));
      Differences both{low.sum + high.sum, {}};
      unrolled<Axes - 1>([&](int axis) { both.along[axis] = low.along[axis] + high.along[axis]; });
      both.along[Axes - 1] = high.sum - low.sum;
      return both;
    }
  }

  ALFVEN_INLINE Vector gradient(const double* corner) const {
    Vector along = differences<D>(corner).along;
    unrolled<D>([&](int axis) { along[axis] *= scales_[axis]; });
    return along;
  }

  std::array<Index, D> strides_{};
  std::array<double, D> scales_{};
  Index diagonal_ = 0;
};

// Sets the ghosts beyond a wall, those of the other axes included, to image(index, step), where
// `step` leads from the ghost into the box. `owned` is the nodes or the cells.
template <class Image>
void mirror(const Subdomain& subdomain, Box owned, int axis, int side, double* field,
            const Image& image) {
  const int ghost = side == 0 ? -1 : owned.high[axis];
  for (int other = 0; other < subdomain.dimensions(); ++other) {
    owned = owned.with(other, -1, owned.high[other] + 1);
  }
  const Index step = side == 0 ? subdomain.stride(axis) : -subdomain.stride(axis);
  owned.with(axis, ghost, ghost + 1).for_each([&](const Point& p) {
    field[subdomain.at(p)] = image(subdomain.at(p), step);
  });
}

// Calls visit(axis, side) for each wall of this rank.
template <class Visit>
void for_each_wall(const Subdomain& subdomain, const Visit& visit) {
  for (int axis = 0; axis < subdomain.dimensions(); ++axis) {
    for (int side = 0; side < 2; ++side) {
      if (subdomain.touches_wall(axis, side)) visit(axis, side);
    }
  }
}

}  // namespace alfven::pic
