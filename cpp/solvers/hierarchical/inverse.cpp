#include "solvers/hierarchical/inverse.hpp"

#include <algorithm>

namespace alfven::hierarchical {
namespace {

BlockPointer formed(Team& team, const Arithmetic& arithmetic, Sum& sum) {
  BlockPointer block;
  arithmetic.form(team, block, sum, true);
  return block;
}

// U_ii = L_ii^-T, and U_ji = -(sum over j <= k < i of U_jk L_ik^T) U_ii.
BlockPointer invert_transpose(Team& team, const Arithmetic& arithmetic, const Block& lower) {
  if (lower.is_dense()) return transpose_of(lower);
  const Cluster& t = lower.t;
  auto upper = std::make_unique<Block>(t, t);
  team.for_each(t.parts(), t.size > 256, [&](int i) {
    upper->slot(i, i) = invert_transpose(team, arithmetic, *lower.part(i, i));
  });
  for (int i = std::max(t.independent_parts(), 1); i < t.parts(); ++i) {
    const BlockPointer transposed = transpose_of(*upper->part(i, i));
    team.for_each(i, t.size > 256, [&](int j) {
      Sum inner(t.part(j), t.part(i), 1, nullptr), outer(t.part(j), t.part(i), -1, nullptr);
      for (int k = j; k < i; ++k) inner.add_product(upper->part(j, k), lower.part(i, k));
      const BlockPointer bracket = formed(team, arithmetic, inner);
      outer.add_product(bracket.get(), transposed.get());
      upper->slot(j, i) = formed(team, arithmetic, outer);
    });
  }
  return upper;
}

}  // namespace

BlockPointer invert(Team& team, const Arithmetic& arithmetic, Factors factors) {
  const BlockPointer upper = invert_transpose(team, arithmetic, *factors.lower);
  factors.lower.reset();
  Sum sum(upper->t, upper->t, 1, factors.signs.data());
  sum.add_product(upper.get(), upper.get());
  return formed(team, arithmetic, sum);
}

}  // namespace alfven::hierarchical
