#include "models/hybrid_vlasov/step/moments.hpp"

#include <algorithm>

namespace alfven::hybrid_vlasov {
namespace {

// Sums of f times 1, the velocity and its products, in cells from an origin.
struct Sums {
  double count = 0;
  Vector first{};
  std::array<double, 6> second{};
};

// Sums of some vectors times 1, their number n, and n (n - 1) / 2, which take only additions.
struct Weighted {
  Pack plain, first, pairs;
};

template <int Count, class Vectors>
ALFVEN_INLINE Weighted weighted(const Vectors& vector) {
  Weighted sums{vector(Count - 1), -Pack{}, -Pack{}};  // unlike 0, the compiler need not add these
  unrolled<Count - 1>([&](int done) ALFVEN_INLINE_LAMBDA {
    sums.pairs += sums.first;
    sums.first += sums.plain;
    sums.plain += vector(Count - 2 - done);
  });
  return sums;
}

// A lane stays one place in the first rows of a block, so only the vectors' places enter the loop.
// Blocks of zeros change no bit of the sums.
Sums sums_of(const Distribution& f, std::span<const int> blocks, const Point& origin) {
  constexpr int width = std::max(lanes, 4), rows = width / 4, vectors = 16 / width;
  const Key* keys = f.keys().data();
  Sums sums;
  for (int first_lane = 0; first_lane < width; first_lane += lanes) {
    // Along vy the unit is the rows of a vector.
    Pack all{}, x{}, y{}, z{}, xx{}, xy{}, xz{}, yy{}, yz{}, zz{};
    for (const int b : blocks) {
      const float* values = f.blocks()[b].values() + first_lane;
      std::array<Weighted, vectors> columns;
      unrolled<vectors>([&](int v) ALFVEN_INLINE_LAMBDA {
        columns[v] = weighted<4>([&](int k) { return widen(values + 16 * k + width * v); });
      });
      const Weighted f0 = weighted<vectors>([&](int v) { return columns[v].plain; });
      const Weighted fz = weighted<vectors>([&](int v) { return columns[v].first; });
      const Pack z_pairs = weighted<vectors>([&](int v) { return columns[v].pairs; }).plain;
      const double bx = 4 * (place_of(keys[b], 0) - origin[0]);
      const double by = vectors * (place_of(keys[b], 1) - origin[1]);
      const double bz = 4 * (place_of(keys[b], 2) - origin[2]);
      const Pack along_x = bx * f0.plain, along_y = by * f0.plain + f0.first,
                 along_z = bz * f0.plain + fz.plain;
      all += f0.plain;
      x += along_x;
      y += along_y;
      z += along_z;
      xx += bx * along_x;
      xy += bx * along_y;
      xz += bx * along_z;
      yy += by * (along_y + f0.first) + (f0.first + 2 * f0.pairs);
      yz += by * along_z + (bz * f0.first + fz.first);
      zz += bz * (along_z + fz.plain) + (fz.plain + 2 * z_pairs);
    }
    Pack i, j;
    unrolled<lanes>([&](int lane) {
      i[lane] = (first_lane + lane) % 4;
      j[lane] = (first_lane + lane) >> 2;
    });
    y *= rows;
    sums.count += sum(all);
    sums.first = sums.first + Vector{sum(x + i * all), sum(y + j * all), sum(z)};
    const std::array second{xx + i * (2 * x + i * all),
                            rows * xy + i * y + j * (x + i * all),
                            xz + i * z,
                            rows * rows * yy + j * (2 * y + j * all),
                            rows * yz + j * z,
                            zz};
    for (int pair = 0; pair < 6; ++pair) sums.second[pair] += sum(second[pair]);
  }
  return sums;
}

}  // namespace

// Never inlined, since two copies might be rounded differently.
[[gnu::noinline]] Moments moments_of(const Population& population, const Distribution& f,
                                     std::span<const int> blocks) {
  const Point origin{population.blocks[0] / 2, population.blocks[1] / 2, population.blocks[2] / 2};
  const Sums sums = sums_of(f, blocks, origin);
  Moments moments;
  moments.density = sums.count * population.density_unit();
  if (sums.count <= 0) return moments;
  for (int a = 0; a < 3; ++a) {
    moments.velocity[a] = population.velocity(a, 4 * origin[a] + 0.5 + sums.first[a] / sums.count);
    for (int b = a; b < 3; ++b) {
      const double spread =
          sums.second[pair_number(a, b)] - sums.first[a] * sums.first[b] / sums.count;
      moments.pressure[pair_number(a, b)] = population.mass * population.density_unit() * spread *
                                            population.spacing[a] * population.spacing[b];
    }
  }
  return moments;
}

Moments moments_of(const Population& population, const Distribution& f) {
  thread_local std::vector<int> all;
  while (std::ssize(all) < f.size()) all.push_back(static_cast<int>(all.size()));
  return moments_of(population, f, std::span(all).first(f.size()));
}

double density_below(const Population& population, const Distribution& f, float bound) {
  WideSum total;
  for (int b = 0; b < f.size(); ++b) {
    for (const Floats& values : f.blocks()[b].vectors)
      total.add(values < bound ? values : Floats{});
  }
  return total.value() * population.density_unit();
}

void scale(Distribution& f, float factor) {
  for (int b = 0; b < f.size(); ++b) {
    for (Floats& values : f.blocks()[b].vectors) values *= factor;
  }
}

}  // namespace alfven::hybrid_vlasov
