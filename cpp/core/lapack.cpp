#include "core/lapack.hpp"

#include <nanobind/nanobind.h>

#include <stdexcept>
#include <string>
#include <string_view>

#include "core/array.hpp"

namespace alfven::lapack {
namespace {

namespace nb = nanobind;

using Letter = const char*;
using Count = const int*;
using Given = const double*;

void (*dgemm)(Letter, Letter, Count, Count, Count, Given, Given, Count, Given, Count, Given,
              double*, Count);
void (*dgemv)(Letter, Count, Count, Given, Given, Count, Given, Count, Given, double*, Count);
void (*dpotrf)(Letter, Count, double*, Count, int*);
void (*dtrtri)(Letter, Letter, Count, double*, Count, int*);
void (*dsyev)(Letter, Letter, Count, double*, Count, double*, double*, Count, int*);

// Cython exports each function in a capsule, whose name is its signature.
template <class Function>
void find(const char* module, const char* name, Function*& function) {
  const nb::object capsule = nb::module_::import_(module).attr("__pyx_capi__")[name];
  const char* signature = PyCapsule_GetName(capsule.ptr());
  if (signature == nullptr) throw nb::python_error();
  if (std::string_view(signature).find(" int *") == std::string_view::npos) {
    throw std::runtime_error(std::string("SciPy's ") + name + " does not take 32-bit integers");
  }
  function = reinterpret_cast<Function*>(PyCapsule_GetPointer(capsule.ptr(), signature));
}

Letter letter(Operand a) { return a.transposed ? "T" : "N"; }

}  // namespace

void load() {
  if (dsyev != nullptr) return;
  find("scipy.linalg.cython_blas", "dgemm", dgemm);
  find("scipy.linalg.cython_blas", "dgemv", dgemv);
  find("scipy.linalg.cython_lapack", "dpotrf", dpotrf);
  find("scipy.linalg.cython_lapack", "dtrtri", dtrtri);
  find("scipy.linalg.cython_lapack", "dsyev", dsyev);
}

void gemm(double alpha, Operand a, Operand b, double beta, View c) {
  const int inner = a.columns(), step = 1;
  if (c.size() == 0 || (inner == 0 && beta == 1)) return;
  if (c.columns == 1 && !b.transposed && inner > 0) {
    dgemv(letter(a), &a.view.rows, &a.view.columns, &alpha, a.view.data, &a.view.stride,
          b.view.data, &step, &beta, c.data, &step);
  } else {
    dgemm(letter(a), letter(b), &c.rows, &c.columns, &inner, &alpha, a.view.data, &a.view.stride,
          b.view.data, &b.view.stride, &beta, c.data, &c.stride);
  }
}

bool cholesky(View a) {
  int info = 0;
  dpotrf("L", &a.rows, a.data, &a.stride, &info);
  return info == 0;
}

void invert_triangle(View a) {
  int info = 0;
  dtrtri("L", "N", &a.rows, a.data, &a.stride, &info);
}

bool diagonalise(View a, double* eigenvalues) {
  struct Work;
  const int room = 3 * a.rows + 1;
  int info = 0;
  dsyev("V", "L", &a.rows, a.data, &a.stride, eigenvalues, thread_scratch<double, Work>(room),
        &room, &info);
  return info == 0;
}

}  // namespace alfven::lapack
