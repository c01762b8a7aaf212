// A layout for matrices of structured and extruded meshes, where nearby rows have their entries on
// the same diagonals. The product is bound by memory, and this moves the fewest bytes.
//
// A panel is some dozens of consecutive rows. A strip is what a panel has of one diagonal: a first
// column, a bit for each row that has an entry, and the place of those values. So x is loaded in
// whole vectors, with no gather. In a symmetric matrix a strip below the main diagonal points at
// the values of its mirror image, which are still in cache, and nothing is scattered.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/array.hpp"
#include "core/simd.hpp"
#include "solvers/sparse/rows.hpp"

namespace alfven::sparse {

// A panel's sums stay in registers.
inline constexpr int panel_packs = lanes == 8 ? 8 : 12, panel_rows = panel_packs * lanes;

struct Strip {
  std::uint64_t rows;
  std::int32_t column;   // of the panel's first row, which need not have an entry
  std::uint32_t values;  // where they begin
};

struct Panel {
  Index row, strip;  // the first of each
};

struct Panels {
  std::vector<Panel> panels;  // and one more, which marks the end
  std::vector<Strip> strips;
  Array<double> values;
  bool mirrored = false;
};

// Null if the rows share too few diagonals. The matrix is square.
std::unique_ptr<Layout> as_diagonals(const Csr& matrix);

}  // namespace alfven::sparse
