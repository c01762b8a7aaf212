// Particles in memory. Those of one species in one cell are a chain of blocks, and a block has one
// vector for each value of `lanes` particles. So a cell's fields are constants in every kernel, and
// only the particles that change cell are ever moved.
#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "core/array.hpp"
#include "core/simd.hpp"

namespace alfven::pic {

// The order of a particle's values: its position in the cell, from 0 to 1; its velocity; its charge
// over the cell volume; and the bits of its identifier, if it has one.
struct Layout {
  int dimensions;
  bool ids;

  constexpr int velocity() const { return dimensions; }
  constexpr int charge() const { return dimensions + 3; }
  constexpr int id() const { return dimensions + 4; }
  constexpr int values() const { return id() + int{ids}; }
};

// Values are `lanes` apart in a block, and side by side in a record.
template <int D, int ToStride, int FromStride>
ALFVEN_INLINE void copy_particle(double* to, const double* from, bool ids) {
  constexpr int id = Layout{D, true}.id();
  unrolled<id>([&](int value) { to[value * ToStride] = from[value * FromStride]; });
  if (ids) to[id * ToStride] = from[id * FromStride];
}

using Blocks = std::vector<Pack*>;

// The unused lanes of the last block hold anything.
struct Chain {
  Blocks blocks;
  int count = 0;

  // With slack for the count's fluctuations, but far less than doubling would leave.
  void make_room(int particles) { blocks.reserve(packs_for(particles) * 9 / 8 + 1); }
};

// All blocks of a rank. Tiles draw spares from it in batches, so its lock is seldom taken. Where a
// block lies has no bearing on any result.
class BlockPool {
 public:
  explicit BlockPool(Layout layout) : layout_(layout) {}

  // Room for one more particle in a cell: its first value.
  ALFVEN_INLINE double* extend(Chain& cell, Blocks& spares) {
    const unsigned lane = static_cast<unsigned>(cell.count++) % lanes;
    if (lane == 0) add_block(cell, spares);
    return reinterpret_cast<double*>(cell.blocks.back()) + lane;
  }

  // Keeps the first `count` particles of a cell.
  static void shorten(Chain& cell, int count, Blocks& spares) {
    for (; std::ssize(cell.blocks) > packs_for(count); cell.blocks.pop_back()) {
      spares.push_back(cell.blocks.back());
    }
    cell.count = count;
  }

  // Takes back all but a few spares, or all of them.
  void reclaim(Blocks& spares, bool all = false);

 private:
  static constexpr int batch = 16;
  void add_block(Chain& cell, Blocks& spares);
  void refill(Blocks& spares);

  Layout layout_;
  std::mutex lock_;
  std::vector<Array<Pack>> slabs_;
  Blocks free_;
};

// The blocks of several cells in a row, so that memory can be asked for well ahead of its use.
class Walk {
 public:
  // The calling thread's, emptied.
  static Walk& begin() {
    thread_local Walk walk;
    walk.blocks_.clear();
    return walk;
  }

  void add(const Chain& cell) {
    blocks_.insert(blocks_.end(), cell.blocks.begin(), cell.blocks.end());
  }

  Pack* const* blocks() {
    blocks_.resize(blocks_.size() + furthest, blocks_.empty() ? nullptr : blocks_.back());
    return blocks_.data();
  }

  // How far past the last block `prefetch` may be called, with its usual distance.
  static constexpr int spare_reach = 192 / lanes;

  // Asks for part `part` of `Parts` of the block that lies `Ahead` further on.
  template <int D, int Ahead = 64 / lanes, int Parts = 1>
  ALFVEN_INLINE static void prefetch(Pack* const* block, int part = 0) {
    static_assert(Ahead <= furthest);
    constexpr int lines = (Layout{D, false}.values() * int{sizeof(Pack)} + 63) / 64;
    constexpr int each = (lines + Parts - 1) / Parts;
    const auto* bytes = reinterpret_cast<const char*>(block[Ahead]);
    // Not in a lambda, which gcc would drop as having no effect.
#pragma GCC unroll 8
    for (int line = 0; line < each; ++line) {
      __builtin_prefetch(bytes + 64 * std::min(part * each + line, lines - 1), 0, 2);
    }
  }

 private:
  static constexpr int furthest = 256 / lanes;
  Blocks blocks_;
};

// The first value of a cell's particle.
ALFVEN_INLINE double* particle_in(Pack* const* blocks, unsigned index) {
  return reinterpret_cast<double*>(blocks[index / lanes]) + index % lanes;
}

}  // namespace alfven::pic
