#include "solvers/poisson/smoother.hpp"

namespace alfven::poisson {
namespace {

// The vector that begins one lane into `low`.
ALFVEN_INLINE Floats one_on(Floats low, Floats high) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(low, high, (Lane + 1)...);
  }(std::make_integer_sequence<int, float_lanes>{});
}

// The equations of one span, a vector of nodes at a time.
struct Equations {
  Equations(Level& level, Span span, int y)
      : at(level.layout, span.first, y),
        stencil(level.stencil()),
        b(level.fields[Level::right_side]),
        u(level.fields[Level::solution]) {}

  ALFVEN_INLINE Patch<Floats> row(int x) const {
    return stencil.row(at[-1] + x, at[0] + x, [](const float* from) { return get(from); });
  }

  template <Zero zero>
  ALFVEN_INLINE Floats value(int x) const {
    return zero == Zero::nowhere ? get(u + at[0] + x) : Floats{};
  }

  template <Zero zero>
  ALFVEN_INLINE Floats residual(int x, const Patch<Floats>& w) const {
    if constexpr (zero == Zero::everywhere) return get(b + at[0] + x);
    const Floats centre = value<zero>(x);
    const auto flux = [&](int dx, int dy) ALFVEN_INLINE_LAMBDA {
      return w(dx, dy) * (get(u + at[dy] + x + dx) - centre);
    };
    const Floats across =
        (flux(-1, -1) + flux(0, -1) + flux(1, -1)) + (flux(-1, 1) + flux(0, 1) + flux(1, 1));
    if constexpr (zero == Zero::this_row) return get(b + at[0] + x) + across;
    return get(b + at[0] + x) - w(0, 0) * centre + flux(-1, 0) + flux(1, 0) + across;
  }

  Column<> at;
  Stencil stencil;
  const float* b;
  float* u;
};

// Both colours of a row in one loop. The steps of the first change the residuals of the second, so
// a vector is finished only when the next has been begun.
template <int first_colour, Zero zero>
void relax(Level& level, int y) {
  struct Begun {
    Floats value, residual, inverse, west, east, step;
  };
  Ints first;
  unrolled<float_lanes>([&](int lane) { first[lane] = lane % 2 == first_colour ? -1 : 0; });
  for (const Span span : level.layout.spans(y)) {
    const Equations equations(level, span, y);
    const auto begin = [&](int x) ALFVEN_INLINE_LAMBDA {
      const Patch<Floats> w = equations.row(x);
      const Floats diagonal = diagonal_of(w), residual = equations.residual<zero>(x, w);
      const Floats inverse = diagonal > 0 ? 1 / diagonal : Floats{};
      const auto step = Floats(Ints(residual * inverse) & first);
      return Begun{equations.value<zero>(x), residual, inverse, w(-1, 0), w(1, 0), step};
    };
    Floats steps_before{};
    Begun now = begin(0);
    const auto finish = [&](int x, Floats steps_after) ALFVEN_INLINE_LAMBDA {
      const Floats residual = now.residual + now.west * one_back(steps_before, now.step) +
                              now.east * one_on(now.step, steps_after);
      put(equations.u + equations.at[0] + x,
          now.inverse > 0 ? now.value + residual * now.inverse : Floats{});
      steps_before = now.step;
    };
    for (int x = float_lanes; x < span.size; x += float_lanes) {
      const Begun next = begin(x);
      finish(x - float_lanes, next.step);
      now = next;
    }
    finish(span.size - float_lanes, Floats{});
  }
}

}  // namespace

void relax_forward(Level& level, int y, Zero zero) {
  if (zero == Zero::everywhere) {
    relax<0, Zero::everywhere>(level, y);
  } else if (zero == Zero::this_row) {
    relax<0, Zero::this_row>(level, y);
  } else {
    relax<0, Zero::nowhere>(level, y);
  }
}

void relax_backward(Level& level, int y) { relax<1, Zero::nowhere>(level, y); }

void find_residual(Level& level, int y) {
  for (const Span span : level.layout.spans(y)) {
    const Equations equations(level, span, y);
    float* to = level.fields[Level::residual] + equations.at[0];
    for (int x = 0; x < span.size; x += float_lanes) {
      put(to + x, equations.residual<Zero::nowhere>(x, equations.row(x)));
    }
  }
}

}  // namespace alfven::poisson
