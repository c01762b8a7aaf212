#include "models/pic/blocks.hpp"

#include <algorithm>

namespace alfven::pic {

void BlockPool::refill(Chain& spares) {
  const std::scoped_lock guard(lock_);
  if (free_.count < batch) {
    const Index bytes = Index{1} << std::min(17 + std::ssize(slabs_), Index{22});
    Slab& slab = slabs_.emplace_back(Slab{Array<Pack>(bytes / Index{sizeof(Pack)}), {}});
    slab.links.resize(slab.blocks.size() / layout_.values());
    for (Index i = std::ssize(slab.links) - 1; i >= 0; --i) {
      slab.links[i] = {&slab.blocks[i * layout_.values()], free_.head};
      free_.head = &slab.links[i];
      ++free_.count;
    }
  }
  Link* last = free_.head;
  for (int i = 1; i < batch; ++i) last = last->next;
  spares = {free_.head, batch};
  free_ = {last->next, free_.count - batch};
  last->next = nullptr;
}

void BlockPool::reclaim(Chain& spares, bool all) {
  if (!all && spares.count <= 4 * batch) return;
  const std::scoped_lock guard(lock_);
  for (; spares.count > (all ? 0 : 2 * batch); --spares.count, ++free_.count) {
    move_block(spares.head, free_.head);
  }
}

}  // namespace alfven::pic
