// An exchange of any number of values between all ranks.
#pragma once

#include <numeric>
#include <vector>

#include "parallel/communicator.hpp"

namespace alfven {

// Sends each rank the next sizes[rank] values. Returns those that arrive, in the order of the
// ranks, and how many came from each.
template <class T>
std::pair<std::vector<T>, std::vector<int>> all_to_all(const Communicator& comm,
                                                       const std::vector<T>& values,
                                                       const std::vector<int>& sizes,
                                                       MPI_Datatype type) {
  std::vector<int> arriving(sizes.size()), sent_from(sizes.size()), received_at(sizes.size());
  MPI_Alltoall(sizes.data(), 1, MPI_INT, arriving.data(), 1, MPI_INT, comm.handle());
  message_count(values.size());
  std::vector<T> received(message_count(std::accumulate(arriving.begin(), arriving.end(), 0UL)));
  std::exclusive_scan(sizes.begin(), sizes.end(), sent_from.begin(), 0);
  std::exclusive_scan(arriving.begin(), arriving.end(), received_at.begin(), 0);
  MPI_Alltoallv(values.data(), sizes.data(), sent_from.data(), type, received.data(),
                arriving.data(), received_at.data(), type, comm.handle());
  return {std::move(received), std::move(arriving)};
}

}  // namespace alfven
