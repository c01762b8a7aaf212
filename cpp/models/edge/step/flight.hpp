// Straight flight in three dimensions, seen in the poloidal plane. A line there is a cone about the
// axis, or a plane in a slab.
#pragma once

#include <cmath>
#include <limits>

namespace alfven::edge {

inline constexpr double never = std::numeric_limits<double>::infinity();

struct Vector {
  double r, phi, z;

  friend Vector operator+(const Vector& a, const Vector& b) {
    return {a.r + b.r, a.phi + b.phi, a.z + b.z};
  }
  friend Vector operator*(double factor, const Vector& a) {
    return {factor * a.r, factor * a.phi, factor * a.z};
  }
  friend double dot(const Vector& a, const Vector& b) {
    return a.r * b.r + a.phi * b.phi + a.z * b.z;
  }
};

// n_R R + n_Z Z = offset, with n outward.
struct Cone {
  double n_r, n_z, offset;

  Vector normal() const { return {n_r, 0, n_z}; }
  Cone reversed() const { return {-n_r, -n_z, -offset}; }
};

struct Flight {
  double r, z;
  Vector v;
  bool toroidal;

  // When it crosses a cone outwards, which may be in the past. On a cone n_R R(t) = p - q t, whose
  // square is a quadratic. Its root may still lie on the cone's mirror image.
  double time_to(const Cone& cone) const {
    const auto [n_r, n_z, offset] = cone;
    const double p = offset - n_z * z, q = n_z * v.z;
    if (!toroidal || std::abs(n_r) < 1e-7) {
      const double rate = n_r * v.r + q;
      return rate > 0 ? (p - n_r * r) / rate : never;
    }
    const double c = (n_r * r - p) * (n_r * r + p), b = n_r * n_r * r * v.r + p * q;
    const double square = (p * v.r + q * r) * (p * v.r + q * r) - v.phi * v.phi * c;
    if (square < 0) return never;
    const double root = n_r * std::sqrt(square), horizontal = v.r * v.r + v.phi * v.phi;
    const double time =
        b * root > 0 ? -c / (b + root) : (root - b) / (n_r * n_r * horizontal - q * q);
    return (p - q * time) * n_r >= 0 ? time : never;
  }

  void move(double time) {
    z += v.z * time;
    const double x = r + v.r * time, y = v.phi * time;
    r = toroidal ? std::sqrt(x * x + y * y) : x;
    if (!toroidal) return;
    const double cosine = x / r, sine = y / r;
    v = {cosine * v.r + sine * v.phi, cosine * v.phi - sine * v.r, v.z};
  }
};

}  // namespace alfven::edge
