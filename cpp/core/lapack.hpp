// BLAS and LAPACK on matrices stored by columns. They are SciPy's, so the core links to neither.
// Whoever calls from Python holds that library to one thread.
#pragma once

#include "core/threads.hpp"

namespace alfven::lapack {

// Like a span, it owns nothing and its constness does not reach the numbers.
struct View {
  double* data = nullptr;
  int rows = 0, columns = 0, stride = 1;

  double* column(int j) const { return data + Index{j} * stride; }
  double& operator()(int i, int j) const { return column(j)[i]; }
  View some_rows(int first, int count) const { return {data + first, count, columns, stride}; }
  View some_columns(int first, int count) const { return {column(first), rows, count, stride}; }
  Index size() const { return Index{rows} * columns; }
};

struct Operand {
  Operand(View matrix, bool transpose = false)  // NOLINT(google-explicit-constructor)
      : view(matrix), transposed(transpose) {}
  int rows() const { return transposed ? view.columns : view.rows; }
  int columns() const { return transposed ? view.rows : view.columns; }

  View view;
  bool transposed;
};

inline Operand transpose(View matrix) { return {matrix, true}; }

// Finds the routines. Call it, with the GIL, before any of them.
void load();

// c = alpha a b + beta c
void gemm(double alpha, Operand a, Operand b, double beta, View c);

// The lower triangle of a = L L^T becomes L. False if a is not positive definite.
bool cholesky(View a);

// In place, for a lower triangle without a zero on its diagonal.
void invert_triangle(View a);

// A symmetric matrix, given by its lower triangle, becomes its eigenvectors. The eigenvalues
// ascend. False if they were not found, as when a is not finite.
bool diagonalise(View a, double* eigenvalues);

}  // namespace alfven::lapack
