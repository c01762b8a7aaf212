// The two sweeps of block LU for one right-hand side; see block_lu.py. They read each number once,
// so only memory counts. BLAS cannot ask for the next block early, and reaches half this speed.

#include <algorithm>
#include <complex>
#include <stdexcept>
#include <type_traits>

#include "core/python.hpp"
#include "solvers/vectors.hpp"

namespace alfven {
namespace {

constexpr int group = 8;  // columns that are read side by side

// y -= a x in rows begin to end, for `Count` columns of this height. Asks for the numbers that lie
// `ahead` of those.
template <int Count, class Scalar>
void subtract(const Scalar* a, Index height, const Scalar* x, Index begin, Index end, Index ahead,
              Scalar* y) {
  constexpr int width = sizeof(Pack) / sizeof(Scalar);
  Pack real[Count], imaginary[Count];
  unrolled<Count>([&](int k) {
    real[k] = broadcast(std::real(x[k]));
    imaginary[k] = broadcast(std::imag(x[k]));
  });
  Index row = begin;
  for (; row + width <= end; row += width) {
    auto* target = reinterpret_cast<double*>(y + row);
    Pack sum = load(target), turned{};
    unrolled<Count>([&](int k) ALFVEN_INLINE_LAMBDA {
      __builtin_prefetch(a + k * height + row + ahead, 0, 2);
      const Pack column = load(reinterpret_cast<const double*>(a + k * height + row));
      sum -= column * real[k];
      if constexpr (!std::is_same_v<Scalar, double>) turned += column * imaginary[k];
    });
    store(target, sum - pairs_times_i(turned));
  }
  for (; row < end; ++row) {
    for (int k = 0; k < Count; ++k) y[row] -= a[k * height + row] * x[k];
  }
}

template <class Scalar>
void subtract_product(const Scalar* a, Index height, Index columns, const Scalar* x, Scalar* y) {
  Index j = 0;
  for (; j + group <= columns; j += group) {
    subtract<group>(a + j * height, height, x + j, 0, height, group * height, y);
  }
  for (; j < columns; ++j) subtract<1>(a + j * height, height, x + j, 0, height, 0, y);
}

// y = (P L U)^-1 y, with the factors as LAPACK's GETRF leaves them and pivots counted from 0.
template <class Scalar>
void divide(const Scalar* lu, const int* pivots, Index n, Scalar* y) {
  for (Index i = 0; i < n; ++i) std::swap(y[i], y[pivots[i]]);
  for (Index first = 0; first < n; first += group) {
    const Index end = std::min(first + group, n);
    for (Index j = first; j < end; ++j) {
      __builtin_prefetch(lu + (j + group) * n + end + group - 1, 0, 2);
      for (Index i = j + 1; i < end; ++i) y[i] -= lu[j * n + i] * y[j];
    }
    if (end < n) subtract<group>(lu + first * n, n, y + first, end, n, group * n, y);
  }
  for (Index end = n; end > 0; end -= group) {
    const Index first = std::max(end - group, Index{0});
    for (Index j = end - 1; j >= first; --j) {
      y[j] /= lu[j * n + j];
      for (Index i = first; i < j; ++i) y[i] -= lu[j * n + i] * y[j];
    }
    if (first > 0) subtract<group>(lu + first * n, n, y + first, 0, first, -group * n, y);
  }
}

template <class T>
using Line = nb::ndarray<T, nb::ndim<1>, nb::c_contig>;

// Block row i begins at 3 size^2 i in the store, with L, the factors of D, and G in turn, by
// columns. The first has no L, and the last no G and perhaps fewer rows. Turns b into x.
template <class Scalar>
void block_sweeps(const Line<const Scalar>& store, const Line<const int>& pivots, Index size,
                  const Line<Scalar>& b) {
  const auto rows = static_cast<Index>(b.size());
  if (size < 1 || size > rows || pivots.size() != b.size() || store.size() != 3 * size * b.size()) {
    throw std::invalid_argument("the factors do not fit the vector");
  }
  Scalar* x = b.data();
  for (Index top = 0; top < rows; top += size) {
    const Index height = std::min(size, rows - top), before = top > 0 ? size : 0;
    const Scalar* lower = store.data() + 3 * size * top;
    subtract_product(lower, height, before, x + top - before, x + top);
    divide(lower + height * before, pivots.data() + top, height, x + top);
  }
  for (Index next = (rows - 1) / size * size; next > 0; next -= size) {
    const Index top = next - size;
    const Scalar* upper = store.data() + 3 * size * top + (top > 0 ? 2 : 1) * size * size;
    subtract_product(upper, size, std::min(size, rows - next), x + next, x + top);
  }
}

}  // namespace

void bind_block_sweeps(nb::module_& m) {
  const auto exactly = nb::arg().noconvert();
  m.def("block_sweeps", block_sweeps<double>, exactly, exactly, exactly, exactly);
  m.def("block_sweeps", block_sweeps<std::complex<double>>, exactly, exactly, exactly, exactly);
}

}  // namespace alfven
