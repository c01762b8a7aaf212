// The cost of bringing threads and ranks together.
#include <algorithm>

#include "bench/bench.hpp"

namespace alfven::bench {

std::array<double, 3> thread_overheads(const Places& places) {
  const Team team(places);
  constexpr int rounds = 500;
  const auto regions = [&] {
    for (int i = 0; i < rounds; ++i) {
#pragma omp parallel num_threads(team.threads)
      asm volatile("");
    }
  };
  const auto barriers = [&] {
#pragma omp parallel num_threads(team.threads)
    for (int i = 0; i < rounds; ++i) {
#pragma omp barrier
    }
  };
  // So many that the threads are at it together.
  constexpr int additions = 20'000;
  double total = 0;
  const auto atomics = [&] {
#pragma omp parallel num_threads(team.threads)
    for (int i = 0; i < additions; ++i) {
#pragma omp atomic
      total += 1;
    }
  };
  constexpr int tries = 10;
  return {best_of(tries, regions) / rounds, best_of(tries, barriers) / rounds,
          best_of(1, [&] { best_of(tries, atomics); }) / tries / additions};
}

double array_reduction(const Places& places, int size) {
  const Team team(places);
  const int rounds = std::clamp(200'000 / size, 4, 200);
  std::vector<double> values(size);
  double* sums = values.data();
  const auto reduce = [&] {
    for (int i = 0; i < rounds; ++i) {
#pragma omp parallel num_threads(team.threads) reduction(+ : sums[ : size])
      sums[omp_get_thread_num() % size] += 1;
    }
  };
  return best_of(5, reduce) / rounds;
}

double ping_pong(const Communicator& comm, int peer, Index doubles) {
  const int count = message_count(doubles), rounds = std::clamp((1 << 19) / count, 2, 200);
  std::vector<double> values(doubles);
  const auto send = [&] { MPI_Send(values.data(), count, MPI_DOUBLE, peer, 0, comm.handle()); };
  const auto trips = [&] {
    for (int i = 0; i < rounds; ++i) {
      if (comm.rank() < peer) send();
      MPI_Recv(values.data(), count, MPI_DOUBLE, peer, 0, comm.handle(), MPI_STATUS_IGNORE);
      if (comm.rank() > peer) send();
    }
  };
  return best_of(5, trips) / (2 * rounds);
}

}  // namespace alfven::bench
