#include <algorithm>
#include <limits>
#include <memory>
#include <random>

#include "bench/bench.hpp"
#include "core/array.hpp"

namespace alfven::bench {

std::array<double, 4> stream(const Places& places, Index size, bool shared_touch, int tries) {
  const Team team(places);
  const auto each = [size](int threads, const auto& body) {
#pragma omp parallel for simd schedule(static) num_threads(threads)
    for (Index i = 0; i < size; ++i) body(i);
  };
  // Not an Array, which has huge pages and is touched at once.
  const std::size_t bytes = (3 * size * sizeof(double) / 64 + 1) * 64;
  const std::unique_ptr<void, void (*)(void*)> memory(std::aligned_alloc(64, bytes), std::free);
  if (!memory) throw std::bad_alloc();
  double *c = static_cast<double*>(memory.get()), *b = c + size, *a = b + size;
  each(shared_touch ? team.threads : 1, [=](Index i) { a[i] = 1, b[i] = 2, c[i] = 0; });

  constexpr double factor = 0.4;
  std::array<double, 4> best{};
  best.fill(std::numeric_limits<double>::infinity());
  const auto time = [&](int kernel, const auto& body) {
    best[kernel] = std::min(best[kernel], best_of(1, [&] { each(team.threads, body); }));
  };
  for (int i = 0; i < tries; ++i) {
    time(0, [=](Index j) { c[j] = a[j]; });
    time(1, [=](Index j) { b[j] = factor * c[j]; });
    time(2, [=](Index j) { c[j] = a[j] + b[j]; });
    time(3, [=](Index j) { a[j] = b[j] + factor * c[j]; });
  }
  return best;
}

double load_latency(Index bytes) {
  struct alignas(64) Line {
    Line* next;
  };
  Array<Line> lines(std::max<Index>(bytes / Index{sizeof(Line)}, 2));
  for (Index i = 0; i < lines.size(); ++i) lines[i].next = &lines[i];
  std::mt19937_64 random(lines.size());
  for (Index i = lines.size() - 1; i > 0; --i) {  // Sattolo's shuffle leaves a single cycle
    std::swap(lines[i].next, lines[static_cast<Index>(random() % i)].next);
  }
  constexpr int loads = 1 << 18;
  Line* volatile place = lines.data();
  const auto chase = [&] {
    Line* line = place;
    for (int i = 0; i < loads; ++i) line = line->next;
    place = line;
  };
  return best_of(4, chase) / loads;
}

}  // namespace alfven::bench
