#include "models/pic/pattern.hpp"

#include "core/python.hpp"
#include "models/pic/setup.hpp"
#include "parallel/forecast.hpp"

namespace alfven::pic {
namespace {

// [species][axis][low, high]: the share of a cell's particles that cross each face in a step.
using Fluxes = std::vector<std::vector<std::array<double, 2>>>;

// The particles that leave a box for each neighbour. `per_cell` has those of each species.
std::map<int, double> leavers(const Subdomain& box, const std::vector<double>& per_cell,
                              const Fluxes& fluxes) {
  std::map<int, double> by_peer;
  box.directions().for_each([&](const Point& direction) {
    for (std::size_t s = 0; s < per_cell.size(); ++s) {
      double count = per_cell[s];
      for (int axis = 0; axis < box.dimensions(); ++axis) {
        const int side = direction[axis];
        count *= side == 0 ? box.cells().extent(axis) : fluxes[s][axis][int{side > 0}];
      }
      by_peer[box.neighbour(direction)] += count;
    }
  });
  return by_peer;
}

StepPattern step_pattern(int dimensions, const Subdomain::Cuts& cuts, std::array<bool, 3> periodic,
                         int moments, int potentials, double record_bytes,
                         const std::vector<double>& per_cell, const Fluxes& fluxes,
                         double iterations, double cycles) {
  Subdomain box = subdomain_of(dimensions, cuts, periodic, 0, false);
  const auto forecast = [=](Forecast& to) mutable {
    box.move_to(to.grid.rank);
    to.add(moment_sum(box, moments).reversed());
    to.add(moment_halo(box, moments));
    to.add(field_halo(box));
    to.add(nudge_halo(box, potentials));
    const Pattern particles = particle_migration(box);
    std::map<int, double> leaving = leavers(box, per_cell, fluxes);
    for (const Message& sent : particles.sends) {
      to.add(particles, to.grid.rank, sent.peer, 1, record_bytes * leaving[sent.peer]).typical =
          true;
    }
    // GMRES takes a norm at the start and after each cycle, and the products with its basis in
    // each iteration. Then come the sums of the preconditioner, the migration and the ledger.
    to.reduce("inner products", 2, 1 + cycles);
    to.reduce("inner products", iterations / std::max(cycles, 1.0) + 3, iterations).typical = true;
    for (const int values : {2, 1, Ledger::entries + 1}) to.reduce("reduction", values);
  };
  return {{{"boxes", box.ranks()}}, forecast};
}

}  // namespace

void bind_pattern(nanobind::module_& m) {
  using nanobind::literals::operator""_a;
  m.def("step_pattern", step_pattern, "dimensions"_a, "cuts"_a, "periodic"_a, "moments"_a,
        "potentials"_a, "record_bytes"_a, "per_cell"_a, "fluxes"_a, "iterations"_a, "cycles"_a,
        "The messages of a step, with one fill of the field halo.");
}

}  // namespace alfven::pic
