// One grid of the multigrid cycle, in single precision. Its symmetric nine-point operator is kept
// as
//   (A u)_i = leak_i u_i + sum_j w_ij (u_i - u_j),
// where the leak is the coupling to fixed potentials. A stored diagonal would round to a leak of
// its own, which on an island of large coefficient is larger than the true one.
// A node that is no unknown has neither couplings nor a leak.
#pragma once

#include <array>
#include <cstring>
#include <utility>

#include "core/lanes.hpp"
#include "solvers/poisson/layout.hpp"

namespace alfven::poisson {

// Values on the nodes round a centre, at offsets of at most RX and RY.
template <class T, int RX = 1, int RY = 1>
struct Patch {
  std::array<T, (2 * RX + 1) * (2 * RY + 1)> values;

  ALFVEN_INLINE T& operator()(int dx, int dy) { return values[(dy + RY) * (2 * RX + 1) + dx + RX]; }
  ALFVEN_INLINE const T& operator()(int dx, int dy) const {
    return values[(dy + RY) * (2 * RX + 1) + dx + RX];
  }
};

// body(dx, dy) for each of those offsets, unrolled.
template <int RX = 1, int RY = 1, class Body>
ALFVEN_INLINE void for_each_offset(const Body& body) {
  unrolled<(2 * RX + 1) * (2 * RY + 1)>(
      [&](int k) ALFVEN_INLINE_LAMBDA { body(k % (2 * RX + 1) - RX, k / (2 * RX + 1) - RY); });
}

// The places of node (x, y) and of those up to R rows below and above it.
template <int R = 1>
struct Column : Patch<Index, 0, R> {
  ALFVEN_INLINE Column(const Layout& layout, int x, int y) {
    for (int dy = -R; dy <= R; ++dy) (*this)(0, dy) = layout.at(x, y + dy);
  }
  ALFVEN_INLINE Index operator[](int dy) const { return (*this)(0, dy); }
};

// Rounds `lanes` doubles to floats.
ALFVEN_INLINE void narrow(float* to, Pack values) {
  using Half [[gnu::vector_size(sizeof(Pack) / 2)]] = float;
  const Half rounded = __builtin_convertvector(values, Half);
  std::memcpy(to, &rounded, sizeof rounded);
}

// A row of the matrix has the couplings w round its centre, and the leak in it.
template <class T>
ALFVEN_INLINE T diagonal_of(const Patch<T>& row) {
  const auto line = [&](int dy)
                        ALFVEN_INLINE_LAMBDA { return row(-1, dy) + row(0, dy) + row(1, dy); };
  return line(-1) + line(0) + line(1);
}

struct Stencil {
  const float *east, *north, *north_east, *north_west, *leak;

  // The matrix row of the node at `here`, as read(address) gives its entries.
  template <class Read>
  ALFVEN_INLINE auto row(Index below, Index here, const Read& read) const {
    return Patch<decltype(read(leak))>{
        {read(north_east + below - 1), read(north + below), read(north_west + below + 1),
         read(east + here - 1), read(leak + here), read(east + here), read(north_west + here),
         read(north + here), read(north_east + here)}};
  }
};

struct Level {
  enum Field { east, north, north_east, north_west, leak, right_side, solution, residual, count };

  Level(Layout where, Halving from_finer)
      : layout(std::move(where)),
        halving(from_finer),
        fields(layout, count),
        weights(layout, (2 * halving.x + 1) * (2 * halving.y + 1) - 1) {}

  Stencil stencil() const {
    return {fields[east], fields[north], fields[north_east], fields[north_west], fields[leak]};
  }

  ALFVEN_INLINE void set_row(Index here, const Patch<Pack>& row) {
    narrow(fields[east] + here, row(1, 0));
    narrow(fields[north] + here, row(0, 1));
    narrow(fields[north_east] + here, row(1, 1));
    narrow(fields[north_west] + here, row(-1, 1));
    narrow(fields[leak] + here, row(0, 0));
  }

  // Gives other ranks what they need of a field that this one has set on its strip.
  void share(float* field) const {
    layout.gather(field);
    layout.exchange(field, Layout::ghost_rows);
  }

  void share_stencil() {
    for (int field = east; field <= leak; ++field) share(fields[field]);
  }

  // The share of a node's value that goes to the finer grid's node at this offset from it.
  float* weight(int dx, int dy) {
    const int width = 2 * halving.x + 1, k = dy * width + dx;
    return weights[k + halving.y * width + halving.x - (k > 0 ? 1 : 0)];
  }

  Layout layout;
  Halving halving;
  Fields<float> fields, weights;
};

}  // namespace alfven::poisson
