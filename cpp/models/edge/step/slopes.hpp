// The slopes of a quantity along the rows and the columns, in each cell. Their mean gives the
// tangential derivative that a slanted face needs, and their limited blend gives convection its
// second order.
#pragma once

#include "core/array.hpp"
#include "models/edge/step/mesh.hpp"

namespace alfven::edge {

// Of a positive quantity they are relative, which is like taking those of its logarithm.
struct Slopes {
  std::array<ConstValues, directions> mean, limited;

  double tangential(const Face& face) const { return face.between(mean[1 - face.direction]); }

  // The change from the upwind cell's centre to an interior face.
  double rise(const Face& face, double flow) const {
    const ConstValues slope = limited[face.direction];
    return face.distance *
           (flow > 0 ? slope[face.low] * face.weight : slope[face.high] * (face.weight - 1));
  }

  // A positive quantity at a face, over its value in the upwind cell.
  double raised(const Face& face, double flow) const {
    const double x = face.interior() ? rise(face, flow) : 0;
    return 1 + x + x * x / 2;
  }
};

// Van Albada's limiter, which Newton's method can differentiate. It leaves alone slopes well below
// `gentle`.
inline double limited_slope(double a, double b, double gentle) {
  const double square = gentle * gentle;
  return (a * b + square) * (a + b) / (a * a + b * b + 2 * square);
}

// Fills in the rows from `first` on. `jump` gives the difference across an interior face, and
// `unit` is a large one. A cell on a boundary keeps a limited slope of 0.
template <class Jump>
void find_slopes(const Mesh& mesh, const Jump& jump, double unit, int first, Rows& mean,
                 Rows* limited) {
  constexpr double smooth = 0.02;
  double* jumps = thread_scratch<double, Slopes>(mesh.face_count());
  for (int f = 0; f < mesh.face_count(); ++f) {
    jumps[f] = mesh.faces[f].interior() ? jump(mesh.faces[f]) : 0;
  }
  for (const Direction direction : {poloidal, radial}) {
    for (int c = 0; c < mesh.cell_count(); ++c) {
      const int a = mesh.cells[c].faces[2 * direction], b = mesh.cells[c].faces[2 * direction + 1];
      const Face &low = mesh.faces[a], &high = mesh.faces[b];
      const double span =
          (low.interior() ? low.distance : 0) + (high.interior() ? high.distance : 0);
      const double per_span = span > 0 ? 1 / span : 0;
      mean[first + direction][c] = (jumps[a] + jumps[b]) * per_span;
      if (limited && low.interior() && high.interior()) {
        (*limited)[first + direction][c] = limited_slope(
            jumps[a] / low.distance, jumps[b] / high.distance, 2 * smooth * unit * per_span);
      }
    }
  }
}

}  // namespace alfven::edge
