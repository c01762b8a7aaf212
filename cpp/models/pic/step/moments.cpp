// Moments of the velocity on the nodes, for the history and the snapshots.
#include <algorithm>

#include "models/pic/step/deposit.hpp"
#include "models/pic/terms/shape.hpp"

namespace alfven::pic {
namespace {

ALFVEN_INLINE std::array<Pack, Deposit::all_moments> powers(const Vector& v) {
  const Pack energy = 0.5 * dot(v, v);
  return {broadcast(1), energy,        v[0],          v[1],         v[2],
          v[0] * v[0],  v[0] * v[1],   v[0] * v[2],   v[1] * v[1],  v[1] * v[2],
          v[2] * v[2],  energy * v[0], energy * v[1], energy * v[2]};
}

template <int D, int Moments>
[[gnu::flatten]] void deposit_run(const Mesh& mesh, const Particles& particles, int species,
                                  const Box& run) {
  constexpr int corners = 1 << D;
  Walk& walk = Walk::begin();
  run.for_each([&](const Point& cell) { walk.add(particles.chain(species, cell)); });
  Pack* const* blocks = walk.blocks();
  const Stencils<D> stencils(mesh);
  run.for_each([&](const Point& cell) {
    std::array<Pack, lanes * packs_for(Moments * corners)> sums{};
    for (int left = particles.chain(species, cell).count; left > 0; left -= lanes) {
      Walk::prefetch<D>(blocks);
      const Block<D> block(*blocks++, left);
      const auto weights = corner_weights<D>(block.position);
      const auto factors = powers(block.velocity);
      unrolled<Moments>([&](int m) {
        const Pack value = block.charge * factors[m];
        unrolled<corners>([&](int k) { sums[m * corners + k] += value * weights[k]; });
      });
    }
    for (int first = 0; first < Moments * corners; first += lanes) {
      const Pack totals = sum_each(&sums[first]);
      for (int k = first; k < std::min(first + lanes, Moments * corners); ++k) {
        const Index node = mesh.subdomain.at(cell) + stencils.corner_offset(k % corners);
        mesh.moments[k / corners][node] += totals[k - first];
      }
    }
  });
}

}  // namespace

void Deposit::velocity_moments(const Particles& particles, int species, bool all) {
  const int count = all ? all_moments : basic_moments;
  std::ranges::fill(mesh_.moments.values().first(count * mesh_.subdomain.field_size()), 0.0);
  Halo ghosts(mesh_.comm, ghost_pattern({"output"}, mesh_.subdomain, count, Sides::high));
  with_dimensions(mesh_.setup.dimensions, [&](auto D) {
    const auto kernel = all ? deposit_run<D, all_moments> : deposit_run<D, basic_moments>;
    colours_.deposit(mesh_.moments, ghosts,
                     [&](const Box& run) { kernel(mesh_, particles, species, run); });
  });
  ghosts.fill(mesh_.moments);
}

}  // namespace alfven::pic
