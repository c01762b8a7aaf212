// Runs a pattern whose messages change size from step to step, as when particles change rank.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "parallel/communicator.hpp"
#include "parallel/pattern.hpp"

namespace alfven {

// A round is `start`, then `finish`, on all ranks. Each peer of the pattern gets one message at
// `start`. Values for other ranks, and those added after `start`, go in one all-to-all if there are
// any, which Traffic counts as "strays".
class Migration {
 public:
  // Only the name and the peers of the pattern matter. Each peer must have this rank as its own.
  Migration(const Communicator& comm, const Pattern& pattern);

  void add(int rank, std::span<const double> values);
  void start();

  // Takes in the messages that have come. Does nothing off the master thread.
  void progress();

  // The values that arrived, in an order that timing does not affect. They last for one round.
  std::span<const double> finish();

  // Frees the memory of a round that was far larger than the usual ones.
  void release_buffers();

 private:
  struct Neighbour {
    int rank;
    std::vector<double> outgoing, incoming;
    bool awaited = false;
  };

  void receive(Neighbour& from, MPI_Message message, const MPI_Status& status);
  void exchange_strays();

  const Communicator& comm_;
  const char* name_;
  std::vector<Neighbour> neighbours_;
  std::map<int, std::vector<double>> strays_;
  std::vector<MPI_Request> requests_;
  std::vector<double> arrived_;
  bool started_ = false;
};

}  // namespace alfven
