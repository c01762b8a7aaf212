// For tasks that each read some cells and change only one: where those cells are, here or in the
// halo.
#pragma once

#include "models/hybrid_vlasov/pattern.hpp"

namespace alfven::hybrid_vlasov {

class Neighbourhoods {
 public:
  // A cell of this rank, or else the number of a copy.
  struct Place {
    Cell* cell;
    int copy;
  };

  // Has a task for each cell that reads any. Collective.
  Neighbourhoods(Space& space, const Communicator& comm, const Reads& reads)
      : halo(comm, reads.pattern(space)) {
    for (Cell& cell : space.cells) {
      const std::vector<long> numbers = reads.of(space, cell);
      if (numbers.empty()) continue;
      targets.push_back(&cell);
      std::vector<Place>& own = places.emplace_back();
      std::vector<int>& transfers = needs.emplace_back();
      for (const long number : numbers) {
        const bool here = space.owns(number);
        own.push_back({here ? &space.cell(number) : nullptr, here ? -1 : halo.copy_of(number)});
        if (!here) transfers.push_back(own.back().copy);
      }
    }
  }

  // Runs task(number, f) with each one's distributions of a population, as their copies arrive.
  template <class Task>
  void with_distributions(Space& space, TaskGraph& tasks, int population,
                          std::vector<Distribution>& copies, const Task& task) {
    if (copies.size() < halo.wanted().size()) copies.resize(halo.wanted().size());
    const auto outgoing = [&](long number) {
      return space.cell(number).ions[population].f.bytes();
    };
    const auto room = [&](int copy, std::size_t size) { return copies[copy].room_for(size); };
    halo.run(tasks, outgoing, room, needs, [&](Index number) {
      thread_local std::vector<const Distribution*> read;
      read.clear();
      for (const auto& [cell, copy] : places[number]) {
        read.push_back(cell != nullptr ? &cell->ions[population].f : &copies[copy]);
      }
      task(number, std::span<const Distribution* const>(read));
    });
  }

  std::vector<Cell*> targets;
  std::vector<std::vector<Place>> places;
  std::vector<std::vector<int>> needs;
  CellHalo halo;
};

}  // namespace alfven::hybrid_vlasov
