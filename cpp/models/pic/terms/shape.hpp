// A block of particles in registers, and the cloud-in-cell shape that ties it to the nodes.
#pragma once

#include <array>

#include "models/pic/step/blocks.hpp"
#include "models/pic/terms/stencils.hpp"

namespace alfven::pic {

template <int D>
using Position = std::array<Pack, D>;

template <int D>
struct Block {
  static constexpr Layout layout{D, false};

  Position<D> position;
  Vector velocity;
  Pack charge;

  // Lanes from `count` on become particles at rest, with no charge.
  ALFVEN_INLINE Block(const Pack* values, int count) {
    const auto value = [&](int index) { return first_lanes(values[index], count); };
    unrolled<D>([&](int axis) { position[axis] = value(axis); });
    unrolled<3>([&](int c) { velocity[c] = value(layout.velocity() + c); });
    charge = value(layout.charge());
  }
};

// W of each corner of the cell.
template <int D>
ALFVEN_INLINE std::array<Pack, 1 << D> corner_weights(const Position<D>& position) {
  std::array<Pack, 1 << D> weights;
  weights[0] = 1 - position[0];
  weights[1] = position[0];
  unrolled<(1 << D) - 2>([&](int step) {
    const int axis = step < 2 ? 1 : 2, corner = step < 2 ? step : step - 2;
    weights[corner + (1 << axis)] = weights[corner] * position[axis];
    weights[corner] -= weights[corner + (1 << axis)];
  });
  return weights;
}

// A vector field within one cell, as a polynomial of the position.
template <int D>
class CellField {
 public:
  ALFVEN_INLINE CellField(const Stencils<D>& stencils, FieldView nodes, Index cell,
                          double scale = 1) {
    unrolled<3>([&](int c) {
      auto& terms = terms_[c];
      unrolled<1 << D>(
          [&](int k) { terms[k] = scale * nodes[c][cell + stencils.corner_offset(k)]; });
      unrolled<D>([&](int axis) {
        unrolled<1 << D>([&](int k) {
          if ((k >> axis & 1) != 0) terms[k] -= terms[k ^ 1 << axis];
        });
      });
    });
  }

  ALFVEN_INLINE Vector at(const Position<D>& position) const {
    Vector value;
    unrolled<3>([&](int c) { value[c] = horner<D>(terms_[c].data(), position); });
    return value;
  }

 private:
  template <int Axes>
  ALFVEN_INLINE static Pack horner(const double* terms, const Position<D>& position) {
    if constexpr (Axes == 0) {
      return broadcast(*terms);
    } else {
      return horner<Axes - 1>(terms, position) +
             position[Axes - 1] * horner<Axes - 1>(terms + (1 << (Axes - 1)), position);
    }
  }

  std::array<std::array<double, 1 << D>, 3> terms_;
};

// (1 + b^2) alpha u = u + u x b + (u . b) b, where b = beta B.
ALFVEN_INLINE Vector rotated(const Vector& u, const Vector& b) {
  const Pack along = dot(u, b);
  Vector result;
  unrolled<3>([&](int c) {
    const int next = (c + 1) % 3, last = (c + 2) % 3;
    result[c] = u[c] + u[next] * b[last] - u[last] * b[next] + along * b[c];
  });
  return result;
}

}  // namespace alfven::pic
