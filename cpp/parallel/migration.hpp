// Messages whose sizes change from step to step, such as particles that change rank.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "parallel/communicator.hpp"

namespace alfven {

// A round is `start`, then `finish`, on all ranks. Each neighbour gets one message at `start`.
// What is for other ranks, or comes later, goes in one collective exchange if there is any, and
// counts as "strays".
class Migration {
 public:
  // Each of the neighbours must name this rank as one of its own.
  Migration(const Communicator& comm, const std::vector<int>& neighbours, const char* name);

  void add(int rank, std::span<const double> values);
  void start();

  // Takes in the messages that have come. Does nothing off the master thread.
  void progress();

  // What has come, in an order that the ranks alone fix. It lasts until the next `finish`.
  std::span<const double> finish();

  // After a round far larger than the usual ones.
  void release_buffers();

 private:
  struct Neighbour {
    int rank;
    std::vector<double> outgoing, incoming;
    bool awaited = false;
  };

  void receive(Neighbour& from, MPI_Message message, const MPI_Status& status);
  void exchange_the_rest();

  const Communicator& comm_;
  const char* name_;
  std::vector<Neighbour> neighbours_;
  std::map<int, std::vector<double>> rest_;
  std::vector<MPI_Request> requests_;
  std::vector<double> arrived_;
  bool started_ = false;
};

}  // namespace alfven
