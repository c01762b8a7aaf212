#include "models/hybrid_vlasov/step/boundaries.hpp"

#include <algorithm>

namespace alfven::hybrid_vlasov {

std::array<double, 9> inflow_at(const Inflow& inflow, double time) {
  if (inflow.interval > 0) time = std::floor(time / inflow.interval) * inflow.interval;
  const auto& rows = inflow.rows;
  const auto later =
      std::ranges::upper_bound(rows, time, {}, [](const auto& row) { return row[0]; });
  std::array<double, 9> row = later == rows.begin() ? *later : later[-1];
  if (later != rows.begin() && later != rows.end()) {
    const double share = (time - row[0]) / ((*later)[0] - row[0]);
    for (int i = 1; i < 9; ++i) row[i] = std::lerp(row[i], (*later)[i], share);
  }
  row[0] = 1;  // equal states compare equal, and none equals a row of zeros
  return row;
}

Boundaries::Boundaries(const Setup& setup, Space& space, TaskGraph& tasks,
                       std::vector<Distribution>& copies)
    : setup_(setup),
      space_(space),
      tasks_(tasks),
      copies_(copies),
      round_body_(space, tasks.comm(), round_body(space)),
      present_(6 * setup.populations.size()) {
  for (Cell& cell : space.cells) {
    if (cell.kind < body) inflow_cells_[cell.kind].push_back(&cell);
  }
}

void Boundaries::update_inflows(double time) {
  for (int s = 0; s < setup_.population_count(); ++s) {
    const Population& population = setup_.populations[s];
    for (int face = 0; face < 6; ++face) {
      const std::vector<Cell*>& cells = inflow_cells_[face];
      if (cells.empty()) continue;
      const auto row = inflow_at(population.inflows[face], time);
      if (std::exchange(present_[6 * s + face], row) == row) continue;
      const Maxwellian wind{row[1], {row[3], row[4], row[5]}, {row[2], row[2], row[2]}};
      Moments moments;
      tasks_.run(1, [&](Index /*task*/) {
        fill_maxwellians(population, {&wind, 1}, false, inflowing_);
        moments = moments_of(population, inflowing_);
      });
      tasks_.run(std::ssize(cells), [&](Index i) {
        cells[i]->ions[s].f.assign(inflowing_);
        cells[i]->ions[s].moments = moments;
      });
    }
  }
}

void Boundaries::mix_into_body() {
  for (int s = 0; s < setup_.population_count(); ++s) {
    const Population& population = setup_.populations[s];
    if (population.fluffiness == 0) continue;
    round_body_.with_distributions(space_, tasks_, s, copies_, [&](Index task, auto read) {
      std::array<Cursor, 27> cursors;
      Key key = no_key;
      for (std::size_t i = 0; i < read.size(); ++i)
        key = std::min(key, (cursors[i] = Cursor(*read[i])).key());
      const auto own = static_cast<float>(1 - population.fluffiness);
      const auto each =
          static_cast<float>(population.fluffiness / static_cast<double>(read.size() - 1));
      Draft& draft = Draft::begin<Boundaries>();
      for (Key next = no_key; key != no_key; key = std::exchange(next, no_key)) {
        Block mixed{};
        for (std::size_t i = 0; i < read.size(); ++i) {
          if (const Block* block = cursors[i].take(key)) {
            unrolled<4 * parts>(
                [&](int v) { mixed.vectors[v] += (i == 0 ? own : each) * block->vectors[v]; });
          }
          next = std::min(next, cursors[i].key());
        }
        if (mixed.exceeds(negligible)) draft.add(key) = mixed;
      }
      Ions& ions = round_body_.targets[task]->ions[s];
      draft.write_to(ions.f);
      ions.moments = moments_of(population, ions.f);
    });
  }
}

}  // namespace alfven::hybrid_vlasov
