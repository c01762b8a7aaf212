// f = sum n prod_a sqrt(m / 2 pi k T_a) exp(-m (v_a - V_a)^2 / 2 k T_a), at the cells' centres.
#include <algorithm>
#include <numbers>

#include "models/hybrid_vlasov/step/moments.hpp"

namespace alfven::hybrid_vlasov {
namespace {

// One peak as a product of three lines, and the largest value of each line in each block.
struct Factors {
  std::array<std::vector<double>, 3> line, largest;

  Factors(const Population& population, const Maxwellian& peak) {
    for (int axis = 0; axis < 3; ++axis) {
      const double variance = boltzmann * peak.temperature[axis] / population.mass;
      const double scale = (axis == 0 ? peak.density / population.threshold : 1) /
                           std::sqrt(2 * std::numbers::pi * variance);
      largest[axis].resize(population.blocks[axis]);
      for (int i = 0; i < 4 * population.blocks[axis]; ++i) {
        const double offset = population.velocity(axis, i + 0.5) - peak.velocity[axis];
        line[axis].push_back(scale * std::exp(-offset * offset / (2 * variance)));
        largest[axis][i / 4] = std::max(largest[axis][i / 4], line[axis].back());
      }
    }
  }
};

void fill_block(std::span<const Factors> peaks, const Point& place, Block& block) {
  for (int row = 0; row < 16; ++row) {
    std::array<double, 4> values{};
    for (const Factors& peak : peaks) {
      const double across =
          peak.line[2][4 * place[2] + row / 4] * peak.line[1][4 * place[1] + row % 4];
      for (int i = 0; i < 4; ++i) values[i] += across * peak.line[0][4 * place[0] + i];
    }
    for (int i = 0; i < 4; ++i) block.values()[4 * row + i] = static_cast<float>(values[i]);
  }
}

}  // namespace

void fill_maxwellians(const Population& population, std::span<const Maxwellian> peaks, bool rescale,
                      Distribution& f) {
  std::vector<Factors> factors;
  double density = 0;
  for (const Maxwellian& peak : peaks) {
    if (peak.density > 0) factors.emplace_back(population, peak);
    density += peak.density;
  }
  std::vector<double> highest;
  highest.reserve(factors.size());
  for (const Factors& peak : factors) highest.push_back(std::ranges::max(peak.largest[0]));

  Draft& draft = Draft::begin<Factors>();
  Box{{}, population.blocks}.with(0, 0, 1).for_each([&](Point place) {
    const auto bound = [&](const auto& along_x) {
      double total = 0;
      for (std::size_t p = 0; p < factors.size(); ++p) {
        total += along_x(p) * factors[p].largest[1][place[1]] * factors[p].largest[2][place[2]];
      }
      return total;
    };
    if (bound([&](std::size_t p) { return highest[p]; }) < 1) return;
    for (; place[0] < population.blocks[0]; ++place[0]) {
      if (bound([&](std::size_t p) { return factors[p].largest[0][place[0]]; }) < 1) continue;
      Block block;
      fill_block(factors, place, block);
      if (block.exceeds(1)) draft.add(key_of(place)) = block;
    }
  });
  draft.write_to(f);
  if (rescale && f.size() > 0)
    scale(f, static_cast<float>(density / moments_of(population, f).density));
}

}  // namespace alfven::hybrid_vlasov
