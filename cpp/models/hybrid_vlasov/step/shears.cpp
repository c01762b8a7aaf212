#include "models/hybrid_vlasov/step/shears.hpp"

#include <algorithm>
#include <numeric>

#include "models/hybrid_vlasov/terms/reconstruction.hpp"

namespace alfven::hybrid_vlasov {
namespace {

// [p][q][r] becomes [r][p][q]: every fourth value, as twice every other one.
ALFVEN_INLINE void turn_block(const Block& from, Block& to) {
  constexpr int half = 2 * parts;
  const auto halve = [](const Block& block) {
    Block halves;
    unrolled<half>([&](int i) {
      halves.vectors[i] = every_other<0>(block.vectors[2 * i], block.vectors[2 * i + 1]);
      halves.vectors[half + i] = every_other<1>(block.vectors[2 * i], block.vectors[2 * i + 1]);
    });
    return halves;
  };
  to = halve(halve(from));
}

constexpr int cells_at_once = 64;

// Where the cells of a column's lines land. The left edge of source cell i, in lane l, lands at
// i + offsets[l] + drift i in the target.
struct Landing {
  Floats offsets;
  float least_offset, drift, inverse_stretch;
  int rows;  // how many target cells the lanes' left edges can be spread over
};

// Adds `mass` to the row that each lane names, and `beyond` to the one after.
ALFVEN_INLINE void spread(Floats* target, Ints row, int rows, Floats mass, Floats beyond) {
  Floats carried{};
  for (int r = 0; r < rows; ++r, target += parts) {
    *target += row == r ? mass : carried;
    carried = row == r ? beyond : Floats{};
  }
  *target += carried;
}

// Cuts each source cell where the edges of the target cells fall in it, and adds the pieces to
// those.
template <class Profile, int Rows>
ALFVEN_INLINE void remap_cells(const Floats* __restrict source, Floats* __restrict target,
                               int first, int end, const Landing landing) {
  const int rows = Rows > 0 ? Rows : landing.rows;
  // In one loop these stages would be a chain too long for the processor to overlap with the next.
  std::array<typename Profile::Shape, cells_at_once> shapes;
  auto left = Profile::Face::template before<parts>(source + first * parts);
  for (int i = first; i < end; ++i) {
    const Floats* cell = source + i * parts;
    const auto right = Profile::Face::template before<parts>(cell + parts);
    shapes[i - first] = Profile::bounded(cell[-parts], cell[0], cell[parts], left, right);
    left = right;
  }
  for (int i = first; i < end; ++i) Profile::make_monotonic(shapes[i - first]);
  for (int i = first; i < end; ++i) {
    const Floats mean = source[i * parts];
    const float drifted = landing.drift * static_cast<float>(i);
    const float lowest = std::floor(landing.least_offset + drifted);
    const Floats edge = max(landing.offsets + (drifted - lowest), Floats{});
    const Ints row = __builtin_convertvector(edge, Ints);
    const Floats cut = (__builtin_convertvector(row + 1, Floats) - edge) * landing.inverse_stretch;
    const auto mass_up_to = [&](Floats s) {
      const Floats inside = min(s, floats(1));
      return min(max(inside * mean + Profile::excess_up_to(shapes[i - first], inside), Floats{}),
                 mean);
    };
    Floats* to = target + (i + static_cast<int>(lowest)) * parts;
    const Floats mass = mass_up_to(cut), next_cut = cut + landing.inverse_stretch;
    if (any_less(next_cut, floats(1))) [[unlikely]] {  // a stretched cell can reach into three
      const Floats more = max(mass_up_to(next_cut), mass);
      spread(to, row, rows, mass, more - mass);
      spread(to + parts, row, rows, Floats{}, mean - more);
    } else {
      spread(to, row, rows, mass, mean - mass);
    }
  }
}

}  // namespace

Shears& Shears::begin(const Population& population, const Distribution& f, bool linear) {
  thread_local Shears shears;
  shears.population_ = &population;
  shears.linear_ = linear;
  shears.blocks_ = f.blocks();
  shears.deleted_ = shears.beyond_wall_ = {};
  shears.swept_ = 0;
  shears.entries_.clear();
  for (int b = 0; b < f.size(); ++b) {
    if (f.blocks()[b].exceeds(negligible)) {
      shears.entries_.push_back({f.keys()[b], b});
    } else {
      f.blocks()[b].add_to(shears.deleted_);
    }
  }
  return shears;
}

template <class Profile>
[[gnu::flatten]] void Shears::remap_column(const Shear& shear, std::span<const Entry> column) {
  const Key key = column.front().key;
  const int first = place_of(key, 0), length = place_of(column.back().key, 0) + 1 - first;
  if (std::ssize(source_) < length + 2) source_.resize(length + 2);
  int filled = -1;
  for (const Entry& entry : column) {
    const int place = place_of(entry.key, 0) - first;
    for (; filled < place; ++filled) source_[filled + 1] = empty_block;
    turn_block(blocks_[entry.block], source_[++filled]);
  }
  source_[length + 1] = empty_block;

  // Where the column's low end lands, for its first line and for the lowest and highest of them.
  constexpr double slack = 1e-3;  // against the rounding of floats
  const double start = 4 * shear.stretch * first + shear.shift +
                       shear.by_p * (4 * place_of(key, 2) + 0.5) +
                       shear.by_q * (4 * place_of(key, 1) + 0.5);
  const double width = 3 * (std::abs(shear.by_p) + std::abs(shear.by_q)) + 2 * slack;
  const double least = start + 3 * (std::min(shear.by_p, 0.0) + std::min(shear.by_q, 0.0)) - slack;
  const int rows = static_cast<int>(width) + 2;
  // The whole column may land far beyond the wall. Then it does not matter how far.
  const double low_block = std::floor((least - slack) / 4);
  const int first_block = static_cast<int>(std::clamp(low_block, -1e6, 1e6));
  const int count =
      static_cast<int>((least - 4 * low_block + (4 * length - 1) * shear.stretch + rows + 1) / 4 +
                       slack) +
      1;
  if (std::ssize(target_) < count) target_.resize(count);
  std::fill_n(target_.begin(), count, empty_block);

  for (int part = 0; part < parts; ++part) {
    const Landing landing{static_cast<float>(start - 4 * low_block) +
                              static_cast<float>(shear.by_p) * place_in_block(part, 1) +
                              static_cast<float>(shear.by_q) * place_in_block(part, 0),
                          static_cast<float>(least - 4 * low_block),
                          static_cast<float>(shear.stretch - 1),
                          static_cast<float>(1 / shear.stretch), rows};
    const Floats* source = source_[1].vectors.data() + part;
    Floats* target = target_[0].vectors.data() + part;
    for (auto run = column.begin(), end = run; run != column.end(); run = end) {
      for (++end;
           end != column.end() && end->key == end[-1].key + 1 && end - run < cells_at_once / 4;)
        ++end;
      const int from = 4 * (place_of(run->key, 0) - first),
                to = from + 4 * static_cast<int>(end - run);
      if (rows == 2) {
        remap_cells<Profile, 2>(source, target, from, to, landing);
      } else {
        remap_cells<Profile, 0>(source, target, from, to, landing);
      }
    }
  }
  emit(shear, key >> key_bits, first_block, count);
}

void Shears::emit(const Shear& shear, Key column, int first_block, int count) {
  std::vector<Block>& pool = pools_[pool_];
  if (pool.size() < emitted_.size() + count) pool.resize((emitted_.size() + count) * 5 / 4);
  for (int b = 0; b < count; ++b) {
    const int place = first_block + b;
    if (place < 0 || place >= shear.blocks) {
      target_[b].add_to(beyond_wall_);
    } else if (target_[b].exceeds(negligible)) {
      pool[emitted_.size()] = target_[b];
      emitted_.push_back({place << 2 * key_bits | column, static_cast<int>(emitted_.size())});
    } else {
      target_[b].add_to(deleted_);
    }
  }
}

void Shears::sort_by_slowest() {
  std::array<int, most_blocks_along + 1> starts{};
  for (const Entry& entry : emitted_) ++starts[place_of(entry.key, 2) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  entries_.resize(emitted_.size());
  for (const Entry& entry : emitted_) entries_[starts[place_of(entry.key, 2)]++] = entry;
}

template <class Profile>
void Shears::sweep(const Shear& shear) {
  pool_ = 1 - pool_;
  emitted_.clear();
  swept_ += std::ssize(entries_);
  for (auto column = entries_.begin(), end = column; column != entries_.end(); column = end) {
    while (end != entries_.end() && end->key >> key_bits == column->key >> key_bits) ++end;
    remap_column<Profile>(shear, {column, end});
  }
  sort_by_slowest();
  blocks_ = pools_[pool_].data();
}

void Shears::apply(AffineMap map) {
  for (int r = 0; r < 3; ++r) {
    const auto& row = map[r];
    const Shear shear{row[r], row[(r + 2) % 3], row[(r + 1) % 3], row[3], population_->blocks[r]};
    linear_ ? sweep<Line>(shear) : sweep<Quartic>(shear);
    // The later rows must speak of the new r in place of the old.
    for (int later = r + 1; later < 3; ++later) {
      const double factor = map[later][r] / row[r];
      for (int column = 0; column < 4; ++column) map[later][column] -= factor * row[column];
      map[later][r] = factor;
    }
  }
}

long Shears::finish(Distribution& f, Budget& budget) {
  budget[Budget::deleted] -= deleted_.value();
  budget[Budget::wall] -= beyond_wall_.value();
  f.resize(static_cast<int>(entries_.size()));
  for (int b = 0; b < f.size(); ++b) {
    f.keys()[b] = entries_[b].key;
    f.blocks()[b] = blocks_[entries_[b].block];
  }
  return swept_;
}

}  // namespace alfven::hybrid_vlasov
