// Runs a pattern of fixed sizes on persistent requests, straight from and into the fields.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <vector>

#include "parallel/communicator.hpp"
#include "parallel/pattern.hpp"

namespace alfven {

// Each message must be one run of consecutive values; Halo packs those that are not. The caller
// owns the fields and the communicator, and leaves the values alone between `start` and `finish`.
class Exchange {
 public:
  Exchange() = default;
  Exchange(const Communicator& comm, const Pattern& pattern, std::initializer_list<double*> fields)
      : name_(pattern.name) {
    const auto add = [&](const Message& message, const auto& init) {
      const Strip& strip = message.strips.front();
      if (strip.length != message.values) throw std::invalid_argument("a message needs packing");
      const int count = message_count(message.values);
      init(std::data(fields)[strip.field] + strip.offset, count, MPI_DOUBLE, message.peer,
           message.tag, comm.handle(), &requests_.emplace_back());
    };
    for (const Message& message : pattern.receives) add(message, MPI_Recv_init);
    for (const Message& message : pattern.sends) {
      add(message, MPI_Send_init);
      sent_bytes_.push_back(message.values * sizeof(double));
    }
  }

  Exchange(Exchange&& other) noexcept { *this = std::move(other); }
  Exchange& operator=(Exchange&& other) noexcept {
    name_ = other.name_;
    sent_bytes_ = std::move(other.sent_bytes_);
    requests_.swap(other.requests_);  // `other` frees the old ones
    return *this;
  }

  ~Exchange() {
    if (requests_.empty() || mpi_has_ended()) return;
    for (MPI_Request& request : requests_) MPI_Request_free(&request);
  }

  void start() {
    if (requests_.empty()) return;
    const Traffic::InMpi timed;
    for (const std::size_t bytes : sent_bytes_) Traffic::count(name_, bytes);
    MPI_Startall(static_cast<int>(requests_.size()), requests_.data());
  }

  void finish() {
    if (requests_.empty()) return;
    const Traffic::InMpi timed;
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }

 private:
  const char* name_ = nullptr;
  std::vector<MPI_Request> requests_;
  std::vector<std::size_t> sent_bytes_;
};

}  // namespace alfven
