// For tasks that each read some cells and change only one: where those cells are, here or in the
// halo.
#pragma once

#include <algorithm>
#include <iterator>
#include <utility>

#include "models/hybrid_vlasov/step/space.hpp"
#include "parallel/cell_halo.hpp"

namespace alfven::hybrid_vlasov {

class Neighbourhoods {
 public:
  // A cell of this rank, or else the number of a copy.
  struct Place {
    Cell* cell;
    int copy;
  };

  // Has a task for each cell of which reads(cell) lists any numbers. Collective.
  template <class Reads>
  Neighbourhoods(Space& space, const Communicator& comm, const char* name, const Reads& reads)
      : halo(comm, plan(space, reads), space.owners, name) {
    for (const std::vector<long>& numbers : std::exchange(numbers_, {})) {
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
  void with_distributions(Space& space, TaskGraph& flow, int population,
                          std::vector<Distribution>& copies, const Task& task) {
    if (copies.size() < halo.wanted().size()) copies.resize(halo.wanted().size());
    std::span<const Transfer> transfers;
    flow.communicate([&] {
      transfers =
          halo.transfers([&](long number) { return space.cell(number).ions[population].f.bytes(); },
                         [&](int copy, std::size_t size) { return copies[copy].room_for(size); });
    });
    flow.run(transfers, std::ssize(targets), needs, [&](Index number) {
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

 private:
  std::vector<std::vector<long>> numbers_;

  template <class Reads>
  std::vector<long> plan(Space& space, const Reads& reads) {
    std::vector<long> wanted;
    for (Cell& cell : space.cells) {
      std::vector<long> numbers = reads(cell);
      if (numbers.empty()) continue;
      std::ranges::copy_if(numbers, std::back_inserter(wanted),
                           [&](long n) { return !space.owns(n); });
      targets.push_back(&cell);
      numbers_.push_back(std::move(numbers));
    }
    return wanted;
  }

 public:
  CellHalo halo;
};

}  // namespace alfven::hybrid_vlasov
