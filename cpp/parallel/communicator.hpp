#pragma once

#include <mpi.h>

#include <span>

#include "parallel/traffic.hpp"

namespace alfven {

// Owns a private MPI communicator, so its messages meet nobody else's. On one rank the operations
// make no MPI call, and any thread may use them.
class Communicator {
 public:
  // A duplicate of the communicator with this Fortran handle, as mpi4py's `py2f` gives it.
  static Communicator from_handle(MPI_Fint handle);

  // The communicator with this handle itself, which the caller keeps private and alive.
  static Communicator borrowed(MPI_Fint handle);

  Communicator(Communicator&& other) noexcept;
  Communicator& operator=(Communicator&&) = delete;
  ~Communicator();

  // The ranks that give the same colour, in their present order.
  Communicator split(int colour) const;

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  // Reductions in place, which Traffic counts under `name`.
  void sum(std::span<double> values, const char* name = "reduction") const {
    reduce(values, MPI_SUM, name);
  }
  void max(std::span<double> values, const char* name = "reduction") const {
    reduce(values, MPI_MAX, name);
  }

  // Rank r has set sizes[r] values from starts[r], and gets those of all the others.
  void all_gather(float* values, std::span<const int> starts, std::span<const int> sizes) const;

  // Lets messages under way move on. Does nothing off the master thread.
  void progress() const;

 private:
  explicit Communicator(MPI_Comm handle, bool owned = true);
  void reduce(std::span<double> values, MPI_Op operation, const char* name) const;

  MPI_Comm handle_;
  bool owned_;
  int rank_ = 0, size_ = 1;
};

// Python may destroy objects after MPI has ended, when nothing can be freed any more.
bool mpi_has_ended();

int largest_tag();

// MPI counts in ints. Throws if a message is larger.
int message_count(std::size_t doubles);

}  // namespace alfven
