#include "models/edge/step/trajectories.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "models/edge/setup.hpp"

namespace alfven::edge {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

// Below this share of its first weight an atom plays Russian roulette, for twice that share.
constexpr double faint = 0.1;
// An atom in a closed box without ionisation would never end.
constexpr int most_flights = 1'000'000;

double dot(const Trajectories::Vector& a, const Trajectories::Vector& b) {
  return a.r * b.r + a.phi * b.phi + a.z * b.z;
}

}  // namespace

void Trajectories::follow(std::span<const Birthplace> places, std::uint64_t key, int batch,
                          int batches, Index histories, Values sums) const {
  const double total = places.back().end;
  auto place = places.begin();
  for (Index i = 0; i < histories; ++i) {
    RandomStream random(key, i * batches + batch);
    const double at = (double(i) + random.uniform()) / double(histories) * total;
    while (place->end < at && place + 1 != places.end()) ++place;
    Atom atom = launch(*place, random);
    atom.weight = total / double(histories);
    fly(atom, random, sums);
  }
}

Trajectories::Atom Trajectories::launch(const Birthplace& place, RandomStream& random) const {
  const Region& region = regions[place.cell];
  double along = random.uniform(), across = random.uniform();
  if (place.side >= 0) (place.side < south ? along : across) = place.side % 2;
  const auto at = [&](int axis) {
    const auto& c = region.corners;
    return std::lerp(std::lerp(c[0][axis], c[1][axis], along),
                     std::lerp(c[2][axis], c[3][axis], along), across);
  };
  Atom atom{place.cell, at(0), at(1), {}, 0, false};
  if (place.side < 0) {
    take_ion_velocity(atom, random);
  } else {
    leave_wall(atom, place.side, place.energy, 1, random);
  }
  return atom;
}

void Trajectories::take_ion_velocity(Atom& atom, RandomStream& random) const {
  const Region& region = regions[atom.cell];
  const double thermal = std::sqrt(electron_volt * region.temperature / mass);
  const double modulus = thermal * random.rayleigh(),
               angle = 2 * std::numbers::pi * random.uniform();
  atom.v = {region.flow * region.field.r + modulus * std::cos(angle),
            region.flow * region.field.phi + thermal * random.normal(),
            region.flow * region.field.z + modulus * std::sin(angle)};
  atom.native = true;
}

void Trajectories::leave_wall(Atom& atom, int side, double energy, double cosine,
                              RandomStream& random) const {
  double leaving = thermal_energy;
  if (energy > 0 && !reflection.empty()) {
    const int energies = int(reflection.size()) / (2 * angles);
    const double x = std::clamp(std::log(energy / least_energy) / energy_step, 0.0, energies - 1.0);
    const double y = std::acos(std::clamp(cosine, 0.0, 1.0)) * 2 / std::numbers::pi * (angles - 1);
    const int i = std::min(int(x), energies - 2), j = std::min(int(y), angles - 2);
    const auto share = [&](int k) {
      const double* near = &reflection[(i * angles + j) * 2 + k];
      return std::lerp(std::lerp(near[0], near[2], y - j),
                       std::lerp(near[2 * angles], near[2 * angles + 2], y - j), x - i);
    };
    if (random.uniform() < share(0)) leaving = energy * share(1) / share(0);
  }
  const double speed = std::sqrt(2 * electron_volt * leaving / mass);
  const double square = energy < 0 ? 1 : random.uniform(),
               angle = 2 * std::numbers::pi * random.uniform();
  const double inward = speed * std::sqrt(square), sideways = speed * std::sqrt(1 - square);
  const auto [n_r, n_z, offset] = regions[atom.cell].planes[side];
  const double along = sideways * std::cos(angle);
  atom.v = {-inward * n_r - along * n_z, sideways * std::sin(angle), -inward * n_z + along * n_r};
  atom.native = false;
}

// On a cone n_R R(t) = p - q t, whose square is a quadratic. Of its roots, the one that is taken
// crosses outwards; it may still lie on the cone's mirror image.
Trajectories::Exit Trajectories::find_exit(const Atom& atom) const {
  const auto [v_r, v_phi, v_z] = atom.v;
  const double r = atom.r, horizontal = v_r * v_r + v_phi * v_phi;
  Exit first{never, -1};
  for (int side = 0; side < sides; ++side) {
    const auto [n_r, n_z, offset] = regions[atom.cell].planes[side];
    const double p = offset - n_z * atom.z, q = n_z * v_z;
    double time = never;
    if (!toroidal || std::abs(n_r) < 1e-7) {
      if (const double rate = n_r * v_r + q; rate > 0) time = (p - n_r * r) / rate;
    } else {
      const double c = (n_r * r - p) * (n_r * r + p), b = n_r * n_r * r * v_r + p * q;
      const double square = (p * v_r + q * r) * (p * v_r + q * r) - v_phi * v_phi * c;
      if (square < 0) continue;
      const double root = n_r * std::sqrt(square);
      time = b * root > 0 ? -c / (b + root) : (root - b) / (n_r * n_r * horizontal - q * q);
      if (!(time > -1e-12) || (p - q * time) * n_r < 0) continue;
    }
    if (time < first.time) first = {time, side};
  }
  first.time = std::max(first.time, 0.0);
  return first;
}

void Trajectories::move(Atom& atom, double time) const {
  atom.z += atom.v.z * time;
  const double x = atom.r + atom.v.r * time, y = toroidal ? atom.v.phi * time : 0;
  atom.r = toroidal ? std::sqrt(x * x + y * y) : x;
  if (!toroidal) return;
  const double cosine = x / atom.r, sine = y / atom.r;
  atom.v = {cosine * atom.v.r + sine * atom.v.phi, cosine * atom.v.phi - sine * atom.v.r, atom.v.z};
}

void Trajectories::fly(Atom atom, RandomStream& random, Values sums) const {
  const double least = faint * atom.weight;
  double depth = -std::log(random.uniform());
  for (int flight = 0; flight < most_flights; ++flight) {
    const Region& region = regions[atom.cell];
    const Exit exit = find_exit(atom);
    if (exit.side < 0) return;  // it has slipped past a corner by rounding
    const bool collides = region.exchange * exit.time > depth;
    const double time = collides ? depth / region.exchange : exit.time;
    const double decay = region.ionisation * time,
                 ionised = decay < 1e-5 ? decay * (1 - decay / 2) : 1 - std::exp(-decay);
    const double spent = atom.weight * (decay > 0 ? ionised / region.ionisation : time);
    const double square = dot(atom.v, atom.v), parallel = dot(atom.v, region.field);
    double* tally = &sums[atom.cell * tallies];
    tally[stay] += spent;
    tally[stay_velocity] += spent * parallel;
    tally[stay_square] += spent * square;
    tally[stay_native] += atom.native ? spent : 0;
    atom.weight *= 1 - ionised;
    move(atom, time);

    if (collides) {
      take_ion_velocity(atom, random);
      depth = -std::log(random.uniform());
    } else {
      depth -= region.exchange * time;
      const int f = mesh.cells[atom.cell].faces[exit.side];
      const Face& face = mesh.faces[f];
      const auto [n_r, n_z, offset] = region.planes[exit.side];
      const double outward = n_r * atom.v.r + n_z * atom.v.z;
      tally[left + exit.side] += atom.weight * (face.interior() ? 1 : 1 - albedo[f]);
      if (face.interior()) {
        atom.cell = exit.side % 2 == 0 ? face.low : face.high;
        atom.native = false;
      } else if (face.kind == Kind::closed || face.kind == Kind::core) {
        atom.v = {atom.v.r - 2 * outward * n_r, atom.v.phi, atom.v.z - 2 * outward * n_z};
      } else {
        atom.weight *= albedo[f];
        leave_wall(atom, exit.side, mass * square / (2 * electron_volt),
                   outward / std::sqrt(square), random);
      }
    }
    if (atom.weight < least) {
      if (random.uniform() * 2 * least >= atom.weight) return;
      atom.weight = 2 * least;
    }
  }
}

}  // namespace alfven::edge
