#include "models/pic/step/push.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "models/pic/terms/shape.hpp"

namespace alfven::pic {
namespace {

// A particle that moves further, in cells, has run away.
constexpr double longest_move = 1e9;

// -(1/4) grad R in cells, where R is multilinear between the centres round the particle.
template <int D>
class Nudge {
 public:
  ALFVEN_INLINE Nudge(const Stencils<D>& stencils, const double* centre) {
    unrolled<power_of_three(D)>(
        [&](int k) { values_[k] = -0.25 * centre[stencils.neighbour_offset(k)]; });
  }

  ALFVEN_INLINE Position<D> at(const Position<D>& position) const {
    Position<D> offset;
    unrolled<D>([&](int axis) { offset[axis] = position[axis] - 0.5; });
    std::array<Mask, D> below;
    unrolled<D>([&](int axis) { below[axis] = offset[axis] < 0; });
    return interpolate<D>([&](int k) { return broadcast(values_[k]); }, offset, below).slope;
  }

 private:
  struct Local {
    Pack value;
    Position<D> slope;
  };

  // Over the first `Axes` axes, of the 3^Axes values that at(k) gives.
  template <int Axes, class At>
  ALFVEN_INLINE static Local interpolate(const At& at, const Position<D>& offset,
                                         const std::array<Mask, D>& below) {
    if constexpr (Axes == 0) {
      return {at(0), {}};
    } else {
      constexpr int axis = Axes - 1, step = power_of_three(axis);
      const auto middle = [&](int k) { return at(k + step); };
      const auto rise = [&](int k) {
        return below[axis] ? middle(k) - at(k) : at(k + 2 * step) - middle(k);
      };
      Local result = interpolate<axis>(middle, offset, below);
      const Local change = interpolate<axis>(rise, offset, below);
      result.value += offset[axis] * change.value;
      unrolled<axis>([&](int other) { result.slope[other] += offset[axis] * change.slope[other]; });
      result.slope[axis] = change.value;
      return result;
    }
  }

  std::array<double, power_of_three(D)> values_;
};

// Advances a cell's particles in place, and lists those that have left it. Returns how many have.
// Before `asked`, memory has already been asked for what lies ahead of the blocks.
template <int D, bool Nudged>
[[gnu::noinline, gnu::flatten]] int advance_cell(const Mesh& mesh, const Stencils<D>& stencils,
                                                 int species, Index cell, Pack* const* blocks,
                                                 int count, Pack* const* asked, int* leavers) {
  const double beta = mesh.setup.beta(species);
  const CellField<D> electric(stencils, mesh.acting_electric, cell, beta);
  const CellField<D> magnetic(stencils, mesh.acting_magnetic, cell, beta);
  const Nudge<D> nudge(stencils, (Nudged ? mesh.nudge_potential[species] : mesh.volume[0]) + cell);
  std::array<double, D> cells_per_speed;
  unrolled<D>([&](int axis) { cells_per_speed[axis] = mesh.setup.dt / mesh.setup.spacing[axis]; });

  int left = 0;
  for (int first = 0; first < count; first += lanes, ++blocks) {
    if (blocks >= asked) Walk::prefetch<D>(blocks);
    Pack* values = *blocks;
    Block<D> block(values, count - first);
    const Vector b = magnetic.at(block.position);
    Vector kicked = electric.at(block.position);
    unrolled<3>([&](int c) { kicked[c] += block.velocity[c]; });
    const Vector turned = rotated(kicked, b);
    const Pack scale = 2 / (1 + dot(b, b));
    unrolled<3>([&](int c) {
      block.velocity[c] = scale * turned[c] - block.velocity[c];
      values[block.layout.velocity() + c] = block.velocity[c];
    });

    const Position<D> slide = Nudged ? nudge.at(block.position) : Position<D>{};
    unsigned outside = 0;
    unrolled<D>([&](int axis) {
      Pack move = cells_per_speed[axis] * block.velocity[axis];
      if (Nudged) move += max(min(slide[axis], abs(move)), -abs(move));
      values[axis] = block.position[axis] + move;
      outside |= outside_unit_interval(values[axis]);
    });
    outside &= (1U << std::min(count - first, lanes)) - 1;
    left += list_lanes(outside, first, leavers + left);
  }
  return left;
}

struct Leavers;
struct Movers;

template <int D>
void push_species(const Mesh& mesh, Particles& particles, const Faces& faces, Tile& tile,
                  int species) {
  Walk& walk = Walk::begin();
  std::size_t total = 0, most = 0;
  tile.cells.for_each([&](const Point& cell) {
    const Chain& chain = particles.chain(species, cell);
    walk.add(chain);
    total += chain.count;
    most = std::max<std::size_t>(most, chain.count);
  });
  Pack* const* blocks = walk.blocks();
  Pack* const* asked = blocks;
  const int record_size = particles.record_size();
  int* leavers = thread_scratch<int, Leavers>(static_cast<Index>(std::bit_ceil(most + lanes)));
  double* const movers =
      thread_scratch<double, Movers>(static_cast<Index>(std::bit_ceil(total)) * record_size);
  double* record = movers;

  const auto advance = mesh.nudge_potential ? advance_cell<D, true> : advance_cell<D, false>;
  const Stencils<D> stencils(mesh);
  const Box clear = faces.clear_cells(tile);
  const bool ids = mesh.setup.ids;
  const Index row = mesh.subdomain.cells().extent(0);
  const std::array<Index, 3> chain_strides{1, row, row * mesh.subdomain.cells().extent(1)};

  tile.cells.for_each([&](const Point& cell) {
    Chain& chain = particles.chain(species, cell);
    int count = chain.count;
    if (count == 0) return;
    const Index number = particles.chain_number(species, cell);
    const bool near_face = !clear.holds(cell);
    const int left =
        advance(mesh, stencils, species, mesh.subdomain.at(cell), blocks, count, asked, leavers);
    Pack* const* next = blocks + packs_for(count);
    asked = std::max(asked, next);
    // From the last leaver down, so that the particle which fills a hole is never one itself.
    for (int k = left; k-- > 0;) {
      if (asked < next + Walk::spare_reach) Walk::prefetch<D>(asked++);  // memory would idle here
      double* leaver = particle_in(blocks, leavers[k]);
      copy_particle<D, 1, lanes>(record + 1, leaver, ids);
      Point to = cell;
      Index to_number = number;
      bool tame = true, elsewhere = near_face;
      unrolled<D>([&](int axis) {
        const double position = leaver[axis * lanes], whole = std::floor(position);
        tame &= std::abs(whole) < longest_move;
        const int shift = tame ? static_cast<int>(whole) : 0;
        record[1 + axis] = std::min(position - whole, below_one);
        to[axis] += shift;
        to_number += shift * chain_strides[axis];
        elsewhere |= static_cast<unsigned>(to[axis] - tile.cells.low[axis]) >=
                     static_cast<unsigned>(tile.cells.high[axis] - tile.cells.low[axis]);
      });
      copy_particle<D, lanes, lanes>(leaver, particle_in(blocks, --count), ids);
      if (!tame) [[unlikely]] {
        ++tile.runaways;
      } else if (elsewhere) {
        faces.pass(tile, species, cell, to, record + 1);
      } else {
        record[0] = static_cast<double>(to_number);
        record += record_size;
      }
    }
    blocks = next;
    BlockPool::shorten(chain, count, tile.spares);
  });
  particles.insert(tile, {movers, record});
}

}  // namespace

void push(const Mesh& mesh, Particles& particles, const Faces& faces, Tile& tile) {
  with_dimensions(mesh.setup.dimensions, [&](auto D) {
    for (int s = 0; s < mesh.setup.species_count(); ++s)
      push_species<D>(mesh, particles, faces, tile, s);
  });
}

}  // namespace alfven::pic
