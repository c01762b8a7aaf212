#include <algorithm>

#include "bench/bench.hpp"
#include "core/fft.hpp"

namespace alfven::bench {
namespace {

// The rates of many short tries, slowest first. The threads stay in one region, since waking one
// can take as long as a try.
template <class Kernel>
std::vector<double> rates_of(const Places& places, int tries, double operations,
                             const Kernel& kernel) {
  const Team team(places);
  std::vector<double> rates(tries);
#pragma omp parallel num_threads(team.threads)
  for (double& rate : rates) {
    const double own = operations / best_of(1, kernel);
#pragma omp atomic
    rate += own;
  }
  std::ranges::sort(rates);
  return rates;
}

}  // namespace

double peak_rate(const Places& places) {
  constexpr int chains = 12, rounds = 500'000;
  const auto rates = rates_of(places, 150, 2.0 * lanes * chains * rounds, [] {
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
  return rates[rates.size() * 9 / 10];  // the very best may have had a shared core to themselves
}

double transform_rate(const Places& places) {
  constexpr int log_size = 6, size = 1 << log_size, rounds = 5000;
  const Fft fft(size);
  const auto rates = rates_of(places, 500, 5.0 * size * log_size * lanes * rounds, [&] {
    std::vector<ComplexPack> points(size + fft.scratch_size());
    ComplexPack* line = points.data();
    for (int round = 0; round < rounds; ++round) {
      fft.transform<1>([line](int j) { return line[j]; },
                       [line](int k, const ComplexPack& value) { store(line[k], value); },
                       line + size);
    }
  });
  return rates[rates.size() / 2];
}

}  // namespace alfven::bench
