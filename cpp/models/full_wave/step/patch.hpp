// Components over a box of a rank's mesh, with rows that begin on a vector and a rim of zeros.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "core/array.hpp"
#include "core/box.hpp"
#include "core/lanes.hpp"
#include "parallel/ghosts.hpp"

namespace alfven::full_wave {

// Cells `first` to `end` along x, which are whole vectors.
struct Row {
  int first, end, y, z;

  ALFVEN_INLINE explicit operator bool() const { return first < end; }

  ALFVEN_INLINE Row within(const Box& box) const {
    const bool crosses = y >= box.low[1] && y < box.high[1] && z >= box.low[2] && z < box.high[2];
    const int from = std::max(first, box.low[0]);  // may be below 0
    return {from, crosses ? std::min(end, box.high[0]) : from, y, z};
  }
};

// The same along x alone, for a test within a loop.
class Span {
 public:
  Span() = default;
  Span(int first, int end) : first_(first), length_(std::max(end - first, 0)) {}

  ALFVEN_INLINE explicit operator bool() const { return length_ > 0; }
  ALFVEN_INLINE bool holds(Index x) const { return std::size_t(x - first_) < length_; }
  int first() const { return static_cast<int>(first_); }
  int end() const { return first() + static_cast<int>(length_); }

  Span within(Span other) const {
    return {std::max(first(), other.first()), std::min(end(), other.end())};
  }
  Span below(Span other) const { return {first(), std::min(end(), other.first())}; }
  Span above(Span other) const { return {std::max(first(), other.end()), end()}; }

  // The least that holds both.
  Span joined(Span other) const {
    if (!*this || !other) return other ? other : *this;
    return {std::min(first(), other.first()), std::max(end(), other.end())};
  }

 private:
  Index first_ = 0;
  std::size_t length_ = 0;
};

// Bit c of `present` says whether component c is stored.
template <class Real>
class Patch {
 public:
  static constexpr int width = Lanes<Real>::width, most_components = 12;

  Patch(const Box& cells, unsigned present, int dimensions)
      : cells_(cells),
        box_(cells.with(0, cells.low[0] / width * width,
                        (cells.high[0] + width - 1) / width * width)),
        present_(cells.size() > 0 ? present : 0) {
    // Odd numbers of cache lines keep rows and components out of each other's cache sets.
    constexpr Index line = 64 / sizeof(Real);
    const auto padded = [](Index size) { return ((size + line - 1) / line | 1) * line; };
    Index size = padded(box_.extent(0) + width), origin = line - box_.low[0];
    for (int axis = 1; axis < dimensions; ++axis) {
      stride_[axis] = size;
      origin += (1 - box_.low[axis]) * size;
      size = padded(size * (box_.extent(axis) + 2));
    }
    size = padded(size + line);
    values_ = Array<Real>(std::popcount(present_) * size);
    for (int c = 0, stored = 0; c < most_components; ++c) {
      if (has(c)) origin_[c] = origin + size * stored++;
    }
  }

  const Box& cells() const { return cells_; }
  const Box& box() const { return box_; }  // widened to whole vectors
  bool has(int component) const { return (present_ >> component & 1) != 0; }
  Index stride(int axis) const { return stride_[axis]; }
  Real* data() { return values_.data(); }
  void clear() { values_.clear(); }

  // Where all its components lie, for a halo in which `data` is this field.
  Storage storage(int field) const {
    const Index count = std::popcount(present_);
    if (count == 0) return {};
    return {field,
            cells_,
            origin_[std::countr_zero(present_)],
            stride_,
            {count, values_.size() / count}};
  }

  // Of x = 0 in a row, counted from `data`.
  ALFVEN_INLINE Index offset(int component, int y, int z) const {
    return origin_[component] + y * stride_[1] + z * stride_[2];
  }

  ALFVEN_INLINE Real* operator()(int component, const Row& row) {
    return values_.data() + offset(component, row.y, row.z);
  }

 private:
  Box cells_, box_;
  unsigned present_;
  std::array<Index, 3> stride_{1, 0, 0};
  std::array<Index, most_components> origin_{};
  Array<Real> values_;
};

}  // namespace alfven::full_wave
