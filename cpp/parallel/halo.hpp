#pragma once

#include <span>
#include <vector>

#include "core/array.hpp"
#include "parallel/exchange.hpp"

namespace alfven {

// `runs` runs of `length` values, `stride` apart, in one of the fields that a Halo is given.
struct Strip {
  int field;
  Index offset, length, runs = 1, stride = 0;
};

// What travels in one message. The edge on one rank and the ghosts that it fills on the other have
// the same tag, and list as many values in the same order.
struct Face {
  int peer, tag;
  std::vector<Strip> strips;
  const char* name = "halo";
  int alike_fields = 1;  // if the strips repeat one pattern for each of so many fields in turn
};

// Fills ghost cells with one packed message for each face, whatever the number of fields. A rank's
// own periodic image is copied without MPI. The communicator must outlive the halo.
class Halo {
 public:
  using Fields = std::span<double* const>;

  Halo(const Communicator& comm, std::vector<Face> edges, std::vector<Face> ghosts);

  void start(Fields fields);
  void finish(Fields fields);

  // Both halves at once. Single precision travels as doubles.
  void fill(std::span<float* const> fields);
  void fill(Fields fields);

  // The reverse, for deposits: the ghosts are added to the edges that they stand for.
  void start_sum(Fields fields);
  void finish_sum(Fields fields);

 private:
  struct Side {
    Face face;
    std::span<double> buffer;
  };

  template <class T>
  void send(std::span<T* const> fields);
  template <class T>
  void receive(std::span<T* const> fields);

  std::vector<Array<double>> buffers_;
  std::vector<Side> edges_, ghosts_;
  Exchange forward_, reverse_;
};

}  // namespace alfven
