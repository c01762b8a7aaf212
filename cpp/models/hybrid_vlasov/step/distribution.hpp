// One population's f in one cell: blocks of 4 x 4 x 4 values in the order of their keys. The
// geometry follows from the key, and the whole is one piece of memory, so it travels as it is.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <vector>

#include "core/box.hpp"
#include "core/floats.hpp"

namespace alfven::hybrid_vlasov {

// A plane of a block is 16 values, in this many vectors.
inline constexpr int parts = 16 / float_lanes;

struct alignas(64) Block {
  std::array<Floats, 4 * parts> vectors;  // [vz][vy][vx]

  const float* values() const { return reinterpret_cast<const float*>(vectors.data()); }
  float* values() { return reinterpret_cast<float*>(vectors.data()); }

  ALFVEN_INLINE Floats largest() const {
    Floats most = abs(vectors[0]);
    unrolled<4 * parts - 1>([&](int i) { most = max(most, abs(vectors[i + 1])); });
    return most;
  }
  ALFVEN_INLINE bool exceeds(float bound) const { return any_less(floats(bound), largest()); }

  ALFVEN_INLINE void add_to(WideSum& total) const {
    for (const Floats& vector : vectors) total.add(vector);
  }
};

inline constexpr Block empty_block{};

// A block that stays below this share of the threshold is not worth a sweep, and counts as deleted.
inline constexpr float negligible = 1e-5F;

// A block's place, with vz slowest.
using Key = std::uint32_t;
inline constexpr int key_bits = 8, most_blocks_along = 1 << key_bits;
inline constexpr Key no_key = ~Key{0};

constexpr Key key_of(const Point& place) {
  return place[2] << 2 * key_bits | place[1] << key_bits | place[0];
}
constexpr int place_of(Key key, int axis) {
  return static_cast<int>(key >> axis * key_bits) % most_blocks_along;
}

// Along an axis, the place in its block of each lane of vector `vector`.
ALFVEN_INLINE Floats place_in_block(int vector, int axis) {
  Ints value;
  unrolled<float_lanes>([&](int lane) { value[lane] = lane; });
  return __builtin_convertvector((value + vector * float_lanes) >> 2 * axis & 3, Floats);
}

class Distribution {
 public:
  static constexpr std::size_t bytes_per_block = sizeof(Block) + sizeof(Key);

  int size() const { return size_; }
  Block* blocks() { return reinterpret_cast<Block*>(memory_.get()); }
  const Block* blocks() const { return reinterpret_cast<const Block*>(memory_.get()); }
  std::span<Key> keys() { return {reinterpret_cast<Key*>(blocks() + size_), std::size_t(size_)}; }
  std::span<const Key> keys() const {
    return {reinterpret_cast<const Key*>(blocks() + size_), std::size_t(size_)};
  }
  std::span<std::byte> bytes() { return {memory_.get(), size_ * bytes_per_block}; }

  // The contents become undefined. The slack lets the count fluctuate with no allocation.
  void resize(int size) {
    size_ = size;
    if (suits(size)) return;
    capacity_ = size + size / 8 + 4;
    memory_.reset();
    memory_.reset(static_cast<std::byte*>(
        std::aligned_alloc(alignof(Block), (capacity_ * bytes_per_block / 64 + 1) * 64)));
    if (!memory_) throw std::bad_alloc();
  }

  bool suits(int size) const { return size <= capacity_ && capacity_ <= size + size / 2 + 32; }

  // For a count that will soon rise again. If the blocks have room they stay, but not the keys.
  void resize_keeping_room(int size) {
    if (size > capacity_) resize(size);
    size_ = size;
  }

  std::span<std::byte> room_for(std::size_t byte_count) {
    resize(static_cast<int>(byte_count / bytes_per_block));
    return bytes();
  }

  void assign(std::span<const Key> new_keys, const Block* new_blocks) {
    resize(static_cast<int>(new_keys.size()));
    std::copy_n(new_blocks, size_, blocks());
    std::ranges::copy(new_keys, keys().begin());
  }

  void assign(const Distribution& other) { assign(other.keys(), other.blocks()); }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };
  std::unique_ptr<std::byte, Free> memory_;
  int size_ = 0, capacity_ = 0;
};

// Reads several distributions side by side, in the order of the keys.
class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(const Distribution& f, Key first = 0) {
    const auto keys = f.keys();
    const auto skipped = std::ranges::lower_bound(keys, first) - keys.begin();
    key_ = keys.data() + skipped;
    end_ = keys.data() + keys.size();
    block_ = f.blocks() + skipped;
  }

  Key key() const { return key_ == end_ ? no_key : *key_; }

  // The block of a key that is not beyond the cursor's own, if there is one. Moves past it.
  ALFVEN_INLINE const Block* take(Key wanted) {
    if (key() != wanted) return nullptr;
    ++key_;
    return block_++;
  }

 private:
  const Key *key_ = nullptr, *end_ = nullptr;
  const Block* block_ = nullptr;
};

// A thread's distribution under construction, one for each `Tag`.
class Draft {
 public:
  template <class Tag>
  static Draft& begin() {
    thread_local Draft draft;
    draft.keys.clear();
    return draft;
  }

  // Its values are undefined.
  ALFVEN_INLINE Block& add(Key key) {
    if (keys.size() == blocks.size()) blocks.resize(blocks.size() * 5 / 4 + 64);
    keys.push_back(key);
    return blocks[keys.size() - 1];
  }

  void write_to(Distribution& f) const { f.assign(keys, blocks.data()); }

  std::vector<Key> keys;
  std::vector<Block> blocks;
};

}  // namespace alfven::hybrid_vlasov
