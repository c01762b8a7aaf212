#pragma once

#include <span>
#include <utility>
#include <vector>

#include "parallel/communicator.hpp"

namespace alfven {

// A fixed set of simultaneous messages on persistent requests. The caller owns the buffers and the
// communicator, and leaves the buffers alone between `start` and `finish`.
class Exchange {
 public:
  Exchange() = default;
  Exchange(Exchange&& other) noexcept
      : requests_(std::exchange(other.requests_, {})), sends_(std::move(other.sends_)) {}
  Exchange& operator=(Exchange&&) = delete;

  ~Exchange() {
    if (requests_.empty() || mpi_has_ended()) return;
    for (MPI_Request& request : requests_) MPI_Request_free(&request);
  }

  void add_receive(const Communicator& comm, int peer, int tag, std::span<double> buffer) {
    MPI_Recv_init(buffer.data(), message_count(buffer.size()), MPI_DOUBLE, peer, tag, comm.handle(),
                  &requests_.emplace_back());
  }

  void add_send(const Communicator& comm, int peer, int tag, std::span<const double> buffer,
                const char* name) {
    sends_.emplace_back(name, buffer.size_bytes());
    MPI_Send_init(buffer.data(), message_count(buffer.size()), MPI_DOUBLE, peer, tag, comm.handle(),
                  &requests_.emplace_back());
  }

  void start() {
    if (requests_.empty()) return;
    const Traffic::InMpi timed;
    for (const auto& [name, bytes] : sends_) Traffic::count(name, bytes);
    MPI_Startall(count(), requests_.data());
  }

  void finish() {
    if (requests_.empty()) return;
    const Traffic::InMpi timed;
    MPI_Waitall(count(), requests_.data(), MPI_STATUSES_IGNORE);
  }

 private:
  int count() const { return static_cast<int>(requests_.size()); }

  std::vector<MPI_Request> requests_;
  std::vector<std::pair<const char*, std::size_t>> sends_;
};

}  // namespace alfven
