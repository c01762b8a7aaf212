// Where the nodes of one grid lie in memory and among the ranks. Only the spans of a row that hold
// nodes are stored, with a margin of zeros round them, so a hole costs neither memory nor time.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "core/floats.hpp"
#include "parallel/halo.hpp"

namespace alfven::poisson {

// The axes along which a grid keeps every other node of the finer one, as shifts of an index.
struct Halving {
  int x, y;
};

// The nodes of a whole grid that touch the domain, row by row.
struct NodeMask {
  int nx, ny;
  std::vector<std::uint8_t> nodes;

  const std::uint8_t* row(int y) const { return &nodes[Index{y} * nx]; }
  int count(int y) const;

  // A coarse node stands for the fine one in its place, and for those just above and to the right.
  NodeMask coarser(Halving halving) const;
};

struct Rows {
  int first, last;  // the last is not included
};

// Nodes first <= x < first + size of a row. Both are multiples of float_lanes.
struct Span {
  int first, size;
};

class Layout {
 public:
  // A grid is split in strips of rows, or whole on every rank. The gathering level is the first
  // whole one, of which each rank computes a strip from the level above.
  enum class Kind { split, gathering, whole };

  static constexpr int ghost_rows = 2;

  // Rank r's strip is rows bounds[r] to bounds[r + 1].
  Layout(const Communicator& comm, const NodeMask& mask, std::vector<int> bounds, Kind kind);

  Index size() const { return row_starts_.back(); }
  Rows rows() const { return rows_; }
  Rows strip() const;
  Kind kind() const { return kind_; }

  std::span<const Span> spans(int y) const {
    const int row = y - rows_.first;
    return std::span(spans_).subspan(first_spans_[row], first_spans_[row + 1] - first_spans_[row]);
  }

  // The place of a node. From a span's first, memory runs on to a vector beyond both its ends. So
  // it does in the rows nearby, and in those parts of the next grids that a transfer reads.
  Index at(int x, int y) const {
    return Index{vectors_[slot(x / float_lanes, y)]} * float_lanes + x % float_lanes;
  }

  // Fills `depth` ghost rows of a split grid. Collective.
  template <class T>
  void exchange(T* field, int depth = 1) const {
    if (kind_ == Kind::split) halos_[depth - 1].fill(std::span<T* const>(&field, 1));
  }

  // Joins the ranks' strips on the gathering level. Collective.
  void gather(float* field) const;

 private:
  Index slot(int vector, int y) const {
    return Index{y - rows_.first + ghost_rows} * width_ + vector + 1;
  }
  Index row_start(int y) const { return row_starts_[y - rows_.first + ghost_rows]; }
  void reserve_around(Span span, int y);
  Pattern ghost_pattern(int depth) const;

  const Communicator& comm_;
  std::vector<int> bounds_;
  Kind kind_;
  Rows rows_;
  int width_;  // of a row of `vectors_`
  std::vector<Span> spans_;
  std::vector<int> first_spans_, vectors_, strip_sizes_, strip_starts_;
  std::vector<Index> row_starts_;
  mutable std::array<Halo, ghost_rows> halos_;  // for each depth; only their buffers change
};

// Several fields on one layout, staggered so that their rows fall in different sets of the cache.
template <class T>
class Fields {
 public:
  Fields(const Layout& layout, int count)
      : stride_((layout.size() / page + 1) * page + 5 * 64 / Index{sizeof(T)}),
        values_(stride_ * count) {}

  T* operator[](int field) { return values_.data() + field * stride_; }
  const T* operator[](int field) const { return values_.data() + field * stride_; }

 private:
  static constexpr Index page = 4096 / sizeof(T);
  Index stride_;
  Array<T> values_;
};

}  // namespace alfven::poisson
