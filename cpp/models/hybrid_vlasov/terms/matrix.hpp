// 3 x 3 matrices of velocity space.
#pragma once

#include "models/hybrid_vlasov/step/moments.hpp"

namespace alfven::hybrid_vlasov {

struct Matrix {
  std::array<Vector, 3> rows{};

  static Matrix diagonal(const Vector& d) { return {{{{d[0], 0, 0}, {0, d[1], 0}, {0, 0, d[2]}}}}; }
  static Matrix identity() { return diagonal({1, 1, 1}); }
  static Matrix outer(const Vector& v) { return {{v[0] * v, v[1] * v, v[2] * v}}; }
  static Matrix symmetric(const std::array<double, 6>& p) {
    return {{{{p[0], p[1], p[2]}, {p[1], p[3], p[4]}, {p[2], p[4], p[5]}}}};
  }

  // By an angle about a unit vector.
  static Matrix rotation(const Vector& axis, double angle) {
    Matrix images = identity();
    for (Vector& v : images.rows) {
      const Vector across = cross(axis, v);
      v = v + std::sin(angle) * across + (1 - std::cos(angle)) * cross(axis, across);
    }
    return images.transposed();
  }

  std::array<double, 6> upper_half() const {
    return {rows[0][0], rows[0][1], rows[0][2], rows[1][1], rows[1][2], rows[2][2]};
  }
  double trace() const { return rows[0][0] + rows[1][1] + rows[2][2]; }
  double norm() const { return std::sqrt((*this * transposed()).trace()); }

  Matrix transposed() const {
    const auto& [x, y, z] = rows;
    return {{{{x[0], y[0], z[0]}, {x[1], y[1], z[1]}, {x[2], y[2], z[2]}}}};
  }

  Matrix inverse() const {
    const auto& [x, y, z] = rows;
    return 1 / dot(x, cross(y, z)) * Matrix{{cross(y, z), cross(z, x), cross(x, y)}}.transposed();
  }

  friend Vector operator*(const Matrix& m, const Vector& v) {
    return {dot(m.rows[0], v), dot(m.rows[1], v), dot(m.rows[2], v)};
  }
  friend Matrix operator*(const Matrix& a, const Matrix& b) {
    const Matrix columns = b.transposed();
    return {{columns * a.rows[0], columns * a.rows[1], columns * a.rows[2]}};
  }
  friend Matrix operator*(double s, const Matrix& m) {
    return {{s * m.rows[0], s * m.rows[1], s * m.rows[2]}};
  }
  friend Matrix operator+(const Matrix& a, const Matrix& b) {
    return {{a.rows[0] + b.rows[0], a.rows[1] + b.rows[1], a.rows[2] + b.rows[2]}};
  }
  friend Matrix operator-(const Matrix& a, const Matrix& b) { return a + -1 * b; }
};

// The zero vector has none, and stays as it is.
inline Vector direction(const Vector& v) {
  const double length = std::sqrt(dot(v, v));
  return (length > 0 ? 1 / length : 0) * v;
}

}  // namespace alfven::hybrid_vlasov
