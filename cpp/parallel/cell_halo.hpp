// Copies of other ranks' cells, where any rank may own any cell and the cells' data changes size.
// Each cell travels as one transfer of a TaskGraph, straight from its own memory.
#pragma once

#include <cstdint>

#include "parallel/exchange.hpp"
#include "parallel/forecast.hpp"
#include "parallel/task_graph.hpp"

namespace alfven {

// The cells that one rank receives. Their sizes come first, in one message from each owner.
struct CellPattern {
  // `cells` are global numbers, in any order and with repeats. `named` has no messages.
  CellPattern(Pattern named, std::vector<long> cells, std::span<const std::int32_t> owners);

  // Adds what the owners send to this rank, if each cell has so many bytes.
  void forecast(double times, double bytes, Forecast& to) const;

  Pattern named, sizes{"sizes"};
  std::vector<long> wanted;  // sorted by owner, and then by number
};

class CellHalo {
 public:
  using Bytes = std::span<std::byte>;

  // Tells the owners which of their cells this rank wants. Collective.
  CellHalo(const Communicator& comm, CellPattern pattern);

  // In the order of their copies, whose numbers are also those of their transfers.
  std::span<const long> wanted() const { return pattern_.wanted; }
  int copy_of(long cell) const;

  // Adds the transfers that read one of this rank's cells, which must wait before it changes.
  void add_sends_of(long cell, std::vector<int>& transfers) const;

  // Sends outgoing(cell) into room(copy, size) while the graph runs its tasks, if there are any.
  // It first waits for the neighbours' sizes.
  void run(TaskGraph& graph, const std::function<Bytes(long)>& outgoing,
           const std::function<Bytes(int, std::size_t)>& room, TaskGraph::Needs needs = {},
           const TaskGraph::Task& task = {});

 private:
  CellPattern pattern_;
  std::vector<long> offered_;
  std::vector<std::pair<long, int>> copies_, sends_;  // cells and their transfers, sorted by cell
  std::vector<Transfer> transfers_;                   // the receives, then the sends
  std::vector<double> sizes_;                         // in bytes, of each transfer
  Exchange size_exchange_;
};

}  // namespace alfven
