// Runs a pattern of fixed sizes on persistent requests, straight from and into the fields.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <vector>

#include "parallel/communicator.hpp"
#include "parallel/pattern.hpp"

namespace alfven {

// Makes a request for each message of the pattern, by these two functions of MPI.
inline void post_messages(const Communicator& comm, const Pattern& pattern,
                          std::initializer_list<double*> fields, const auto& receive,
                          const auto& send, std::vector<MPI_Request>& requests) {
  const auto add = [&](const Message& message, const auto& post) {
    const Strip& strip = message.strips.front();
    if (strip.length != message.values) throw std::invalid_argument("a message needs packing");
    post(std::data(fields)[strip.field] + strip.offset, message_count(message.values), MPI_DOUBLE,
         message.peer, message.tag, comm.handle(), &requests.emplace_back());
  };
  for (const Message& message : pattern.receives) add(message, receive);
  for (const Message& message : pattern.sends) add(message, send);
}

// Each message must be one run of consecutive values; Halo packs those that are not. The caller
// owns the fields and the communicator, and leaves the values alone between `start` and `finish`.
class Exchange {
 public:
  Exchange() = default;
  Exchange(const Communicator& comm, const Pattern& pattern, std::initializer_list<double*> fields)
      : name_(pattern.name) {
    post_messages(comm, pattern, fields, MPI_Recv_init, MPI_Send_init, requests_);
    for (const Message& message : pattern.sends) {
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

// The same for fields or patterns that differ from one use to the next.
class Shipment {
 public:
  void start(const Communicator& comm, const Pattern& pattern,
             std::initializer_list<double*> fields) {
    const Traffic::InMpi timed;
    post_messages(comm, pattern, fields, MPI_Irecv, MPI_Isend, requests_);
    for (const Message& message : pattern.sends) {
      Traffic::count(pattern.name, message.values * sizeof(double));
    }
  }

  void finish() {
    const Traffic::InMpi timed;
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

 private:
  std::vector<MPI_Request> requests_;
};

}  // namespace alfven
