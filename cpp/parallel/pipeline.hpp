// Overlap of computation and communication, after Maeyama et al., Parallel Computing 49, 1 (2015),
// section 3.3: while the threads compute one slice, the messages of the next ones travel.
#pragma once

#include "core/threads.hpp"
#include "parallel/communicator.hpp"

namespace alfven {

// A parallel_for in which the master thread also drives the messages under way. It does so between
// its tasks instead of blocking, so one thread overlaps too, and none idles while data travels.
template <class Task>
void overlapped_for(const Communicator& comm, Index count, const Task& task) {
  parallel_for(count, [&](Index i) {
    task(i);
    comm.progress();
  });
}

// Takes each slice through the phases in turn. A phase finishes the messages that it needs,
// computes, and starts those of the next phase. With overlap, each phase runs one slice behind the
// one before it, so messages have a whole round to travel and need two sets of buffers.
template <class... Phase>
void pipeline(int slices, bool overlap, const Phase&... phases) {
  const int lag = overlap ? 1 : 0;
  const int rounds = slices + lag * (int{sizeof...(Phase)} - 1);
  for (int round = 0; round < rounds; ++round) {
    int slice = round;
    const auto run = [&](const auto& phase) {
      if (slice >= 0 && slice < slices) phase(slice);
      slice -= lag;
    };
    (run(phases), ...);
  }
}

}  // namespace alfven
