#include "parallel/partition.hpp"

#include <algorithm>
#include <numeric>

#include "parallel/deal.hpp"

namespace alfven {
namespace {

long total_of(std::span<const long> values) { return std::reduce(values.begin(), values.end()); }

// How many of these items each part gets, with the weight `before` them out of `total`.
std::vector<long> part_sizes(std::span<const long> weights, long before, long total, int parts) {
  std::vector<long> sizes(parts);
  for (const long weight : weights) {
    const double middle =
        static_cast<double>(2 * before + weight) / static_cast<double>(2 * std::max(total, 1L));
    ++sizes[std::min(static_cast<int>(middle * parts), parts - 1)];
    before += weight;
  }
  return sizes;
}

long on_earlier_ranks(const Communicator& comm, long value) {
  long up_to_here = 0;
  MPI_Scan(&value, &up_to_here, 1, MPI_LONG, MPI_SUM, comm.handle());
  return up_to_here - value;
}

}  // namespace

Bounds weighted_partition(std::span<const long> weights, int parts) {
  return running_sums(part_sizes(weights, 0, total_of(weights), parts));
}

Bounds weighted_partition(const Communicator& comm, std::span<const long> weights) {
  long total = total_of(weights);
  const long before = on_earlier_ranks(comm, total);
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG, MPI_SUM, comm.handle());
  std::vector<long> sizes = part_sizes(weights, before, total, comm.size());
  MPI_Allreduce(MPI_IN_PLACE, sizes.data(), comm.size(), MPI_LONG, MPI_SUM, comm.handle());
  return running_sums(sizes);
}

Ragged migrate(const Communicator& comm, const Ragged& cells, const Bounds& bounds) {
  const long held = std::ssize(cells.counts), first = on_earlier_ranks(comm, held);
  std::vector<int> cell_counts, value_counts;
  for (int rank = 0; rank < comm.size(); ++rank) {
    const long from = std::clamp(bounds[rank] - first, 0L, held);
    const long count = std::clamp(bounds[rank + 1] - first, 0L, held) - from;
    cell_counts.push_back(message_count(count));
    value_counts.push_back(message_count(total_of(std::span(cells.counts).subspan(from, count))));
  }
  return {deal(comm, cells.counts, cell_counts, MPI_LONG),
          deal(comm, cells.values, value_counts, MPI_DOUBLE)};
}

}  // namespace alfven
