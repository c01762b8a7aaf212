// Quadrilaterals between flux surfaces. x runs along the poloidal field and y across it. Cuts join
// the columns anew at an X-point, so neighbours are known only through the faces.
//
// The columns bend to meet a tilted target. Their slant is the poloidal distance by which they
// shift, over the radial one. So d/dy at fixed x is d/dy along a column, less the slant times d/dx.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "core/threads.hpp"

namespace alfven::edge {

enum Side : int { west, east, south, north, sides };
enum Direction : int { poloidal, radial, directions };
enum class Kind : int { interior, closed, target, core, wall };

using Values = std::span<double>;
using ConstValues = std::span<const double>;

struct Face {
  int low, high;  // cells; -1 beyond a boundary
  Kind kind;
  Direction direction;  // from low to high
  double area;          // as seen in that direction
  double distance;      // from centre to centre, or to the boundary
  double weight;        // of the high cell in a value at the face
  double pitch;         // b = B_poloidal / B
  double slant;

  bool interior() const { return kind == Kind::interior; }
  int inside() const { return low < 0 ? high : low; }
  double outward() const { return low < 0 ? -1 : 1; }
  double surface() const { return direction == poloidal ? area * std::hypot(1, slant) : area; }
  double parallel_area() const { return area * pitch; }
  double parallel_distance() const { return distance / pitch; }

  double between(ConstValues q) const {
    return interior() ? q[low] + weight * (q[high] - q[low]) : q[inside()];
  }
  double jump(ConstValues q) const { return interior() ? q[high] - q[low] : 0; }
  double relative_jump(ConstValues q) const { return 2 * (q[high] - q[low]) / (q[high] + q[low]); }
  double upwind(ConstValues q, double flow) const {
    return q[!interior() ? inside() : flow > 0 ? low : high];
  }
};

struct Cell {
  std::array<int, sides> faces;
  double volume, length, parallel_length, slant;

  // Of a flux that counts from low to high.
  double inflow(ConstValues flux) const {
    return flux[faces[west]] - flux[faces[east]] + flux[faces[south]] - flux[faces[north]];
  }
};

struct Mesh {
  std::vector<Cell> cells;
  std::vector<Face> faces;  // those across x come first
  int x_faces = 0;

  int cell_count() const { return static_cast<int>(cells.size()); }
  int face_count() const { return static_cast<int>(faces.size()); }

  // The volume over which a force on an interior face acts.
  double volume(const Face& face) const {
    return (cells[face.low].volume + cells[face.high].volume) / 2;
  }
};

// Rows of values on cells or faces: one for each species or element.
class Rows {
 public:
  Rows() = default;
  Rows(int rows, int columns) : columns_(columns), data_(Index{rows} * columns) {}

  Values operator[](int row) { return {&data_[Index{row} * columns_], std::size_t(columns_)}; }
  ConstValues operator[](int row) const {
    return {&data_[Index{row} * columns_], std::size_t(columns_)};
  }
  int rows() const { return static_cast<int>(data_.size() / columns_); }
  int columns() const { return columns_; }

 private:
  int columns_ = 1;
  std::vector<double> data_;
};

// Threads take blocks of cells or faces, and each sums over the species for its own.
template <class Body>
void for_blocks(int count, const Body& body) {
  constexpr int block = 128;
  parallel_for((count + block - 1) / block, [&](Index task) {
    const int first = int(task) * block;
    body(first, std::min(first + block, count));
  });
}

}  // namespace alfven::edge
