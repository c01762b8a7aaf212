// Runs a pattern whose strips lie anywhere in the fields, by packing each message for an Exchange.
// The strips that are sent are the edges, and those that are received are the ghosts.
#pragma once

#include <span>
#include <vector>

#include "core/array.hpp"
#include "parallel/exchange.hpp"

namespace alfven {

// A rank's messages to itself, such as its periodic image, are copied without MPI. The halo owns
// its buffers, and the communicator must outlive it.
class Halo {
 public:
  using Fields = std::span<double* const>;

  Halo() = default;
  Halo(const Communicator& comm, const Pattern& pattern);

  // After `start`, only the ghosts that other ranks fill are missing. Floats travel as doubles.
  void start(Fields fields) { send(fields); }
  void finish(Fields fields) { receive(fields); }
  void start(std::span<float* const> fields) { send(fields); }
  void finish(std::span<float* const> fields) { receive(fields); }

  // Both halves at once.
  void fill(Fields fields) { fill<double>(fields); }
  template <class T>
  void fill(std::span<T* const> fields) {
    send(fields);
    receive(fields);
  }

  // The reverse, for deposits: the ghosts are added to the edges that they stand for. At
  // `start_sum`, only the ghosts that go to other ranks need be complete.
  void start_sum(Fields fields);
  void finish_sum(Fields fields);

 private:
  // Strips whose values follow each other in the buffer, from `first`.
  struct Packed {
    std::vector<Strip> strips;
    Index first = 0;
  };

  template <class T>
  void send(std::span<T* const> fields);
  template <class T>
  void receive(std::span<T* const> fields);
  template <class T, class Move>
  void for_each_value(const Packed& packed, std::span<T* const> fields, const Move& move);

  Packed edges_, ghosts_, own_edges_, own_ghosts_;
  Array<double> buffer_;
  Exchange forward_, reverse_;
};

}  // namespace alfven
