#include "solvers/poisson/coarsening.hpp"

#include "solvers/poisson/sweep.hpp"

namespace alfven::poisson {
namespace {

// The fine matrix round a vector of coarse nodes, in double precision: a coarse leak is a small
// difference of large couplings. HX and HY are the halving.
template <int HX, int HY>
struct Surroundings {
  ALFVEN_INLINE static Pack read(const float* from) {
    if constexpr (HX == 0) return widen(from);
    const Floats even = every_other<0>(get(from), Floats{});
    return widen(reinterpret_cast<const float*>(&even));
  }

  ALFVEN_INLINE Index place(int dx, int dy) const { return at[dy] + (x << HX) + dx; }
  ALFVEN_INLINE Pack leak(int dx, int dy) const { return read(stencil.leak + place(dx, dy)); }
  ALFVEN_INLINE Patch<Pack> row(int dx, int dy) const {
    return stencil.row(place(dx, dy - 1), place(dx, dy),
                       [](const float* from) ALFVEN_INLINE_LAMBDA { return read(from); });
  }

  // Between the node at (dx, dy) and its neighbour at (ex, ey) from it.
  ALFVEN_INLINE Pack coupling(int dx, int dy, int ex, int ey) const {
    const float* slanted = ex == ey ? stencil.north_east : stencil.north_west;
    const float* straight = ey == 0 ? stencil.east : stencil.north;
    const bool stored_here = ey > 0 || (ey == 0 && ex > 0);
    return read((ex * ey != 0 ? slanted : straight) +
                (stored_here ? place(dx, dy) : place(dx + ex, dy + ey)));
  }

  Stencil stencil;
  Column<2> at;
  int x;
};

// The weight of the fine node at (dx, dy), between two coarse ones: its equation, summed across the
// line that joins them.
template <int dx, int dy, class Fine>
ALFVEN_INLINE Pack weight_on_line(const Fine& fine) {
  const Patch<Pack> w = fine.row(dx, dy);
  const auto side = [&](int sx, int sy) ALFVEN_INLINE_LAMBDA {
    // Paths to that coarse node by way of the next line count as much as their weaker link, or an
    // insulating layer would be bridged. The allowance leaves smooth coefficients alone.
    const auto detours = [&](int ex, int ey) ALFVEN_INLINE_LAMBDA {
      constexpr double allowance = 100;
      const Pack across = fine.coupling(dx + sx, dy + sy, ex, ey);
      const Pack slanted = fine.coupling(dx + sx, dy + sy, ex - sx, ey - sy);
      return min(w(sx + ex, sy + ey), allowance * abs(across)) +
             max(min(w(ex, ey), slanted), Pack{});
    };
    return max(w(sx, sy) + detours(sy, sx) + detours(-sy, -sx), Pack{});
  };
  const Pack towards = side(-dx, -dy), both = towards + side(dx, dy);
  // A leak that both ends have too goes to a wall beside the line, and does not bend the solution.
  const Pack shared = max(min(fine.leak(0, 0), fine.leak(2 * dx, 2 * dy)), Pack{});
  const Pack weight = both > 0 ? towards / (both + max(w(0, 0) - shared, Pack{})) : Pack{};
  if constexpr (dx + dy < 0) return weight;
  // A channel that runs between two coarse lines would vanish. It moves to the vacant one.
  const Mask adopted = (both == 0) & (diagonal_of(w) > 0) & (diagonal_of(fine.row(0, 0)) == 0);
  return adopted ? broadcast(1) : weight;
}

// A fine node in the middle of a coarse cell satisfies its own equation.
template <int dx, int dy, class Fine>
ALFVEN_INLINE Pack weight_in_cell(const Fine& fine, const Patch<Pack>& weights) {
  const Patch<Pack> w = fine.row(dx, dy);
  const Pack diagonal = diagonal_of(w);
  const Pack pull = w(-dx, -dy) + w(0, -dy) * weights(dx, 0) + w(-dx, 0) * weights(0, dy);
  return diagonal > 0 ? pull / diagonal : Pack{};
}

template <int HX, int HY>
ALFVEN_INLINE Patch<Pack> weights_of(const Surroundings<HX, HY>& fine) {
  Patch<Pack> weights{};
  if constexpr (HX != 0) {
    weights(-1, 0) = weight_on_line<-1, 0>(fine);
    weights(1, 0) = weight_on_line<1, 0>(fine);
  }
  if constexpr (HY != 0) {
    weights(0, -1) = weight_on_line<0, -1>(fine);
    weights(0, 1) = weight_on_line<0, 1>(fine);
  }
  if constexpr (HX != 0 && HY != 0) {
    weights(-1, -1) = weight_in_cell<-1, -1>(fine, weights);
    weights(1, -1) = weight_in_cell<1, -1>(fine, weights);
    weights(-1, 1) = weight_in_cell<-1, 1>(fine, weights);
    weights(1, 1) = weight_in_cell<1, 1>(fine, weights);
  }
  return weights;
}

// A row of P^T A P. weight(cx, cy, dx, dy) is that of the coarse neighbour (cx, cy).
template <int HX, int HY, class Weight>
ALFVEN_INLINE Patch<Pack> galerkin_row(const Surroundings<HX, HY>& fine, const Weight& weight) {
  Patch<Pack, HX + 1, HY + 1> image{};  // A times this node's column of P
  for_each_offset<HX, HY>([&](int dx, int dy) ALFVEN_INLINE_LAMBDA {
    Patch<Pack> w = fine.row(dx, dy);
    w(0, 0) = -diagonal_of(w);
    const Pack value = weight(0, 0, dx, dy);
    for_each_offset([&](int ex, int ey)
                        ALFVEN_INLINE_LAMBDA { image(dx + ex, dy + ey) -= w(ex, ey) * value; });
  });
  Patch<Pack> row{};
  for_each_offset([&](int cx, int cy) ALFVEN_INLINE_LAMBDA {
    for_each_offset<HX, HY>([&](int dx, int dy) ALFVEN_INLINE_LAMBDA {
      const int x = cx * (HX + 1) + dx, y = cy * (HY + 1) + dy;
      if (std::abs(x) > HX + 1 || std::abs(y) > HY + 1) return;
      row(cx, cy) -= weight(cx, cy, dx, dy) * image(x, y);
    });
  });
  row(0, 0) = -diagonal_of(row);
  return row;
}

template <int HX, int HY>
void coarsen_along(const Level& fine, Level& coarse) {
  Patch<float*, HX, HY> stored{};
  const auto for_each_weight = [](const auto& body) ALFVEN_INLINE_LAMBDA {
    for_each_offset<HX, HY>([&](int dx, int dy) ALFVEN_INLINE_LAMBDA {
      if (dx != 0 || dy != 0) body(dx, dy);
    });
  };
  const auto for_each_vector = [&](const auto& body) {
    for_each_row(coarse.layout, coarse.layout.strip(), [&](int y) {
      for (const Span span : coarse.layout.spans(y)) {
        const Column at(coarse.layout, span.first, y);
        Surroundings<HX, HY> around{fine.stencil(), {fine.layout, span.first << HX, y << HY}, 0};
        for (; around.x < span.size; around.x += lanes) body(around, at, around.x);
      }
    });
  };
  for_each_weight([&](int dx, int dy) { stored(dx, dy) = coarse.weight(dx, dy); });

  for_each_vector([&](const auto& around, const Column<>& at, int x) ALFVEN_INLINE_LAMBDA {
    const Patch<Pack> weights = weights_of(around);
    for_each_weight([&](int dx, int dy) { narrow(stored(dx, dy) + at[0] + x, weights(dx, dy)); });
  });
  for_each_weight([&](int dx, int dy) { coarse.share(stored(dx, dy)); });

  for_each_vector([&](const auto& around, const Column<>& at, int x) ALFVEN_INLINE_LAMBDA {
    const auto weight = [&](int cx, int cy, int dx, int dy) ALFVEN_INLINE_LAMBDA {
      return dx == 0 && dy == 0 ? broadcast(1) : widen(stored(dx, dy) + at[cy] + x + cx);
    };
    coarse.set_row(at[0] + x, galerkin_row(around, weight));
  });
  coarse.share_stencil();
}

}  // namespace

void coarsen(const Level& fine, Level& coarse) {
  if (coarse.halving.x == 0) {
    coarsen_along<0, 1>(fine, coarse);
  } else if (coarse.halving.y == 0) {
    coarsen_along<1, 0>(fine, coarse);
  } else {
    coarsen_along<1, 1>(fine, coarse);
  }
}

}  // namespace alfven::poisson
