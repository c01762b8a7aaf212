#include "bench/bench.hpp"
#include "core/fft.hpp"

namespace alfven::bench {
namespace {

// Many short tries, of which some escape whatever else the machine does.
template <class Kernel>
double rate_of(const Places& places, double operations, const Kernel& kernel) {
  const Team team(places);
  const auto on_all = [&] {
#pragma omp parallel num_threads(team.threads)
    kernel();
  };
  return team.threads * operations / best_of(40, on_all);
}

}  // namespace

double peak_rate(const Places& places) {
  constexpr int chains = 12, rounds = 500'000;
  return rate_of(places, 2.0 * lanes * chains * rounds, [] {
    const volatile double unknown = 0.5;
    const Pack factor = broadcast(unknown);
    std::array<Pack, chains> sums;
    unrolled<chains>([&](int k) { sums[k] = broadcast(k); });
    for (int round = 0; round < rounds; ++round) {
      unrolled<chains>([&](int k) { sums[k] = sums[k] * factor + factor; });
    }
    [[maybe_unused]] volatile double seen = 0;
    unrolled<chains>([&](int k) { seen = sum(sums[k]); });
  });
}

double transform_rate(const Places& places) {
  constexpr int log_size = 6, size = 1 << log_size, rounds = 5000;
  const Fft fft(size);
  return rate_of(places, 5.0 * size * log_size * lanes * rounds, [&] {
    std::vector<ComplexPack> points(size + fft.scratch_size());
    ComplexPack* line = points.data();
    for (int round = 0; round < rounds; ++round) {
      fft.transform<1>([line](int j) { return line[j]; },
                       [line](int k, const ComplexPack& value) { store(line[k], value); },
                       line + size);
    }
  });
}

}  // namespace alfven::bench
