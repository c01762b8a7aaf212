// The velocities with which neutrals leave a surface or a collision.
#pragma once

#include <algorithm>
#include <vector>

#include "core/fields.hpp"
#include "core/random.hpp"
#include "models/edge/step/flight.hpp"

namespace alfven::edge {

// The shares of particles and of their energy that a solid reflects.
struct Reflection {
  // [ln E][angle][2] on even steps from `least_energy`, and from 0 to 90 degrees. It is empty if
  // nothing is known.
  std::vector<double> shares;
  double least_energy, energy_step;
  int angles;
  ALFVEN_FIELDS(shares, least_energy, energy_step, angles)

  // The energy with which a particle is reflected, or 0 if it is not.
  double sample(double energy, double cosine, RandomStream& random) const {
    if (shares.empty()) return 0;
    const int energies = int(shares.size()) / (2 * angles);
    const double x = std::clamp(std::log(energy / least_energy) / energy_step, 0.0, energies - 1.0);
    const double y = std::acos(std::clamp(cosine, 0.0, 1.0)) * 2 / std::numbers::pi * (angles - 1);
    const int i = std::min(int(x), energies - 2), j = std::min(int(y), angles - 2);
    const auto share = [&](int k) {
      const double* near = &shares[(i * angles + j) * 2 + k];
      return std::lerp(std::lerp(near[0], near[2], y - j),
                       std::lerp(near[2 * angles], near[2 * angles + 2], y - j), x - i);
    };
    const double particles = share(0);
    return random.uniform() < particles ? energy * share(1) / particles : 0;
  }
};

// A point spread evenly over the unit disc, with its radius squared.
struct OnDisc {
  explicit OnDisc(RandomStream& random) {
    while (square >= 1 || square == 0) {
      const std::uint64_t bits = random.bits();
      x = double(bits >> 32) * 0x1p-31 - 1;
      y = double(bits & 0xFFFFFFFF) * 0x1p-31 - 1;
      square = x * x + y * y;
    }
  }
  double x = 0, y = 0, square = 0;
};

// A direction away from a surface, by the cosine law.
inline Vector cosine_law(const Cone& surface, RandomStream& random) {
  const OnDisc point(random);
  const double inward = std::sqrt(1 - point.square);
  return {-inward * surface.n_r - point.x * surface.n_z, point.y,
          -inward * surface.n_z + point.x * surface.n_r};
}

inline Vector isotropic(RandomStream& random) {
  const OnDisc point(random);
  const double scale = 2 * std::sqrt(1 - point.square);
  return {scale * point.x, scale * point.y, 1 - 2 * point.square};
}

// Three normal deviates, by Marsaglia's polar method.
inline Vector maxwellian(RandomStream& random) {
  const OnDisc a(random), b(random);
  const auto scale = [](double square) { return std::sqrt(-2 * std::log(square) / square); };
  const double first = scale(a.square);
  return {first * a.x, scale(b.square) * b.x, first * a.y};
}

// An energy in the flux of a Maxwellian, E exp(-E / T).
inline double effusing_energy(double temperature, RandomStream& random) {
  const double first = random.uniform();
  return -temperature * std::log(first * random.uniform());
}

// A sputtered atom's energy by Thompson's distribution, E / (E + U)^3, up to `most`.
inline double thompson_energy(double binding, double most, RandomStream& random) {
  const double share = std::sqrt(random.uniform()) * most / (most + binding);
  return binding * share / (1 - share);
}

}  // namespace alfven::edge
