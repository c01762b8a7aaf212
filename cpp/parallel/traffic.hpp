// What the calling thread has sent to other ranks, by name, and how long it has spent in MPI.
// A reduction counts as one message of its buffer's size.
#pragma once

#include <omp.h>

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace alfven {

class Traffic {
 public:
  using Sent = std::map<std::string, std::pair<long, long>, std::less<>>;  // messages and bytes

  static Traffic& own() {
    thread_local Traffic traffic;
    return traffic;
  }

  static void count(std::string_view name, std::size_t bytes) {
    Sent& sent = own().sent;
    auto entry = sent.find(name);
    if (entry == sent.end()) entry = sent.try_emplace(std::string(name)).first;
    entry->second.first += 1;
    entry->second.second += static_cast<long>(bytes);
  }

  // Its life counts as time in MPI, once however they nest.
  class InMpi {
   public:
    InMpi() : since_(own().depth_++ == 0 ? omp_get_wtime() : 0) {}
    ~InMpi() {
      if (--own().depth_ == 0) own().seconds += omp_get_wtime() - since_;
    }
    InMpi(const InMpi&) = delete;
    InMpi& operator=(const InMpi&) = delete;

   private:
    double since_;
  };

  Sent sent;
  double seconds = 0;

 private:
  int depth_ = 0;
};

}  // namespace alfven
