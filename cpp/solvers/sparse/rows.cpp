#include "solvers/sparse/rows.hpp"

#include <algorithm>

#include "core/array.hpp"
#include "core/complex.hpp"

namespace alfven::sparse {
namespace {

template <class T>
Array<T> copy_of(std::span<const T> values) {
  Array<T> copy(std::ssize(values));
  std::ranges::copy(values, copy.data());
  return copy;
}

template <class Scalar>
class Rows final : public Layout {
 public:
  explicit Rows(const Csr& matrix)
      : starts_(copy_of(matrix.starts)),
        columns_(copy_of(matrix.columns)),
        values_(copy_of(matrix.values)) {}

  // Two sums, since one would wait on the latency of its additions.
  void multiply(Index begin, Index end, const double* x, double* y) const override {
    const auto* value = reinterpret_cast<const Scalar*>(values_.data());
    const auto* from = reinterpret_cast<const Scalar*>(x);
    const std::int32_t* column = columns_.data();
    for (Index row = begin; row < end; ++row) {
      Scalar even{}, odd{};
      long k = starts_[row];
      const long last = starts_[row + 1];
      for (; k + 1 < last; k += 2) {
        even += value[k] * from[column[k]];
        odd += value[k + 1] * from[column[k + 1]];
      }
      if (k < last) even += value[k] * from[column[k]];
      reinterpret_cast<Scalar*>(y)[row] = even + odd;
    }
  }

  const char* name() const override { return "rows"; }
  Index bytes() const override {
    return 8 * starts_.size() + 4 * columns_.size() + 8 * values_.size();
  }

 private:
  Array<long> starts_;
  Array<std::int32_t> columns_;
  Array<double> values_;
};

}  // namespace

std::unique_ptr<Layout> as_rows(const Csr& matrix) {
  if (matrix.width == 2) return std::make_unique<Rows<Complex>>(matrix);
  return std::make_unique<Rows<double>>(matrix);
}

}  // namespace alfven::sparse
