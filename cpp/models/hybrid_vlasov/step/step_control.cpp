#include "models/hybrid_vlasov/step/step_control.hpp"

#include <algorithm>

#include "models/hybrid_vlasov/terms/ohm/electron_pressure.hpp"

namespace alfven::hybrid_vlasov {
namespace {

double crossing_rate(const Setup& setup, const Population& population, const Box& blocks) {
  double rate = 0;
  for (int axis = 0; axis < 3 && blocks.size() > 0; ++axis) {
    if (!setup.resolves(axis)) continue;
    const double fastest = std::max(-population.velocity(axis, 4 * blocks.low[axis] + 0.5),
                                    population.velocity(axis, 4 * blocks.high[axis] - 0.5));
    rate = std::max(rate, fastest / setup.spacing[axis]);
  }
  return rate;
}

}  // namespace

Rates find_rates(const Setup& setup, const Space& space, double field_waves,
                 const Communicator& comm) {
  double crossing = 0, content_crossing = 0, gyration = 0, sound = 0;
  for (const Cell& cell : space.cells) {
    const double field = std::sqrt(dot(cell.forces.magnetic, cell.forces.magnetic));
    double charge = 0, response = 0;
    for (int s = 0; s < setup.population_count(); ++s) {
      const Population& population = setup.populations[s];
      crossing = std::max(crossing, crossing_rate(setup, population, cell.ions[s].stored_box));
      content_crossing =
          std::max(content_crossing, crossing_rate(setup, population, cell.ions[s].content_box));
      if (cell.kind == plasma)
        gyration = std::max(gyration, std::abs(population.charge) / population.mass * field);
      const double own_charge = population.charge * cell.ions[s].moments.density;
      charge += own_charge;
      response += own_charge * population.charge / population.mass;
    }
    if (cell.kind == plasma)
      sound = std::max(sound, ElectronPressure::largest_frequency(setup, charge, response));
  }
  std::array rates{setup.translate ? crossing : 0, setup.translate ? content_crossing : 0,
                   setup.accelerate ? gyration : 0, setup.advance_fields ? field_waves : 0, sound};
  comm.max(rates);
  return {rates[0], rates[1], rates[2], rates[3], rates[4]};
}

double choose_step(const Setup& setup, const Rates& rates, double present) {
  if (setup.fixed_step > 0) return setup.fixed_step;
  const double ions = std::max({rates.crossing, rates.sound,
                                rates.gyration / (setup.rotation * setup.acceleration_subcycles)});
  const double fields = rates.field_waves / setup.field_subcycles;
  // A box that has drained sets no limit, until its inflow resumes.
  if (ions == 0 && fields == 0 && present > 0) return std::min(present, setup.max_step);
  const auto [least, most] = setup.courant;
  const auto [field_least, field_most] = setup.field_courant;
  const bool too_long =
      present * ions > most || present * fields > field_most || present > setup.max_step;
  const bool too_short = present * ions < least && present * fields < field_least;
  if (!too_long && !too_short) return present;
  return std::min(
      {(least + most) / 2 / ions, (field_least + field_most) / 2 / fields, setup.max_step});
}

bool reaches_wall(const Setup& setup, const Space& space) {
  for (int s = 0; s < setup.population_count(); ++s) {
    const Point& blocks = setup.populations[s].blocks;
    const int margin = setup.populations[s].wall_margin;
    const Point margins{margin, margin, margin};
    const Box allowed{margins, blocks - margins};
    for (const Cell& cell : space.cells) {
      if (cell.ions[s].thrown_out) return true;
      const Box& content = cell.ions[s].content_box;
      if (cell.kind == plasma && content.size() > 0 && !allowed.holds(content)) return true;
    }
  }
  return false;
}

}  // namespace alfven::hybrid_vlasov
