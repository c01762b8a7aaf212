#include "solvers/hierarchical/block.hpp"

#include <algorithm>

namespace alfven::hierarchical {

void multiply(Team& team, double alpha, const Block& block, bool transposed, View x, View y) {
  if (block.packed) {
    block.packed->multiply(alpha, transposed, x, y);
  } else if (block.is_low_rank()) {
    gemm(alpha, block.u, product_of(transpose(block.v), x), 1, y);
  } else if (block.is_dense()) {
    add_to_rows(y, block.row_list(), alpha, block.u, x);
  } else {
    const Cluster &to = transposed ? block.s : block.t, &from = transposed ? block.t : block.s;
    team.for_each(to.parts(), is_large(block.s), [&](int i) {
      for (int j = 0; j < from.parts(); ++j) {
        if (const Block* part = transposed ? block.part(j, i) : block.part(i, j)) {
          multiply(team, alpha, *part, transposed, rows_of_part(x, from, j),
                   rows_of_part(y, to, i));
        }
      }
    });
  }
}

void multiply_symmetric(Team& team, const Block& block, View x, View y) {
  if (block.packed) return block.packed->multiply_symmetric(x, y);
  const Cluster& t = block.t;
  team.for_each(t.parts(), is_large(t), [&](int i) {
    const View own = rows_of_part(y, t, i);
    multiply_symmetric(team, *block.part(i, i), rows_of_part(x, t, i), own);
    for (int j = 0; j < t.parts(); ++j) {
      const Block* part = block.part(std::max(i, j), std::min(i, j));
      if (part != nullptr && j != i) multiply(team, 1, *part, j > i, rows_of_part(x, t, j), own);
    }
  });
}

BlockPointer transpose_of(const Block& block) {
  auto result = std::make_unique<Block>(block.s, block.t, block.kind);
  if (block.is_low_rank()) {
    result->u = copy_of(block.v);
    result->v = copy_of(block.u);
  } else if (block.is_dense()) {
    result->u = zeros(block.s.size, block.t.size);
    for (int i = 0; i < block.u.rows; ++i) {
      double* column = result->u.column(block.rows.empty() ? i : block.rows[i]);
      for (int j = 0; j < block.s.size; ++j) column[j] = block.u(i, j);
    }
  } else {
    for (int i = 0; i < block.t.parts(); ++i) {
      for (int j = 0; j < block.s.parts(); ++j) {
        if (const Block* part = block.part(i, j)) result->slot(j, i) = transpose_of(*part);
      }
    }
  }
  return result;
}

void pack(Team& team, Block& block, bool single) {
  if (block.is_split() && is_large(block.s)) {
    team.for_each(std::ssize(block.parts), true, [&](Index i) {
      if (block.parts[i]) pack(team, *block.parts[i], single);
    });
  } else if (!block.packed) {
    block.packed = std::make_unique<Packed>(block, single);
    block.kind = Block::Kind::packed;
    block.parts.clear();
    block.u = {};
    block.v = {};
  }
}

void prune(BlockPointer& block) {
  const auto is_zero = [](const BlockPointer& part) { return !part; };
  if (block && block->is_split() && std::ranges::all_of(block->parts, is_zero)) block.reset();
}

}  // namespace alfven::hierarchical
