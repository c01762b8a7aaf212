// Monte-Carlo atoms and molecules of one element. They fly straight in three dimensions, through
// cells of constant plasma and through the vacuum between those and the wall.
//
// A weight counts nuclei per second, and so an energy is that of one nucleus. Ionisation lowers the
// weight along the path. Charge exchange gives an atom the velocity of an ion, and a molecule that
// breaks up goes on as one of its atoms.
#pragma once

#include "models/edge/step/mesh.hpp"
#include "models/edge/step/vessel.hpp"
#include "models/edge/terms/emission.hpp"

namespace alfven::edge {

// Integrals over the time in a cell: of 1, of v_parallel, of v^2, and of the share of the velocity
// that came from this cell's ions.
enum Moment : int { stay, stay_velocity, stay_square, stay_native, moments };

// A cell has the moments of atoms and of molecules, the nuclei per second that leave through each
// side, and those that are lost by rounding. A flight through the vacuum counts as crossings of
// the faces on a chain of cells, and what the wall takes as leaving where it left the mesh.
enum Tally : int { left = 2 * moments, leaked = left + sides, tallies };

// A surface has the nuclei that arrive in a second, their normal momentum, the power that neutrals
// leave on it, and the nuclei that pumps take of those that left the mesh through it.
enum SurfaceTally : int { arrived, pushed, heated, pumped_from, surface_tallies };

struct Trajectories {
  struct Region {
    std::array<std::array<double, 2>, 4> corners;  // south-west, south-east, north-west, north-east
    std::array<Cone, sides> cones;
    Vector field;  // its direction
    double ionisation, exchange, flow, temperature;
  };
  // The frequencies at which a molecule's nucleus becomes an ion, scatters on one, changes places
  // with one, and becomes an atom with one of the Franck-Condon energies.
  struct MoleculeRates {
    double ionisation, scattering, exchange;
    std::array<double, 4> dissociation, energy;

    double collisions() const {
      return scattering + exchange + dissociation[0] + dissociation[1] + dissociation[2] +
             dissociation[3];
    }
  };
  // A valve is a puff at one point, and a beam leaves along the normal.
  enum Source : int { recombined, recycled, sputtered, puffed, valve, beam };
  struct Birthplace {
    Source source;
    int place;  // the cell of a recombination, or else the surface
    int face;   // the surface on the mesh in whose cell the plasma has this source
    double
        value;   // the ion's energy, the most of a sputtered atom, or the distance along to a valve
    double end;  // the sum of the rates up to here
  };

  Index tally_count() const {
    return Index{mesh.cell_count()} * tallies + std::ssize(vessel.surfaces) * surface_tallies;
  }

  // One batch of so many histories, each with its own stream of this key. Their births are
  // spread evenly over the places. Adds to `sums`: [cell][Tally], then [surface][SurfaceTally].
  void follow(std::span<const Birthplace> places, std::uint64_t key, int batch, int batches,
              Index histories, Values sums) const;

  Mesh mesh;
  Vessel vessel;
  bool toroidal;
  double mass;
  // In eV: of an atom that a wall gives off, of the wall, that binds the solid, and that a nucleus
  // sets free as it joins a molecule.
  double thermal_energy, wall_temperature, surface_binding, bond;
  std::vector<Region> regions;
  std::vector<MoleculeRates> molecules;  // by cell; empty if there are none
  std::vector<double> albedo, pumped;    // by surface: the shares that return, and that pumps take
  std::vector<int> material;             // by surface: which of `reflections`
  std::vector<Reflection> reflections;
  ALFVEN_FIELDS(mesh, vessel, toroidal, mass, thermal_energy, wall_temperature, surface_binding,
                bond, regions, molecules, albedo, pumped, material, reflections)
};

}  // namespace alfven::edge
