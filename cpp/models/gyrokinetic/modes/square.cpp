#include "models/gyrokinetic/modes/square.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "core/array.hpp"

namespace alfven::gyrokinetic {
namespace {

// A tile of the product stays in the registers, and its factors in the first cache.
constexpr int tile_packs = vector_registers >= 32 ? 3 : 2;
constexpr int tile_columns = vector_registers >= 32 ? 4 : 2;
constexpr int most_depth = 48, most_columns = 128;

struct Range {
  int first, end;
  int size() const { return end - first; }
};

// sum += a b, as four fused operations.
ALFVEN_INLINE void accumulate(ComplexPack& sum, const ComplexPack& a, Complex b) {
  sum.re += a.re * b.re;
  sum.im += a.re * b.im;
  sum.re -= a.im * b.im;
  sum.im += a.im * b.re;
}

// to += left right, with `right` as [column][depth].
template <int Packs, int Columns>
ALFVEN_INLINE void add_tile(ComplexPack* to, const ComplexPack* left, const Complex* right,
                            int depth, Index stride) {
  std::array<std::array<ComplexPack, Packs>, Columns> sums;
  const auto each = [](const auto& body) ALFVEN_INLINE_LAMBDA {
    unrolled<Columns>([&](int c) ALFVEN_INLINE_LAMBDA {
      unrolled<Packs>([&](int p) ALFVEN_INLINE_LAMBDA { body(c, p); });
    });
  };
  each([&](int c, int p) ALFVEN_INLINE_LAMBDA { store(sums[c][p], to[c * stride + p]); });
  for (int k = 0; k < depth; ++k, left += stride) {
    each([&](int c, int p)
             ALFVEN_INLINE_LAMBDA { accumulate(sums[c][p], left[p], right[c * depth + k]); });
  }
  each([&](int c, int p) ALFVEN_INLINE_LAMBDA { store(to[c * stride + p], sums[c][p]); });
}

// All rows from `pack` on, in tiles of this height and then of lower ones.
template <int Packs = tile_packs>
void add_product(Square a, Range pivots, Range columns, const Complex* right, int pack = 0) {
  const int depth = pivots.size(), stride = a.packs();
  for (; pack + Packs <= stride; pack += Packs) {
    const ComplexPack* left = a.column(pivots.first) + pack;
    ComplexPack* to = a.column(columns.first) + pack;
    Index c = 0;
    for (; c + tile_columns <= columns.size(); c += tile_columns) {
      add_tile<Packs, tile_columns>(to + c * stride, left, right + c * depth, depth, stride);
    }
    for (; c < columns.size(); ++c) {
      add_tile<Packs, 1>(to + c * stride, left, right + c * depth, depth, stride);
    }
  }
  if constexpr (Packs > 1) add_product<Packs - 1>(a, pivots, columns, right, pack);
}

// The columns of some pivots hold their row operations. This does those to other columns.
void apply_pivots(Square a, Range pivots, Range all_columns) {
  const auto parts_of = [](Range whole, int most, const auto& body) {
    for (int i = whole.first; i < whole.end; i += most)
      body(Range{i, std::min(i + most, whole.end)});
  };
  Complex* rows = thread_scratch<Complex, Square>(Index{pivots.size()} * most_columns);
  parts_of(all_columns, most_columns, [&](Range columns) {
    Complex* next = rows;
    parts_of(pivots, most_depth, [&](Range some) {
      for (int j = columns.first; j < columns.end; ++j) {
        ComplexPack* column = a.column(j);
        for (int k = some.first; k < some.end; ++k) {
          *next++ = entry(column, k);
          set_entry(column, k, {});
        }
      }
    });
    parts_of(pivots, most_depth, [&](Range some) {
      add_product(a, some, columns, rows + Index{some.first - pivots.first} * columns.size());
    });
  });
}

// Gauss-Jordan elimination of these columns, by halves, so that nearly all work is in products.
void eliminate(Square a, Range own) {
  if (own.size() == 1) {
    ComplexPack* column = a.column(own.first);
    const Complex factor = inverse(entry(column, own.first));
    if (!std::isfinite(dot(factor, factor))) throw std::domain_error("the shift is an eigenvalue");
    for (int k = 0; k < a.packs(); ++k) store(column[k], (-1.0 * factor) * column[k]);
    set_entry(column, own.first, factor);
    return;
  }
  const int half = own.size() > 4 ? (own.size() + 7) / 8 * 4 : own.size() / 2;
  const Range left{own.first, own.first + half}, right{left.end, own.end};
  eliminate(a, left);
  apply_pivots(a, left, right);
  eliminate(a, right);
  apply_pivots(a, right, left);
}

}  // namespace

void invert(Square a) {
  if (a.order > 0) eliminate(a, {0, a.order});
}

void multiply(Square a, const ComplexPack* x, ComplexPack* __restrict y) {
  const int packs = a.packs();
  std::fill_n(y, packs, ComplexPack{});
  for (int j = 0; j < a.order; ++j) {
    const Complex factor = entry(x, j);
    const ComplexPack* column = a.column(j);
    for (int k = 0; k < packs; ++k) {
      prefetch(column[k], 16);
      y[k] += factor * column[k];
    }
  }
}

}  // namespace alfven::gyrokinetic
