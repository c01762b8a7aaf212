// An exchange of any number of values between all ranks.
#pragma once

#include <numeric>
#include <vector>

#include "parallel/communicator.hpp"

namespace alfven {

template <class T>
std::vector<T> running_sums(const std::vector<T>& sizes) {
  std::vector<T> sums(sizes.size() + 1);
  std::inclusive_scan(sizes.begin(), sizes.end(), sums.begin() + 1);
  return sums;
}

// Sends each rank the next sizes[rank] values, and returns those that arrive, in rank order.
template <class T>
std::vector<T> all_to_all(const Communicator& comm, const std::vector<T>& values,
                          const std::vector<int>& sizes, MPI_Datatype type) {
  std::vector<int> arriving(sizes.size());
  MPI_Alltoall(sizes.data(), 1, MPI_INT, arriving.data(), 1, MPI_INT, comm.handle());
  message_count(values.size());
  std::vector<T> received(message_count(std::accumulate(arriving.begin(), arriving.end(), 0UL)));
  MPI_Alltoallv(values.data(), sizes.data(), running_sums(sizes).data(), type, received.data(),
                arriving.data(), running_sums(arriving).data(), type, comm.handle());
  return received;
}

}  // namespace alfven
