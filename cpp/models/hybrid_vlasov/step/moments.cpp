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

// A lane stays one place in the plane of a block, so only the blocks' own places enter the loop.
void add_part(const Distribution& f, int first_block, int end, int part, const Point& origin,
              Sums& sums) {
  Pack all{}, x{}, y{}, z{}, xx{}, xy{}, xz{}, yy{}, yz{}, zz{};
  const Key* keys = f.keys().data();
  for (int b = first_block; b < end; ++b) {
    const float* values = f.blocks()[b].values() + part * lanes;
    const double bx = 4 * (place_of(keys[b], 0) - origin[0]),
                 by = 4 * (place_of(keys[b], 1) - origin[1]);
    const double bz = 4 * (place_of(keys[b], 2) - origin[2]);
    const Pack f1 = widen(values + 16), f2 = widen(values + 32), f3 = widen(values + 48);
    const Pack column = (widen(values) + f1) + (f2 + f3), inner = f1 + 2 * f2 + 3 * f3;
    const Pack along_x = bx * column, along_y = by * column, along_z = bz * column + inner;
    all += column;
    x += along_x;
    y += along_y;
    z += along_z;
    xx += bx * along_x;
    xy += bx * along_y;
    xz += bx * along_z;
    yy += by * along_y;
    yz += by * along_z;
    zz += bz * (along_z + inner) + (f1 + 4 * f2 + 9 * f3);
  }
  Pack i, j;
  unrolled<lanes>([&](int lane) {
    i[lane] = (part * lanes + lane) % 4;
    j[lane] = (part * lanes + lane) >> 2;
  });
  sums.count += sum(all);
  sums.first = sums.first + Vector{sum(x + i * all), sum(y + j * all), sum(z)};
  const std::array second{xx + i * (2 * x + i * all),
                          xy + i * y + j * (x + i * all),
                          xz + i * z,
                          yy + j * (2 * y + j * all),
                          yz + j * z,
                          zz};
  for (int pair = 0; pair < 6; ++pair) sums.second[pair] += sum(second[pair]);
}

}  // namespace

Moments moments_of(const Population& population, const Distribution& f) {
  if (f.size() == 0) return {};
  constexpr int blocks_in_cache = 96;
  const Key middle = f.keys()[f.size() / 2];
  const Point origin{place_of(middle, 0), place_of(middle, 1), place_of(middle, 2)};
  Sums sums;
  for (int first = 0; first < f.size(); first += blocks_in_cache) {
    const int end = std::min(first + blocks_in_cache, f.size());
    for (int part = 0; part < 16 / lanes; ++part) add_part(f, first, end, part, origin, sums);
  }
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
