// What the Coulomb collision operators need that does not depend on the mode. setup/coulomb.py
// makes the tables, and docs/gyrokinetic.md has the formulas.
//
// A "block" is [mu][v] without u = 0, which has no volume. A "pair" is a species and one that it
// collides with, itself included, if those collisions conserve the three moments: the momentum
// along the field, the energy, and the momentum along k x B.
#pragma once

#include <array>
#include <vector>

#include "core/fields.hpp"
#include "core/simd.hpp"

namespace alfven::gyrokinetic {

// One value for each of the three moments.
template <class T>
using Three = std::array<T, 3>;

// Weights of the points -2 to 2; zero beyond the grid. The slope alone would not see a sawtooth, so
// the square of the roughness, a fourth difference, is added to its square.
template <class T>
struct Differences {
  std::array<T, 5> slope, roughness, slope_transposed, roughness_transposed;
};

// The tensor D, times F and the volume. `across` is the part at right angles to the velocity.
struct Diffusion {
  Pack vv, vu, uu, across;
};

// The same for one pair, at unit frequency: D = across + excess V V.
struct PairDiffusion {
  Pack across, excess;
};

// The factors of one pair. See coulomb_operator.hpp.
struct PairFactors {
  Three<double> inverse_norm;  // 1 / N at unit frequency
  Three<double> strength;      // N
  Three<double> theta_excess;  // theta - 1
  Three<double> ratio;         // c
};

// The Maxwellian's moments on the grid.
struct MaxwellianMoments {
  Three<double> inverse_norm;
  double mean_energy;
};

// Shared by all solvers of a rank. Points of z with the same field and densities share a level.
struct CoulombTables {
  std::vector<int> level;       // [z]
  std::vector<int> first_pair;  // [species], and the count of all pairs
  std::vector<int> partner;     // [pair]
  // [pair]: the pair in reverse if the first species is the faster, and so advances both; else -1.
  std::vector<int> reverse;

  std::vector<Differences<Pack>> in_v;         // [v]
  std::vector<Differences<double>> in_u;       // [level][mu of a block]
  std::vector<Diffusion> all;                  // [level][species][block]
  std::vector<Pack> axis_rate;                 // [level][species][v]: see coulomb_block.hpp
  std::vector<MaxwellianMoments> maxwellians;  // [level][species]
  std::vector<PairDiffusion> of_pair;          // [level][pair][block]
  std::vector<PairFactors> factors;            // [level][pair]

  ALFVEN_FIELDS(level, first_pair, partner, reverse, in_v, in_u, all, axis_rate, maxwellians,
                of_pair, factors)
};

}  // namespace alfven::gyrokinetic
