// Runs tasks that each start as soon as their own transfers are complete. Those that need none come
// first, and run while the messages travel. cell_halo.hpp makes the transfers from a pattern.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/cpu_meter.hpp"
#include "core/timers.hpp"
#include "parallel/communicator.hpp"

namespace alfven {

struct Transfer {
  bool sends;
  int peer, tag;
  std::span<std::byte> bytes;
};

class TaskGraph {
 public:
  struct Options {
    bool overlap;   // if not, all messages are awaited first
    bool dynamic;   // if not, each thread has a fixed share of the tasks
    bool multiple;  // if not, only the master thread calls MPI
  };

  // For each task, the numbers of the transfers that it waits for.
  using Needs = std::span<const std::vector<int>>;
  using Task = std::function<void(Index)>;

  // The master thread's time in MPI, and waiting for it, goes to `waiting_phase`.
  TaskGraph(const Communicator& comm, Options options, Timers& timers, int waiting_phase)
      : comm_(comm), options_(options), timers_(timers), waiting_phase_(waiting_phase) {}

  // Ends when all transfers and tasks have. `needs` may be empty, if no task needs anything.
  void run(std::span<const Transfer> transfers, Index tasks, Needs needs, const Task& task);
  void run(Index tasks, const Task& task) { run({}, tasks, {}, task); }

  // For a long task to call now and then, so that its thread's messages move on.
  void progress();

  // Times communication outside the graph as waiting. The meter counts work outside it likewise.
  template <class Work>
  void communicate(const Work& work) {
    timers_.time(waiting_phase_, work);
  }
  CpuMeter& meter() { return meter_; }

  const Communicator& comm() const { return comm_; }

 private:
  // The transfers that one thread looks after.
  struct alignas(128) Share {
    Index first = 0, count = 0, pending = 0;
  };

  void start(Share& share, std::span<const Transfer> transfers);
  void work(Needs needs, const Task& task);
  bool is_ready(const std::vector<int>& needs);
  void idle();

  const Communicator& comm_;
  Options options_;
  Timers& timers_;
  int waiting_phase_;
  CpuMeter meter_;
  std::vector<Share> shares_;
  std::vector<MPI_Request> requests_;
  std::vector<int> completed_, through_, taken_;
  std::vector<Index> order_;
};

}  // namespace alfven
