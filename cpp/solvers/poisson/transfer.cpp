#include "solvers/poisson/transfer.hpp"

namespace alfven::poisson {
namespace {

// The lower halves of two vectors, lane by lane in turn.
ALFVEN_INLINE Floats interleaved(Floats even, Floats odd) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(even, odd, (Lane / 2 + Lane % 2 * float_lanes)...);
  }(std::make_integer_sequence<int, float_lanes>{});
}

// The weights to the four nearest fine nodes. Those along an axis that is not halved are not read.
struct Weights {
  explicit Weights(Level& coarse)
      : west(coarse.weight(-coarse.halving.x, 0)),
        east(coarse.weight(coarse.halving.x, 0)),
        south(coarse.weight(0, -coarse.halving.y)),
        north(coarse.weight(0, coarse.halving.y)) {}

  const float *west, *east, *south, *north;
};

}  // namespace

void restrict_residual(const Level& fine, Level& coarse, int y, bool from_zero) {
  const Halving halving = coarse.halving;
  if ((y & halving.y) != 0) return;
  const Weights weights(coarse);
  const float* residual = fine.fields[Level::residual];
  float* right_side = coarse.fields[Level::right_side];
  for (const Span span : coarse.layout.spans(y >> halving.y)) {
    const Column at(fine.layout, span.first << halving.x, y);
    const Index first = coarse.layout.at(span.first, y >> halving.y);
    for (int x = 0; x < span.size; x += float_lanes) {
      const auto r = [&](int dx, int dy) ALFVEN_INLINE_LAMBDA {
        const float* from = residual + at[dy] + (x << halving.x) + dx;
        return halving.x == 0 ? get(from) : every_other<0>(get(from), get(from + float_lanes));
      };
      const Index i = first + x;
      Floats sum = r(0, 0);
      if (halving.x != 0) sum += get(weights.west + i) * r(-1, 0) + get(weights.east + i) * r(1, 0);
      if (halving.y != 0)
        sum += get(weights.south + i) * r(0, -1) + get(weights.north + i) * r(0, 1);
      if (!from_zero && halving.x == halving.y) {
        for (const int dy : {-1, 1}) {
          sum +=
              get(coarse.weight(-1, dy) + i) * r(-1, dy) + get(coarse.weight(1, dy) + i) * r(1, dy);
        }
      }
      put(right_side + i, sum);
    }
  }
}

void add_correction(Level& fine, Level& coarse, int y) {
  const Halving halving = coarse.halving;
  const bool between_rows = (y & halving.y) != 0;
  const Weights weights(coarse);
  const float* u = coarse.fields[Level::solution];
  const auto given = [&](const float* weight, Index i) { return get(weight + i) * get(u + i); };
  for (const Span span : fine.layout.spans(y)) {
    const Column at(coarse.layout, span.first >> halving.x, y >> halving.y);
    float* to = fine.fields[Level::solution] + fine.layout.at(span.first, y);
    for (int x = 0; x < span.size; x += float_lanes) {
      const Index i = at[0] + (x >> halving.x), above = at[1] + (x >> halving.x);
      Floats values =
          between_rows ? given(weights.north, i) + given(weights.south, above) : get(u + i);
      if (halving.x != 0) {
        values = interleaved(
            values, between_rows ? Floats{} : given(weights.east, i) + given(weights.west, i + 1));
      }
      put(to + x, get(to + x) + values);
    }
  }
}

}  // namespace alfven::poisson
