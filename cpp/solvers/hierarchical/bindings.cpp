// Hierarchical factors and inverses. Python checks the matrix, and scales it to a unit diagonal.

#include <algorithm>

#include "core/python.hpp"
#include "solvers/hierarchical/inverse.hpp"

namespace alfven::hierarchical {
namespace {

// From here up, rounding to single precision is small beside the truncation.
constexpr double least_single_eps = 1e-6;

template <class T>
using Table = nb::ndarray<T, nb::c_contig>;

// The caller keeps the array alive.
template <class T>
std::span<T> flat(const Table<T>& table) {
  return {table.data(), table.size()};
}

// One array of a SciPy matrix.
template <class T>
std::span<T> flat(nb::handle array) {
  return flat(nb::cast<Table<T>>(array, false));
}

Graph graph_of(nb::handle matrix) {
  return {flat<const std::int32_t>(matrix.attr("indptr")),
          flat<const std::int32_t>(matrix.attr("indices"))};
}

class Matrix {
 public:
  Matrix(nb::handle matrix, const Table<const double>& coordinates, int nmin, bool dissect) {
    const Graph graph = graph_of(matrix);
    const std::span<const double> numbers = flat(coordinates);
    if (std::ssize(numbers) != Index{graph.size()} * most_axes)
      throw nb::value_error("coordinates");
    const nb::gil_scoped_release unlocked;
    const auto* points = reinterpret_cast<const Point*>(numbers.data());
    tree_ = cluster(graph, {points, numbers.size() / most_axes}, nmin, dissect);
  }

  const ClusterTree& tree() const { return tree_; }
  int negative_pivots() const { return negative_pivots_; }

  void compute(nb::handle matrix, double eps, double eta, bool stabilise, bool definite,
               bool inverse, const nb::typed<nb::callable, void()>& watch) {
    lapack::load();
    const Entries entries(graph_of(matrix), flat<const double>(matrix.attr("data")), tree_);
    Team team([&] {
      const nb::gil_scoped_acquire python;
      watch();
    });
    const nb::gil_scoped_release unlocked;
    team.run([&] {
      const Finish finish = [&](Block& block) { pack(team, block, eps >= least_single_eps); };
      factors_ =
          factorise(team, {eps, eta, stabilise, &entries}, definite, inverse ? nullptr : finish);
      negative_pivots_ = static_cast<int>(std::ranges::count(factors_.signs, -1.0));
      if (inverse) inverse_ = invert(team, {eps, eta}, std::move(factors_));
      finish(inverse ? *inverse_ : *factors_.lower);
    });
  }

  // Solves in place, for vectors that follow each other, in the tree's order.
  void solve(const Table<double>& vectors) const {
    const std::span<double> numbers = flat(vectors);
    const int size = tree_.root.size;
    const View given{numbers.data(), size, static_cast<int>(numbers.size() / size), size};
    const nb::gil_scoped_release unlocked;
    Dense x = copy_of(given);
    Team team;
    team.run([&] {
      if (inverse_) {
        const Dense b = std::exchange(x, zeros(size, x.columns));
        multiply_symmetric(team, *inverse_, b, x);
      } else {
        solve_lower(team, *factors_.lower, x);
        scale_rows(x, factors_.signs.data());
        solve_upper(team, *factors_.lower, x);
      }
    });
    assign(given, x);
  }

  // Six numbers for each: first row, rows, first column, columns, rank or -1 if dense, and bytes.
  nb::bytes leaves() const {
    std::vector<std::int64_t> table;
    for_each_leaf(inverse_ ? *inverse_ : *factors_.lower, [&](const Block& block) {
      for (const Packed::Leaf& leaf : block.packed->leaves()) {
        table.insert(table.end(), {block.t.begin + leaf.row, leaf.rows, block.s.begin + leaf.column,
                                   leaf.columns, leaf.rank, block.packed->bytes(leaf)});
      }
    });
    return nb::bytes(table.data(), table.size() * sizeof(std::int64_t));
  }

 private:
  ClusterTree tree_;
  Factors factors_;
  BlockPointer inverse_;
  int negative_pivots_ = 0;
};

}  // namespace

void bind(nb::module_& m) {
  const nb::exception<NotDefinite> not_definite(m, "NotDefinite");
  nb::class_<Matrix>(m, "HierarchicalMatrix")
      .def(nb::init<nb::handle, const Table<const double>&, int, bool>(), "matrix"_a,
           "coordinates"_a, "nmin"_a, "dissect"_a)
      .def("order",
           [](const Matrix& self) {
             return nb::bytes(self.tree().order.data(), self.tree().order.size() * sizeof(int));
           })
      .def("first_parts",
           [](const Matrix& self) {
             std::vector<int> sizes;
             for (const Cluster& part : self.tree().root.children) sizes.push_back(part.size);
             return sizes;
           })
      .def("near_field", [](const Matrix& self, double eta,
                            double enough) { return near_field(self.tree().root, eta, enough); })
      .def("compute", &Matrix::compute, "matrix"_a, "eps"_a, "eta"_a, "stabilise"_a, "definite"_a,
           "inverse"_a, "watch"_a)
      .def("solve", &Matrix::solve, "vectors"_a.noconvert())
      .def("leaves", &Matrix::leaves)
      .def_prop_ro("negative_pivots", &Matrix::negative_pivots);
  m.def(
      "measure_from_landmarks",
      [](nb::handle matrix, const Table<int>& landmarks, const Table<int>& distances) {
        measure_from_landmarks(graph_of(matrix), flat(landmarks), flat(distances));
      },
      "matrix"_a, "landmarks"_a.noconvert(), "distances"_a.noconvert());
}

}  // namespace alfven::hierarchical
