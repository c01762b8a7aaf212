// The small dense matrices of which a hierarchical one is made.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/lapack.hpp"

namespace alfven::hierarchical {

using lapack::gemm;
using lapack::Operand;
using lapack::transpose;
using lapack::View;

// Always aligned alike, since the order in which a BLAS adds may depend on the address. Views of
// it outlive a move.
class Dense : public View {
 public:
  Dense() = default;

  // With undefined contents.
  Dense(int height, int width)
      : View{nullptr, height, width, std::max(height, 1)},
        memory_(std::make_unique_for_overwrite<double[]>(size() + alignment)) {
    const auto address = reinterpret_cast<std::uintptr_t>(memory_.get()) / sizeof(double);
    data = memory_.get() + (alignment - address % alignment) % alignment;
  }

 private:
  static constexpr int alignment = 8;
  std::unique_ptr<double[]> memory_;
};

inline Dense zeros(int rows, int columns) {
  Dense result(rows, columns);
  std::fill_n(result.data, result.size(), 0.0);
  return result;
}

inline void assign(View to, View from) {
  for (int j = 0; j < from.columns; ++j) std::copy_n(from.column(j), from.rows, to.column(j));
}

inline Dense copy_of(View a) {
  Dense result(a.rows, a.columns);
  assign(result, a);
  return result;
}

inline Dense transpose_of(View a) {
  Dense result(a.columns, a.rows);
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < a.rows; ++i) result(j, i) = a(i, j);
  }
  return result;
}

inline Dense product_of(Operand a, Operand b) {
  Dense result(a.rows(), b.columns());
  gemm(1, a, b, 0, result);
  return result;
}

// Row i of the result is row rows[i] of a.
inline Dense gather_rows(View a, const int* rows, int count) {
  Dense result(count, a.columns);
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < count; ++i) result(i, j) = a(rows[i], j);
  }
  return result;
}

inline void scale_rows(View a, const double* factors) {
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < a.rows; ++i) a(i, j) *= factors[i];
  }
}

inline void scale_columns(View a, const double* factors) {
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < a.rows; ++i) a(i, j) *= factors[j];
  }
}

// c[rows] += alpha a b. Without a list, the rows are all of c's.
inline void add_to_rows(View c, const int* rows, double alpha, Operand a, Operand b) {
  if (rows == nullptr) return gemm(alpha, a, b, 1, c);
  const Dense product = product_of(a, b);
  for (int j = 0; j < product.columns; ++j) {
    for (int i = 0; i < product.rows; ++i) c(rows[i], j) += alpha * product(i, j);
  }
}

// a^T b[rows]
inline Dense project_rows(View a, View b, const int* rows) {
  if (rows == nullptr) return product_of(transpose(a), b);
  return product_of(transpose(a), gather_rows(b, rows, a.rows));
}

}  // namespace alfven::hierarchical
