// A spatial cell that stores f: one of the plasma, or one of a boundary's surface.
#pragma once

#include <cstdint>
#include <vector>

#include "models/hybrid_vlasov/step/deficit.hpp"

namespace alfven::hybrid_vlasov {

// What a cell is. Those of an inflow have the number of their face, from 0 to 5.
enum Kind : std::uint8_t { body = 6, frozen, outflow, plasma };

// The blocks that have content: bits of a word along vx, in a bitmap of the whole velocity grid.
struct ContentWord {
  std::uint64_t index, bits;
};
using Content = std::vector<ContentWord>;

struct Summary {
  Moments moments;  // of f as it is
  Flow centred;     // at the time of the positions, while f is half a step ahead in velocity
  Box content_box, stored_box;  // of the blocks
  Deficit deficit;
};

struct Ions : Summary {
  Distribution f;
  Content content;
  Moments exact;            // what the last acceleration would have given without the remaps
  bool corrected = false;   // it made good the whole deficit
  double work = 0;          // the energy density that it gave
  Budget budget;            // since it was last collected, in units of a stored value
  bool thrown_out = false;  // an acceleration has carried content through the velocity wall
};

// Cell averages of the total B, of J / rho_q and of the field of the electrons' pressure, and the
// energy densities of the fields' last step, as in `Ledger`.
struct Forces {
  Vector magnetic, drift, pressure_field;
  double field_work, lorentz_work;
};

struct Cell {
  long number;
  Kind kind;
  std::vector<Ions> ions;
  Forces forces{};
  long swept = 0;  // blocks in the sweeps of the last acceleration
};

// Ohm's law has the velocity sum_s w_s n_s u_s / sum_s w_s n_s. This gives w_s.
class OhmWeights {
 public:
  OhmWeights(const Setup& setup, const Cell& cell) : by_mass_(setup.mass_weighted) {
    double net = 0, gross = 0;
    for (int s = 0; s < setup.population_count(); ++s) {
      net += setup.populations[s].charge * cell.ions[s].moments.density;
      gross += std::abs(setup.populations[s].charge) * cell.ions[s].moments.density;
    }
    signed_ = net > 0.01 * gross;  // otherwise there are no electrons to speak of
  }

  double operator()(const Population& population) const {
    if (by_mass_) return population.mass;
    return signed_ ? population.charge : std::abs(population.charge);
  }

 private:
  bool by_mass_, signed_;
};

}  // namespace alfven::hybrid_vlasov
