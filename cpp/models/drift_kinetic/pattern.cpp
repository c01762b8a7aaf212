#include "models/drift_kinetic/pattern.hpp"

#include "core/python.hpp"
#include "parallel/forecast.hpp"

namespace alfven::drift_kinetic {
namespace {

// The predictor and the corrector each solve for the field. The feet are taken to lie within one
// cell of v from their nodes.
StepPattern step_pattern(int nr, int ntheta, int nz, int nv, bool split, int ranks, int width) {
  Mesh mesh{};
  std::tie(mesh.nr, mesh.ntheta, mesh.nz, mesh.nv) = std::tuple(nr, ntheta, nz, nv);
  const auto forecast = [=](Forecast& to) {
    const Patterns patterns{mesh, ranks, to.grid.rank, width};
    to.reduce("density sum", double(patterns.strides.plane * nz * width), 2);
    if (split) {
      const TransposeLayout transpose = patterns.transpose();
      for (int k = 0; k < transpose.most_columns(); ++k) {
        to.add(transpose.in_place(k, 0));
        to.add(transpose.in_place(k, 0).reversed());
      }
    } else {
      to.reduce("reduction", 1, 2);
      for (const int side : {-1, 1}) to.add(patterns.spline_solve(side, 0, 0, 1), nz + 3);
      to.add(patterns.spline_halo(1));
    }
  };
  return {{{"v", ranks}}, forecast};
}

}  // namespace

void bind_pattern(nanobind::module_& m) {
  using nanobind::literals::operator""_a;
  m.def("step_pattern", step_pattern, "nr"_a, "ntheta"_a, "nz"_a, "nv"_a, "split"_a, "ranks"_a,
        "width"_a, "The messages of a step.");
}

}  // namespace alfven::drift_kinetic
