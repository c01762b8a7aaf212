#include "models/hybrid_vlasov/step/adjustment.hpp"

#include <algorithm>
#include <bit>

namespace alfven::hybrid_vlasov {
namespace {

// A bit for each block of the velocity grid. A word's index is its blocks' key over 64.
class Bitmap {
 public:
  void set(const Content& content) {
    for (const auto& [index, bits] : content) set(static_cast<Index>(index), bits);
  }

  void set_with_halo(const Population& population, const Content& content) {
    const Box grid{{}, population.blocks};
    const int halo = population.halo;
    for (const auto& [index, bits] : content) {
      std::array<std::uint64_t, 3> words{0, bits, 0};
      for (int distance = 1; distance <= halo; ++distance) {
        words[0] |= bits << (64 - distance);
        words[1] |= bits << distance | bits >> distance;
        words[2] |= bits >> (64 - distance);
      }
      const auto key = static_cast<Key>(64 * index);
      for (int w = 0; w < 3; ++w) {
        const int x = place_of(key, 0) + 64 * (w - 1), room = grid.high[0] - x;
        if (words[w] == 0 || x < 0 || room <= 0) continue;
        const std::uint64_t inside =
            room < 64 ? words[w] & ((std::uint64_t{1} << room) - 1) : words[w];
        const int y = place_of(key, 1), z = place_of(key, 2);
        const Box rows{
            {x, std::max(y - halo, 0), std::max(z - halo, 0)},
            {x + 1, std::min(y + halo + 1, grid.high[1]), std::min(z + halo + 1, grid.high[2])}};
        rows.for_each([&](const Point& row) { set(key_of(row) / 64, inside); });
      }
    }
  }

  // Calls visit(key) for the bits that are set, in order, and clears them.
  template <class Visit>
  void drain(const Visit& visit) {
    std::ranges::sort(used_);
    for (const Index index : used_) {
      for (auto bits = std::exchange(words_[index], 0); bits != 0; bits &= bits - 1) {
        visit(static_cast<Key>(64 * index + std::countr_zero(bits)));
      }
    }
    used_.clear();
  }

 private:
  void set(Index index, std::uint64_t bits) {
    if (index >= std::ssize(words_)) words_.resize(index + 1);
    if (words_[index] == 0 && bits != 0) used_.push_back(index);
    words_[index] |= bits;
  }

  std::vector<std::uint64_t> words_;
  std::vector<Index> used_;
};

class Bounds {
 public:
  void add(Key key) {
    for (int axis = 0; axis < 3; ++axis) {
      box_.low[axis] = std::min(box_.low[axis], place_of(key, axis));
      box_.high[axis] = std::max(box_.high[axis], place_of(key, axis) + 1);
    }
  }
  const Box& box() const { return box_; }

 private:
  Box box_{{most_blocks_along, most_blocks_along, most_blocks_along}, {}};
};

// In units of the population's.
float threshold_of(const Population& population, const Ions& ions) {
  if (population.follows == Population::Follows::nothing) return 1;
  const double value =
      population.follows == Population::Follows::density ? ions.moments.density : ions.f.size();
  const auto& [low, high] = population.follow_values;
  const double share = std::clamp((value - low) / (high - low), 0.0, 1.0);
  return static_cast<float>(
      std::lerp(population.follow_thresholds[0], population.follow_thresholds[1], share) /
      population.threshold);
}

// The blocks that a cell is to have.
struct Plan {
  std::vector<Key> keys;
  std::vector<int> from, to;  // the old and the new numbers of those that it has already
};

// Moves each block once, in place: first those that go down, and then those that go up.
void rearrange(const Plan& plan, Distribution& f) {
  const int size = static_cast<int>(plan.keys.size()), kept = static_cast<int>(plan.to.size());
  if (f.suits(size)) {
    f.resize(size);
    Block* blocks = f.blocks();
    for (int k = 0; k < kept; ++k) {
      if (plan.to[k] < plan.from[k]) blocks[plan.to[k]] = blocks[plan.from[k]];
    }
    for (int k = kept; k-- > 0;) {
      if (plan.to[k] > plan.from[k]) blocks[plan.to[k]] = blocks[plan.from[k]];
    }
  } else {
    const Distribution old = std::exchange(f, {});
    f.resize(size);
    for (int k = 0; k < kept; ++k) f.blocks()[plan.to[k]] = old.blocks()[plan.from[k]];
  }
  for (int b = 0, k = 0; b < size; ++b) {
    if (k < kept && plan.to[k] == b) {
      ++k;
    } else {
      f.blocks()[b] = empty_block;
    }
  }
  std::ranges::copy(plan.keys, f.keys().begin());
}

void keep_only(const Population& population, Bitmap& wanted, Ions& ions) {
  thread_local Plan storage;
  Plan& plan = storage;
  plan.keys.clear();
  plan.from.clear();
  plan.to.clear();
  const std::span<const Key> old = ions.f.keys();
  int next = 0;
  WideSum deleted;
  Bounds bounds;
  const auto delete_before = [&](Key key) {
    for (; next < std::ssize(old) && old[next] < key; ++next) ions.f.blocks()[next].add_to(deleted);
  };
  wanted.drain([&](Key key) {
    delete_before(key);
    if (next < std::ssize(old) && old[next] == key) {
      plan.from.push_back(next++);
      plan.to.push_back(static_cast<int>(plan.keys.size()));
    }
    plan.keys.push_back(key);
    bounds.add(key);
  });
  delete_before(no_key);
  ions.stored_box = bounds.box();
  ions.budget[Budget::deleted] -= deleted.value();
  ions.moments = moments_of(population, ions.f, plan.from);  // which brings them into the cache
  rearrange(plan, ions.f);
  if (!population.conserve_mass || ions.moments.density <= 0) return;

  const double kept = ions.moments.density / population.density_unit();
  scale(ions.f, static_cast<float>(1 - ions.budget[Budget::deleted] / kept));
  ions.moments = moments_of(population, ions.f);
  ions.budget[Budget::rescaled] += ions.moments.density / population.density_unit() - kept;
}

}  // namespace

void find_content(const Population& population, Ions& ions, bool in_plasma) {
  const float threshold = in_plasma ? threshold_of(population, ions) : 1;
  Bounds with_content, stored;
  ions.content.clear();
  for (int b = 0; b < ions.f.size(); ++b) {
    const Key key = ions.f.keys()[b];
    if (!in_plasma) stored.add(key);
    if (!ions.f.blocks()[b].exceeds(threshold)) continue;
    if (ions.content.empty() || ions.content.back().index != key / 64)
      ions.content.push_back({key / 64, 0});
    ions.content.back().bits |= std::uint64_t{1} << key % 64;
    with_content.add(key);
  }
  ions.content_box = with_content.box();
  ions.stored_box = stored.box();
}

Adjustment::Adjustment(const Setup& setup, Space& space, TaskGraph& tasks)
    : setup_(setup),
      space_(space),
      tasks_(tasks),
      round_(space, tasks.comm(), neighbours_content(space)),
      copies_(round_.halo.wanted().size()) {}

void Adjustment::run() {
  for (int s = 0; s < setup_.population_count(); ++s) {
    const auto bytes = [](Content& content) { return std::as_writable_bytes(std::span(content)); };
    const auto outgoing = [&](long number) { return bytes(space_.cell(number).ions[s].content); };
    const auto room = [&](int copy, std::size_t size) {
      copies_[copy].resize(size / sizeof(ContentWord));
      return bytes(copies_[copy]);
    };
    round_.halo.run(tasks_, outgoing, room, round_.needs, [&](Index task) {
      thread_local Bitmap wanted;
      Ions& ions = round_.targets[task]->ions[s];
      wanted.set_with_halo(setup_.populations[s], ions.content);
      for (const auto& [cell, copy] : round_.places[task]) {
        wanted.set(cell != nullptr ? cell->ions[s].content : copies_[copy]);
      }
      keep_only(setup_.populations[s], wanted, ions);
    });
  }
}

}  // namespace alfven::hybrid_vlasov
