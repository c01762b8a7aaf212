// Threaded, vectorised loops over boxes of a subdomain. The tasks depend on the box alone, so sums
// do not depend on the threads.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "parallel/subdomain.hpp"

namespace alfven {
namespace detail {

inline Point task_shape(const Box& box) {
  constexpr int points = 1024;
  const int x = std::clamp(box.extent(0), 1, points);
  const int y = std::clamp(box.extent(1), 1, points / x);
  return {x, y, std::max(points / (x * y), 1)};
}

template <class Kernel>
[[gnu::flatten]] void run_rows(const Subdomain& subdomain, const Box& box, Kernel& kernel) {
  const int length = box.extent(0);
  for (int z = box.low[2]; z < box.high[2]; ++z) {
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      const Index row = subdomain.at({box.low[0], y, z});
      for (int x = 0; x < length; x += lanes) kernel(row + x, std::min(length - x, lanes));
    }
  }
}

}  // namespace detail

// Calls kernel(index, count) for each run of `count` points along x, of a vector's width at most.
// The kernel may load whole vectors, but stores only `count` lanes. Each task works with a copy of
// it, so what it captures by value stays in registers.
template <class Kernel>
void for_each_pack(const Subdomain& subdomain, const Box& box, const Kernel& kernel) {
  const Point shape = detail::task_shape(box);
  const Box tasks = box.tiles(shape);
  parallel_for(tasks.size(), [&](Index task) {
    const Kernel own = kernel;
    detail::run_rows(subdomain, box.tile(shape, tasks.point(task)), own);
  });
}

// The same for a kernel that returns N vectors. combine(a, b), on vectors, reduces their first
// `count` lanes and a zero.
template <int N, class Kernel, class Combine>
std::array<double, N> reduce_over(const Subdomain& subdomain, const Box& box, const Kernel& kernel,
                                  const Combine& combine) {
  const Point shape = detail::task_shape(box);
  const Box tasks = box.tiles(shape);
  auto* parts = thread_scratch<std::array<Pack, N>, Kernel>(tasks.size());
  parallel_for(tasks.size(), [&](Index task) {
    std::array<Pack, N> part{};
    auto add = [&part, kernel, combine](Index i, int count) {
      const std::array<Pack, N> terms = kernel(i, count);
      unrolled<N>([&](int n) { part[n] = combine(part[n], first_lanes(terms[n], count)); });
    };
    detail::run_rows(subdomain, box.tile(shape, tasks.point(task)), add);
    parts[task] = part;
  });
  std::array<double, N> result{};
  for (int n = 0; n < N; ++n) {
    Pack all{}, total{};
    for (Index task = 0; task < tasks.size(); ++task) all = combine(all, parts[task][n]);
    for (int lane = 0; lane < lanes; ++lane) total = combine(total, broadcast(all[lane]));
    result[n] = total[0];
  }
  return result;
}

template <int N, class Kernel>
std::array<double, N> sum_over(const Subdomain& subdomain, const Box& box, const Kernel& kernel) {
  return reduce_over<N>(subdomain, box, kernel, [](Pack a, Pack b) { return a + b; });
}

// Of values that are not negative.
template <int N, class Kernel>
std::array<double, N> max_over(const Subdomain& subdomain, const Box& box, const Kernel& kernel) {
  return reduce_over<N>(subdomain, box, kernel, [](Pack a, Pack b) { return max(a, b); });
}

// Calls visit(part) for boxes that together make up `outer` without `inner`.
template <class Visit>
void for_each_rim(Box outer, const Box& inner, const Visit& visit) {
  for (int axis = 2; axis >= 0; --axis) {
    visit(outer.with(axis, outer.low[axis], inner.low[axis]));
    visit(outer.with(axis, inner.high[axis], outer.high[axis]));
    outer = outer.with(axis, inner.low[axis], inner.high[axis]);
  }
}

}  // namespace alfven
