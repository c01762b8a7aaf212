#include "solvers/hierarchical/packed.hpp"

#include <algorithm>
#include <array>

#include "core/array.hpp"
#include "core/simd.hpp"
#include "solvers/hierarchical/block.hpp"

namespace alfven::hierarchical {
namespace {

template <class T>
ALFVEN_INLINE Pack widened(const T* from) {
  Pack values;
  unrolled<lanes>([&](int lane) { values[lane] = from[lane]; });
  return values;
}

// y = A x, for m x n numbers by columns. Both kernels read past a column's end, and write whole
// vectors.
template <class T>
void times(const T* a, int m, int n, const double* x, double* y) {
  for (int i = 0; i < m; i += lanes) {
    std::array<Pack, 4> total{};
    int j = 0;
    for (; j + 4 <= n; j += 4) {
      unrolled<4>([&](int k) { total[k] += widened(a + Index{j + k} * m + i) * x[j + k]; });
    }
    for (; j < n; ++j) total[0] += widened(a + Index{j} * m + i) * x[j];
    store(y + i, (total[0] + total[1]) + (total[2] + total[3]));
  }
}

// y = A^T x
template <class T>
void transpose_times(const T* a, int m, int n, const double* x, double* y) {
  for (int j = 0; j < n; j += lanes) {
    std::array<Pack, lanes> total{};
    for (int i = 0; i < m; i += lanes) {
      const Pack part = first_lanes(load(x + i), m - i);
      unrolled<lanes>(
          [&](int k) { total[k] += widened(a + Index{std::min(j + k, n - 1)} * m + i) * part; });
    }
    store(y + j, sum_each(total.data()));
  }
}

// y += alpha B x, or y = B x, where both begin at the leaf. `work` has three parts of `room`.
template <class T>
void apply_leaf(const Packed::Leaf& leaf, const T* u, const int* list, double alpha,
                bool transposed, const double* x, double* y, bool replace, double* work, int room) {
  double *in = work, *inner = work + room, *out = inner + room;
  const int m = leaf.kept_rows, n = leaf.columns;
  const int inputs = transposed ? m : n, outputs = transposed ? n : m;
  if (transposed && list != nullptr) {
    for (int i = 0; i < m; ++i) in[i] = x[list[i]];
  } else {
    std::copy_n(x, inputs, in);
  }
  if (leaf.rank >= 0) {
    const T* v = u + Index{m} * leaf.rank;
    transpose_times(transposed ? u : v, inputs, leaf.rank, in, inner);
    times(transposed ? v : u, outputs, leaf.rank, inner, out);
  } else if (transposed) {
    transpose_times(u, m, n, in, out);
  } else {
    times(u, m, n, in, out);
  }
  if (replace) {
    std::copy_n(out, outputs, y);
  } else if (!transposed && list != nullptr) {
    for (int i = 0; i < m; ++i) y[list[i]] += alpha * out[i];
  } else {
    for (int i = 0; i < outputs; ++i) y[i] += alpha * out[i];
  }
}

}  // namespace

Packed::Packed(const Block& block, bool single) : longest_(std::max(block.t.size, block.s.size)) {
  Index count = 0;
  for_each_leaf(block, [&](const Block& leaf) {
    leaves_.push_back({leaf.t.begin - block.t.begin, leaf.t.size, leaf.s.begin - block.s.begin,
                       leaf.s.size, leaf.is_dense() ? -1 : leaf.u.columns, leaf.u.rows, count,
                       std::ssize(listed_)});
    listed_.insert(listed_.end(), leaf.rows.begin(), leaf.rows.end());
    count += leaves_.back().numbers();
  });
  leaves_.shrink_to_fit();
  listed_.shrink_to_fit();
  if (single) numbers_ = std::vector<float>();
  const auto fill = [&](auto& numbers) {
    numbers.reserve(count + lanes);
    for_each_leaf(block, [&](const Block& leaf) {
      numbers.insert(numbers.end(), leaf.u.data, leaf.u.data + leaf.u.size());
      numbers.insert(numbers.end(), leaf.v.data, leaf.v.data + leaf.v.size());
    });
    numbers.resize(count + lanes);
  };
  std::visit(fill, numbers_);
}

Index Packed::bytes(const Leaf& leaf) const {
  const auto width = std::visit([](const auto& numbers) { return sizeof(numbers[0]); }, numbers_);
  return static_cast<Index>(sizeof(Leaf) + sizeof(int) * leaf.listed() + width * leaf.numbers());
}

void Packed::apply(const Leaf& leaf, double alpha, bool transposed, View x, View y,
                   bool replace) const {
  const int room = longest_ + lanes;
  double* work = thread_scratch<double, Packed>(3 * Index{room});
  const int* list = leaf.listed() > 0 ? &listed_[leaf.first_listed] : nullptr;
  const int from = transposed ? leaf.row : leaf.column, to = transposed ? leaf.column : leaf.row;
  const auto with = [&](const auto& numbers) {
    for (int k = 0; k < x.columns; ++k) {
      apply_leaf(leaf, &numbers[leaf.first_number], list, alpha, transposed, &x(from, k), &y(to, k),
                 replace, work, room);
    }
  };
  std::visit(with, numbers_);
}

void Packed::multiply(double alpha, bool transposed, View x, View y) const {
  for (const Leaf& leaf : leaves_) apply(leaf, alpha, transposed, x, y, false);
}

void Packed::multiply_symmetric(View x, View y) const {
  for (const Leaf& leaf : leaves_) {
    apply(leaf, 1, false, x, y, false);
    if (leaf.row != leaf.column) apply(leaf, 1, true, x, y, false);
  }
}

void Packed::solve(bool transposed, View x) const {
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    const Leaf& leaf = leaves_[transposed ? leaves_.size() - 1 - i : i];
    apply(leaf, -1, transposed, x, x, leaf.row == leaf.column);
  }
}

}  // namespace alfven::hierarchical
