// Copies of other ranks' cells, where cells are dealt out in any pattern and their data changes
// size. Each cell travels as one message, straight from its own memory.
#pragma once

#include <cstdint>

#include "parallel/task_graph.hpp"

namespace alfven {

class CellHalo {
 public:
  using Bytes = std::span<std::byte>;

  // `wanted` are the global numbers of the cells that this rank needs from their owners.
  // Collective.
  CellHalo(const Communicator& comm, std::vector<long> wanted, std::span<const std::int32_t> owners,
           const char* name);

  // In the order of their copies, whose numbers are also those of their transfers.
  std::span<const long> wanted() const { return wanted_; }
  int copy_of(long cell) const;

  // Adds the transfers that read one of this rank's cells, which must wait before it changes.
  void add_sends_of(long cell, std::vector<int>& transfers) const;

  // The transfers of outgoing(cell) into room(copy, size). Waits for the neighbours' sizes.
  std::span<const Transfer> transfers(const std::function<Bytes(long)>& outgoing,
                                      const std::function<Bytes(int, std::size_t)>& room);

 private:
  struct Peer {
    int rank, first, count;  // its transfers
  };

  const Communicator& comm_;
  const char* name_;
  std::vector<long> wanted_, offered_;
  std::vector<std::pair<long, int>> copies_, sends_;  // sorted by cell
  std::vector<Peer> peers_;
  std::vector<Transfer> transfers_;
  std::vector<unsigned long> sizes_;
  std::vector<MPI_Request> requests_;
};

}  // namespace alfven
