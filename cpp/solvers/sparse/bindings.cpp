// The sparse matrix, and the Krylov methods on it. Complex arrays come as views of doubles.

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include "core/python.hpp"
#include "solvers/cg.hpp"
#include "solvers/gmres.hpp"
#include "solvers/sparse/matrix.hpp"
#include "solvers/vectors.hpp"

namespace alfven::sparse {
namespace {

template <class T>
using Line = nb::ndarray<T, nb::ndim<1>, nb::c_contig>;

using Given = Line<const double>;
using Offsets = Line<const long>;
using CsrParts = std::tuple<Offsets, Line<const std::int32_t>, Given>;

// The caller keeps the array alive, so no argument may be converted.
template <class T>
std::span<T> span_of(const Line<T>& line) {
  return {line.data(), line.size()};
}

template <class T>
std::span<T> vector_of(const Matrix& matrix, const Line<T>& line) {
  if (std::cmp_not_equal(line.size(), matrix.doubles()))
    throw std::invalid_argument("wrong length");
  return span_of(line);
}

Array<double> padded(const Matrix& matrix, const Given& line) {
  Array<double> copy(matrix.padded_doubles());
  std::ranges::copy(vector_of(matrix, line), copy.data());
  return copy;
}

Csr csr_of(const CsrParts& parts, int width) {
  const auto& [starts, columns, values] = parts;
  return {span_of(starts), span_of(columns), span_of(values), width};
}

// The preconditioner is an array of weights, or a Python function(residual, correction).
class SparseSystem final : public HermitianSystem {
 public:
  SparseSystem(Matrix& matrix, nb::handle preconditioner)
      : matrix_(matrix), function_(preconditioner) {
    if (!nb::isinstance<nb::callable>(preconditioner))
      weights_ = padded(matrix, nb::cast<Given>(preconditioner, false));
  }

  void apply(std::span<double> x, std::span<double> product) override {
    heed_interrupts();
    matrix_.multiply(x.data(), product.data());
  }

  double apply_and_dot(std::span<double> x, std::span<double> product) override {
    heed_interrupts();
    return matrix_.multiply(x.data(), product.data(), true);
  }

  std::span<double> diagonal_preconditioner() override { return weights_.doubles(); }

  void precondition(std::span<double> residual, std::span<double> correction) override {
    if (weights_.size() == 0) {
      const nb::gil_scoped_acquire python;
      const auto shown = [&](std::span<double> values) {
        const nb::ndarray<nb::numpy, double> array(values.data(),
                                                   {static_cast<std::size_t>(matrix_.doubles())});
        return nb::cast(array, nb::rv_policy::reference);
      };
      function_(shown(residual), shown(correction));
      return;
    }
    const Pack *weight = packs(weights_.doubles()), *from = packs(residual);
    Pack* to = packs(correction);
    for_each_block(weights_.size() / lanes, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        to[i] = complex_weights_ ? pair_products(weight[i], from[i]) : weight[i] * from[i];
      }
    });
  }

  void take_weights_as_complex() { complex_weights_ = true; }

 private:
  using Clock = std::chrono::steady_clock;

  void heed_interrupts() {
    if (Clock::now() < next_look_) return;
    next_look_ = Clock::now() + std::chrono::milliseconds(200);
    const nb::gil_scoped_acquire python;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }

  Matrix& matrix_;
  nb::handle function_;
  Array<double> weights_;
  bool complex_weights_ = false;
  Clock::time_point next_look_;
};

// Runs method(system, b, x) without the GIL, and puts the solution in `x`.
template <class Method>
std::pair<KrylovOutcome, int> run(Matrix& matrix, nb::handle preconditioner, const Given& b,
                                  const Line<double>& x, const Method& method) {
  SparseSystem system(matrix, preconditioner);
  Array<double> right_side = padded(matrix, b), solution(matrix.padded_doubles());
  const std::span<double> result = vector_of(matrix, x);
  const nb::gil_scoped_release unlocked;
  const auto report = method(system, right_side.doubles(), solution.doubles());
  std::copy_n(solution.data(), result.size(), result.begin());
  return {report.outcome, report.iterations};
}

auto cg(Matrix& matrix, nb::handle preconditioner, const Given& b, const Line<double>& x,
        double tolerance, int max_iterations, bool single_reduction) {
  const CgOptions options{tolerance, max_iterations, single_reduction};
  return run(matrix, preconditioner, b, x, [&](SparseSystem& system, auto r, auto solution) {
    return conjugate_gradients(matrix.comm(), system, options, r, solution);
  });
}

auto gmres(Matrix& matrix, nb::handle preconditioner, const Given& b, const Line<double>& x,
           double tolerance, int max_iterations, int restart, bool reorthogonalise) {
  const bool complex = matrix.width() == 2;
  Gmres solver(matrix.comm(), matrix.padded_doubles(),
               {tolerance, max_iterations, restart, complex, reorthogonalise});
  return run(matrix, preconditioner, b, x, [&](SparseSystem& system, auto r, auto solution) {
    if (complex) system.take_weights_as_complex();
    return solver.solve(system, r, solution);
  });
}

}  // namespace

void bind(nb::module_& m) {
  nb::class_<Matrix>(m, "SparseMatrix")
      .def(
          "__init__",
          [](Matrix* self, MPI_Fint comm, const CsrParts& own, const CsrParts& other, int width,
             const std::array<Offsets, 3>& ghosts) {
            new (self)
                Matrix(Communicator::borrowed(comm), csr_of(own, width), csr_of(other, width),
                       {span_of(ghosts[0]), span_of(ghosts[1]), span_of(ghosts[2])});
          },
          "comm"_a, "own"_a.noconvert(), "other"_a.noconvert(), "width"_a, "ghosts"_a.noconvert())
      .def("share_out", &Matrix::share_out)
      .def(
          "multiply",
          [](Matrix& self, const Given& x, const Line<double>& y) {
            self.multiply(vector_of(self, x).data(), vector_of(self, y).data());
          },
          "x"_a.noconvert(), "y"_a.noconvert())
      .def_prop_ro("layout", [](const Matrix& self) { return self.layout().name(); })
      .def_prop_ro("bytes", [](const Matrix& self) { return self.layout().bytes(); })
      .def("cg", cg, "preconditioner"_a, "b"_a, "x"_a.noconvert(), "tolerance"_a,
           "max_iterations"_a, "single_reduction"_a)
      .def("gmres", gmres, "preconditioner"_a, "b"_a, "x"_a.noconvert(), "tolerance"_a,
           "max_iterations"_a, "restart"_a, "reorthogonalise"_a);
}

}  // namespace alfven::sparse
