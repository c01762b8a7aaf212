// A rank's particles, and their passage between cells, tiles and ranks. A thread owns a tile at a
// time. Arrivals join a cell in an order that the tiles alone fix, whatever the threads do.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/pic/step/blocks.hpp"
#include "models/pic/step/mesh.hpp"
#include "parallel/migration.hpp"

namespace alfven::pic {

// A particle on its way is a record: the number of its new chain, then its values.
using Records = std::vector<double>;

struct alignas(128) Tile {
  Box cells;
  Blocks spares;

  // By destination: a tile of this rank, or the complement ~rank of another rank.
  std::vector<int> destinations;
  std::vector<Records> outboxes;
  std::vector<Records*> inboxes;

  Ledger ledger;
  long runaways = 0;  // particles whose position is not a usable number
};

class Particles {
 public:
  // Blocks come from the same pool as those of `earlier`, if there is one.
  Particles(const Mesh& mesh, const Particles* earlier);
  Particles(const Particles&) = delete;
  Particles& operator=(const Particles&) = delete;
  ~Particles();

  Layout layout() const { return layout_; }
  int record_size() const { return layout_.values() + 1; }
  BlockPool& pool() { return *pool_; }
  std::span<Tile> tiles() { return tiles_; }

  Index chain_number(int species, const Point& cell) const {
    return species * cells_.size() + cells_.number(cell);
  }
  Chain& chain(int species, const Point& cell) { return chains_[chain_number(species, cell)]; }
  const Chain& chain(int species, const Point& cell) const {
    return chains_[chain_number(species, cell)];
  }

  long count() const {
    long total = 0;
    for (const Chain& cell : chains_) total += cell.count;
    return total;
  }

  // Sends a particle from a tile to any cell of the whole mesh.
  void dispatch(Tile& from, int species, const Point& global_cell, const double* values);

  // Puts records, all for cells of this tile, into their chains.
  void insert(Tile& tile, std::span<const double> records);

  // Calls move(tile) for all tiles. What those near other ranks dispatch travels while the rest
  // run.
  template <class Move>
  void move_tiles(const Move& move) {
    parallel_for(std::ssize(border_), [&](Index i) { move(*border_[i]); });
    post(border_);
    migration_.start();
    parallel_for(std::ssize(interior_), [&](Index i) {
      move(*interior_[i]);
      migration_.progress();
    });
    post(interior_);
  }

  // Ends `move_tiles`: all that was dispatched joins its cell. Collective.
  void deliver();

  // Takes over all particles of another decomposition. Collective.
  void adopt(Particles& earlier);

  // For the cells numbered from `first`, counts[i] records each without the chain's number.
  void append(int species, Index first, std::span<const long> counts, const double* values);
  void copy_out(int species, Index first, Index end, double* values) const;

 private:
  int tile_number(const Point& cell) const;
  void post(std::span<Tile* const> tiles);

  const Subdomain& subdomain_;
  const int species_;
  const Layout layout_;
  const Box cells_;
  std::shared_ptr<BlockPool> pool_;
  std::vector<Chain> chains_;  // [species][cell]
  Point tile_bits_{};          // a tile is 2^bits cells along each axis
  Box tile_places_;
  std::vector<Tile> tiles_;
  std::vector<Tile*> border_, interior_;
  std::vector<Records> from_other_ranks_;  // by tile
  Migration migration_;
};

}  // namespace alfven::pic
