#include "models/hybrid_vlasov/step/shears.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "models/hybrid_vlasov/terms/reconstruction.hpp"

namespace alfven::hybrid_vlasov {
namespace {

// [p][q][r] becomes [r][p][q].
ALFVEN_INLINE void turn_block(const Block& from, Block& to) {
  unrolled<parts>([&](int part) ALFVEN_INLINE_LAMBDA {
    const std::array<Floats, 4> turned = every_fourth(&from.vectors[4 * part]);
    unrolled<4>([&](int r) { to.vectors[r * parts + part] = turned[r]; });
  });
}

constexpr int cells_at_once = 64;  // a bit of a word for each

// Where the cells of a column's lines land. The left edge of source cell i, in lane l, lands at
// i + offsets[l] + drift i in the target.
struct Landing {
  Floats offsets;
  float least_offset, drift, inverse_stretch;
  int rows;  // how many target cells the lanes' left edges can be spread over
};

// The polynomials of `count` cells, which lie `parts` vectors apart.
ALFVEN_INLINE void find_shapes(const Floats* means, int count, Line::Shape* slopes) {
  for (int i = 0; i < count; ++i, means += parts)
    slopes[i] = central_slope(means[-parts], means[0], means[parts]);
}

// The limiters cost more than all the rest, so they take only the cells that may need them. In
// one loop the stages would be a chain too long for the processor to overlap with the next.
ALFVEN_INLINE void find_shapes(const Floats* means, int count, Quartic::Shape* shapes) {
  std::uint64_t doubtful = 0;
  auto left = Quartic::Face::before<parts>(means);
  for (int i = 0; i < count; ++i) {
    const Floats* next = loaded_afresh(means + (i + 1) * parts);
    const auto right = Quartic::Face::before<parts>(next);
    shapes[i] = Quartic::unlimited(left, right);
    doubtful |= std::uint64_t{Quartic::may_need_limits(next[-parts], left, right)} << i;
    left = right;
  }
  std::array<Quartic::Bounded, cells_at_once> bounded;
  int k = 0;
  for (auto bits = doubtful; bits != 0; bits &= bits - 1) {
    const int i = std::countr_zero(bits);
    const Floats* cell = means + i * parts;
    bounded[k++] = Quartic::bounded(cell[-parts], cell[0], cell[parts], shapes[i]);
  }
  k = 0;
  for (auto bits = doubtful; bits != 0; bits &= bits - 1)
    shapes[std::countr_zero(bits)] = Quartic::monotonic(bounded[k++]);
}

// Adds `mass` to the row that each lane names, and `beyond` to the one after.
template <int Stride>
ALFVEN_INLINE void spread(Floats* target, Ints row, int rows, Floats mass, Floats beyond) {
  Floats carried{};
  for (int r = 0; r < rows; ++r, target += Stride) {
    *target += row == r ? mass : carried;
    carried = row == r ? beyond : Floats{};
  }
  *target += carried;
}

// Cuts each source cell where the edges of the target cells fall in it, and adds the pieces to
// those. The first cell's left edges lie at `edges` in the target, within the first `rows` cells.
// If `Rows` gives that number, the sums of the cells in reach stay in registers.
template <class Profile, int Rows>
ALFVEN_INLINE void cut_cells(const Floats* __restrict means, const typename Profile::Shape* shapes,
                             int count, Floats* __restrict to, Floats edges,
                             const Landing& landing) {
  const int rows = Rows > 0 ? Rows : landing.rows;
  const Floats drift = floats(landing.drift), inverse_stretch = floats(landing.inverse_stretch);
  std::array<Floats, Rows + 1> sums{};
  Floats passed{};
  for (int i = 0; i < count; ++i, to += parts, passed += 1) {
    const Floats mean = means[i * parts], edge = edges + drift * passed;
    const Ints row = __builtin_convertvector(edge, Ints);
    const Floats cut = (__builtin_convertvector(row + 1, Floats) - edge) * inverse_stretch;
    const auto mass_up_to = [&](Floats s) {
      const Floats inside = min(s, floats(1));
      return min(max(inside * mean + Profile::excess_up_to(shapes[i], inside), Floats{}), mean);
    };
    const Floats mass = mass_up_to(cut);
    Floats more = mean;
    if (any_less(cut, 1 - inverse_stretch)) [[unlikely]] {  // a stretched cell can reach into three
      more = max(mass_up_to(cut + inverse_stretch), mass);
      spread<parts>(to + parts, row, rows, Floats{}, mean - more);
    }
    if constexpr (Rows > 0) {
      sums[Rows] = -Floats{};  // which, unlike 0, the compiler need not add
      spread<1>(sums.data(), row, Rows, mass, more - mass);
      *to += sums[0];
      unrolled<Rows>([&](int r) { sums[r] = sums[r + 1]; });
    } else {
      spread<parts>(to, row, rows, mass, more - mass);
    }
  }
  unrolled<Rows>([&](int r) { to[r * parts] += sums[r]; });
}

// Takes the cells in stretches whose lowest edges land equally many whole cells further on.
template <class Profile>
ALFVEN_INLINE void remap_cells(const Floats* source, Floats* target, int first, int end,
                               const Landing& landing) {
  std::array<typename Profile::Shape, cells_at_once> shapes;
  find_shapes(source + first * parts, end - first, shapes.data());
  for (int i = first, count = 0; i < end; i += count) {
    const float drifted = landing.drift * static_cast<float>(i);
    const float least = landing.least_offset + drifted, lowest = std::floor(least);
    const float room = landing.drift > 0 ? lowest + 1 - least : least - lowest;
    const float speed = std::abs(landing.drift);
    count = end - i;
    if (speed * static_cast<float>(count - 1) > room) count = static_cast<int>(room / speed) + 1;
    const auto cut = [&]<int Rows>() ALFVEN_INLINE_LAMBDA {
      cut_cells<Profile, Rows>(source + i * parts, &shapes[i - first], count,
                               target + (i + static_cast<int>(lowest)) * parts,
                               landing.offsets + (drifted - lowest), landing);
    };
    if (landing.rows == 2) {
      cut.template operator()<2>();
    } else if (landing.rows == 3) {
      cut.template operator()<3>();
    } else {
      cut.template operator()<0>();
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
      remap_cells<Profile>(source, target, from, to, landing);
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
  f.resize_keeping_room(static_cast<int>(entries_.size()));
  for (int b = 0; b < f.size(); ++b) {
    f.keys()[b] = entries_[b].key;
    f.blocks()[b] = blocks_[entries_[b].block];
  }
  return swept_;
}

}  // namespace alfven::hybrid_vlasov
