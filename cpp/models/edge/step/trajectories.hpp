// Monte-Carlo atoms of one element. They fly straight in three dimensions through cells of constant
// plasma, whose faces are cones about the axis, or planes in a slab. Ionisation lowers an atom's
// weight along its path, and charge exchange gives it the velocity of an ion.
#pragma once

#include "core/fields.hpp"
#include "core/random.hpp"
#include "models/edge/step/mesh.hpp"

namespace alfven::edge {

// Integrals over the atoms' time in a cell: of 1, of v_parallel, of v^2, and of 1 for those that
// left a charge exchange in this cell. Then the atoms per second that leave through each side.
enum Tally : int { stay, stay_velocity, stay_square, stay_native, left, tallies = left + sides };

struct Trajectories {
  struct Vector {
    double r, phi, z;
  };
  struct Region {
    std::array<std::array<double, 2>, 4> corners;  // south-west, south-east, north-west, north-east
    std::array<std::array<double, 3>, sides> planes;  // n_R R + n_Z Z = d, with n outward
    Vector field;                                     // its direction
    double ionisation, exchange, flow, temperature;
  };
  struct Birthplace {
    int cell, side;  // a side of -1 is the volume
    double energy;   // of the ion that hits; 0 is a puff, and below 0 a beam along the normal
    double end;      // the sum of the rates up to here
  };

  // One batch of so many histories, each with its own stream of this key. Their births are
  // spread evenly over the places. Adds to `sums`, which is [cell][tally].
  void follow(std::span<const Birthplace> places, std::uint64_t key, int batch, int batches,
              Index histories, Values sums) const;

  Mesh mesh;
  bool toroidal;
  double mass, thermal_energy;
  std::vector<Region> regions;
  std::vector<double> albedo;  // by face
  // The shares of particles and of their energy that a wall reflects, as [ln E][angle][2] on even
  // steps from `least_energy`, and from 0 to 90 degrees. Empty if nothing is known.
  std::vector<double> reflection;
  double least_energy, energy_step;
  int angles;
  ALFVEN_FIELDS(mesh, toroidal, mass, thermal_energy, regions, albedo, reflection, least_energy,
                energy_step, angles)

 private:
  struct Atom {
    int cell;
    double r, z;
    Vector v;
    double weight;
    bool native;
  };
  struct Exit {
    double time;
    int side;
  };

  Atom launch(const Birthplace& place, RandomStream& random) const;
  void take_ion_velocity(Atom& atom, RandomStream& random) const;
  void leave_wall(Atom& atom, int side, double energy, double cosine, RandomStream& random) const;
  Exit find_exit(const Atom& atom) const;
  void move(Atom& atom, double time) const;
  void fly(Atom atom, RandomStream& random, Values sums) const;
};

}  // namespace alfven::edge
