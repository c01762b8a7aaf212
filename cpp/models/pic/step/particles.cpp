#include "models/pic/step/particles.hpp"

#include <algorithm>

namespace alfven::pic {
namespace {

// Few particles leave a large tile, but a species of it should fit in the cache, and there must be
// enough tiles to share out.
Point tile_bits(const Mesh& mesh) {
  constexpr Index most_particles = 16384, most_cells = 1024, fewest_tiles = 48;
  const Box& cells = mesh.subdomain.cells();
  Index densest = 1;
  for (const Species& one : mesh.setup.species)
    densest = std::max(densest, Box{{}, one.lattice}.size());
  const Index target =
      std::min({most_particles / densest, most_cells, cells.size() / fewest_tiles});
  Point bits{};
  for (Index size = 2, axis = 0; size <= target; axis = (axis + 1) % 3) {
    if (1 << bits[axis] >= cells.extent(static_cast<int>(axis))) continue;
    ++bits[axis];
    size *= 2;
  }
  return bits;
}

}  // namespace

Particles::Particles(const Mesh& mesh, const Particles* earlier)
    : subdomain_(mesh.subdomain),
      species_(mesh.setup.species_count()),
      layout_{mesh.setup.dimensions, mesh.setup.ids},
      cells_(subdomain_.cells()),
      pool_(earlier != nullptr ? earlier->pool_ : std::make_shared<BlockPool>(layout_)),
      chains_(species_ * cells_.size()),
      tile_bits_(tile_bits(mesh)),
      migration_(mesh.comm, particle_migration(mesh.subdomain)) {
  const Point shape{1 << tile_bits_[0], 1 << tile_bits_[1], 1 << tile_bits_[2]};
  tile_places_ = cells_.tiles(shape);
  tiles_.resize(tile_places_.size());
  from_other_ranks_.resize(tiles_.size());
  const Box inner = subdomain_.interior(cells_, 3);
  for (Index i = 0; i < tile_places_.size(); ++i) {
    tiles_[i].cells = cells_.tile(shape, tile_places_.point(i));
    (inner.holds(tiles_[i].cells) ? interior_ : border_).push_back(&tiles_[i]);
  }
}

Particles::~Particles() {
  for (Chain& cell : chains_) BlockPool::shorten(cell, 0, tiles_[0].spares);
  for (Tile& tile : tiles_) pool_->reclaim(tile.spares, true);
}

int Particles::tile_number(const Point& cell) const {
  return static_cast<int>(tile_places_.number(
      {cell[0] >> tile_bits_[0], cell[1] >> tile_bits_[1], cell[2] >> tile_bits_[2]}));
}

void Particles::dispatch(Tile& from, int species, const Point& global_cell, const double* values) {
  const Point cell = global_cell - subdomain_.first();
  const bool stays = cells_.holds(cell);
  const Box& whole = subdomain_.whole();
  const int destination = stays ? tile_number(cell) : ~subdomain_.owner(global_cell);
  const Index chain =
      stays ? chain_number(species, cell) : species * whole.size() + whole.number(global_cell);
  const auto box = std::ranges::find(from.destinations, destination) - from.destinations.begin();
  if (box == std::ssize(from.destinations)) {
    from.destinations.push_back(destination);
    from.outboxes.emplace_back();
  }
  Records& records = from.outboxes[box];
  if (records.size() == records.capacity()) {  // doubling would waste several bytes a particle
    records.reserve((records.size() / record_size() * 9 / 8 + 8) * record_size());
  }
  records.push_back(static_cast<double>(chain));
  records.insert(records.end(), values, values + layout_.values());
}

void Particles::insert(Tile& tile, std::span<const double> records) {
  with_dimensions(layout_.dimensions, [&](auto D) {
    const bool ids = layout_.ids;
    const Index size = record_size();
    for (const double *record = records.data(), *end = record + records.size(); record < end;
         record += size) {
      double* place = pool_->extend(chains_[static_cast<Index>(record[0])], tile.spares);
      copy_particle<D, lanes, 1>(place, record + 1, ids);
    }
  });
}

void Particles::post(std::span<Tile* const> tiles) {
  for (Tile* tile : tiles) {
    for (std::size_t box = 0; box < tile->outboxes.size(); ++box) {
      if (tile->destinations[box] >= 0) continue;
      migration_.add(~tile->destinations[box], tile->outboxes[box]);
      tile->outboxes[box].clear();
    }
  }
}

void Particles::deliver() {
  const std::span<const double> arrived = migration_.finish();
  const Box& whole = subdomain_.whole();
  for (auto record = arrived.begin(); record != arrived.end(); record += record_size()) {
    const auto chain = static_cast<Index>(record[0]);
    const Point cell = whole.point(chain % whole.size()) - subdomain_.first();
    Records& records = from_other_ranks_[tile_number(cell)];
    records.push_back(
        static_cast<double>(chain_number(static_cast<int>(chain / whole.size()), cell)));
    records.insert(records.end(), record + 1, record + record_size());
  }
  for (Tile& tile : tiles_) {
    for (std::size_t box = 0; box < tile.outboxes.size(); ++box) {
      if (!tile.outboxes[box].empty())
        tiles_[tile.destinations[box]].inboxes.push_back(&tile.outboxes[box]);
    }
  }
  parallel_for(std::ssize(tiles_), [&](Index i) {
    Tile& tile = tiles_[i];
    tile.inboxes.push_back(&from_other_ranks_[i]);
    for (Records* records : tile.inboxes) {
      insert(tile, *records);
      records->clear();
    }
    tile.inboxes.clear();
    pool_->reclaim(tile.spares);
  });
}

void Particles::adopt(Particles& earlier) {
  Records values;
  for (int species = 0; species < species_; ++species) {
    earlier.cells_.for_each([&](const Point& old_cell) {
      const Point global_cell = old_cell + earlier.subdomain_.first();
      Chain& old = earlier.chain(species, old_cell);
      if (const Point cell = global_cell - subdomain_.first(); cells_.holds(cell)) {
        chain(species, cell) = std::exchange(old, {});
        return;
      }
      const Index number = earlier.cells_.number(old_cell);
      values.resize(Index{old.count} * layout_.values());
      earlier.copy_out(species, number, number + 1, values.data());
      for (Index i = 0; i < old.count; ++i) {
        dispatch(tiles_[0], species, global_cell, &values[i * layout_.values()]);
      }
      BlockPool::shorten(old, 0, tiles_[0].spares);
    });
    pool_->reclaim(tiles_[0].spares);
    move_tiles([](Tile& /*tile*/) {});
    deliver();
  }
  tiles_[0].destinations.clear();
  tiles_[0].outboxes.clear();
  from_other_ranks_ = std::vector<Records>(tiles_.size());
  migration_.release_buffers();
}

void Particles::append(int species, Index first, std::span<const long> counts,
                       const double* values) {
  for (Index i = 0; i < std::ssize(counts); ++i) {
    const Point cell = cells_.point(first + i);
    Blocks& spares = tiles_[tile_number(cell)].spares;
    Chain& particles = chain(species, cell);
    if (counts[i] > 0) particles.make_room(static_cast<int>(counts[i]));
    for (long particle = 0; particle < counts[i]; ++particle) {
      double* place = pool_->extend(particles, spares);
      for (int value = 0; value < layout_.values(); ++value) place[value * lanes] = *values++;
    }
  }
}

void Particles::copy_out(int species, Index first, Index end, double* values) const {
  for (Index number = first; number < end; ++number) {
    const Chain& cell = chain(species, cells_.point(number));
    for (int particle = 0; particle < cell.count; ++particle) {
      const double* place = particle_in(cell.blocks.data(), particle);
      for (int value = 0; value < layout_.values(); ++value) *values++ = place[value * lanes];
    }
  }
}

}  // namespace alfven::pic
