#include "models/pic/step/blocks.hpp"

#include <algorithm>

namespace alfven::pic {

void BlockPool::add_block(Chain& cell, Blocks& spares) {
  if (spares.empty()) refill(spares);
  if (cell.blocks.size() == cell.blocks.capacity()) cell.make_room(cell.count);
  cell.blocks.push_back(spares.back());
  spares.pop_back();
}

void BlockPool::refill(Blocks& spares) {
  const std::scoped_lock guard(lock_);
  if (std::ssize(free_) < batch) {
    const Index bytes = Index{1} << std::min(17 + std::ssize(slabs_), Index{22});
    Array<Pack>& slab = slabs_.emplace_back(bytes / Index{sizeof(Pack)});
    for (Index i = slab.size() / layout_.values(); i-- > 0;)
      free_.push_back(&slab[i * layout_.values()]);
  }
  spares.assign(free_.end() - batch, free_.end());
  free_.resize(free_.size() - batch);
}

void BlockPool::reclaim(Blocks& spares, bool all) {
  const Index kept = all ? 0 : batch;
  if (std::ssize(spares) <= 2 * kept) return;
  const std::scoped_lock guard(lock_);
  free_.insert(free_.end(), spares.begin() + kept, spares.end());
  spares.resize(kept);
}

}  // namespace alfven::pic
