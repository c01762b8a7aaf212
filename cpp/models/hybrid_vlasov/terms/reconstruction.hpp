// Polynomials in a cell from the means round it, limited so that they make no new extremum. s runs
// from 0 to 1 across the cell. Each lane is a line of its own.
#pragma once

#include <array>
#include <limits>

#include "core/floats.hpp"

namespace alfven::hybrid_vlasov {

// A cell seen so that f rises across it: all differences have their sign turned where it falls.
struct Rising {
  Ints sign;
  Floats below, above;  // the steps from the cell before and to the one after
  Floats slope;         // superbee's; 0 at an extremum

  ALFVEN_INLINE Rising(Floats before, Floats mean, Floats after)
      : sign(sign_bits(after - mean)), below(up(mean - before)), above(abs(after - mean)) {
    const Floats least = min(below, above);
    slope = max(min(least + least, max(below, above)), Floats{});
  }

  ALFVEN_INLINE Floats up(Floats difference) const { return turned(difference, sign); }
};

// The piecewise parabolic method: Colella and Woodward, J. Comput. Phys. 54, 174 (1984).
struct Parabola {
  Floats left, right;  // the mean less the left face's value, and the right face's less the mean

  // Between the cells of means b and c.
  ALFVEN_INLINE static Floats face(Floats a, Floats b, Floats c, Floats d) {
    return (7.0F / 12) * (b + c) - (1.0F / 12) * (a + d);
  }

  ALFVEN_INLINE Parabola(Floats before, Floats mean, Floats after, Floats left_face,
                         Floats right_face) {
    const Rising cell(before, mean, after);
    const Floats fallback = 0.5F * cell.slope;
    Floats l = cell.up(mean - left_face), r = cell.up(right_face - mean);
    l = min(l, cell.below - l) < 0 ? fallback : l;
    r = min(r, cell.above - r) < 0 ? fallback : r;
    // The parabola is monotonic if neither is more than twice the other. In a flat cell one is 0.
    left = cell.up(min(l, r + r));
    right = cell.up(min(r, l + l));
  }
};

// The piecewise quartic method: White and Adcroft, J. Comput. Phys. 227, 7394 (2008).
struct Quartic {
  struct Face {
    Floats below, above;  // the steps from the mean before to its value, and on to the mean after
    Floats slope;
    Ints astray;  // its sign bit says that these three do not go the same way

    // Before the cell at `f`, whose neighbours are `Stride` apart.
    template <int Stride>
    ALFVEN_INLINE static Face before(const Floats* f) {
      const auto both = [f](int k) { return f[k * Stride] + f[(-1 - k) * Stride]; };
      const auto rise = [f](int k) { return f[k * Stride] - f[(-1 - k) * Stride]; };
      const Floats value = (533.0F / 840) * both(0) - (139.0F / 840) * both(1) +
                           (29.0F / 840) * both(2) - (3.0F / 840) * both(3);
      const Floats slope = (7175.0F / 5040) * rise(0) - (889.0F / 5040) * rise(1) +
                           (119.0F / 5040) * rise(2) - (9.0F / 5040) * rise(3);
      const Floats below = value - f[-Stride], above = f[0] - value;
      return {below, above, slope, opposed(below, slope) | opposed(above, slope)};
    }
  };

  // `left` and `right` as in Parabola, and the slopes on the faces.
  struct Shape {
    Floats left, right, left_slope, right_slope;

    // The slope is a cubic. These are its Bernstein coefficients between the two on the faces.
    ALFVEN_INLINE std::array<Floats, 2> inner_slopes() const {
      return {(12 * left + right_slope) - 8 * right - 2 * left_slope,
              (12 * right + left_slope) - 8 * left - 2 * right_slope};
    }

    ALFVEN_INLINE Shape turned_by(Ints sign) const {
      return {turned(left, sign), turned(right, sign), turned(left_slope, sign),
              turned(right_slope, sign)};
    }
  };

  ALFVEN_INLINE static Shape unlimited(const Face& left, const Face& right) {
    return {left.above, right.below, left.slope, right.slope};
  }

  // If not, the two limiters below would change no lane that holds anything, as where f is smooth.
  ALFVEN_INLINE static bool may_need_limits(Floats mean, const Face& left, const Face& right) {
    const auto [b1, b2] = unlimited(left, right).inner_slopes();
    return any_sign((mean > 0) & (left.astray | right.astray | opposed(left.slope, right.slope) |
                                  opposed(left.slope, b1) | opposed(left.slope, b2)));
  }

  struct Bounded {
    Shape rising;
    Floats lean;  // below 0 where the left side is the flatter
    Ints sign;
  };

  // Falls back on superbee's line on a face whose value or slope does not follow the means.
  ALFVEN_INLINE static Bounded bounded(Floats before, Floats mean, Floats after,
                                       const Shape& shape) {
    const Rising cell(before, mean, after);
    const auto [l, r, left_slope, right_slope] = shape.turned_by(cell.sign);
    const Floats fallback = 0.5F * cell.slope,
                 flat = cell.slope - std::numeric_limits<float>::min();
    const Ints left_bad = min(min(l, cell.below - l), min(left_slope, flat)) < 0;
    const Ints right_bad = min(min(r, cell.above - r), min(right_slope, flat)) < 0;
    return {{left_bad ? fallback : l, right_bad ? fallback : r, left_bad ? cell.slope : left_slope,
             right_bad ? cell.slope : right_slope},
            cell.below - cell.above,
            cell.sign};
  }

  // Where the slope falls below zero within the cell, both inflexion points move to the flatter
  // side.
  ALFVEN_INLINE static Shape monotonic(const Bounded& cell) {
    // The slope has a zero if one of its inner coefficients and its discriminant are negative
    // (Schmidt and Hess, BIT 28, 340, 1988).
    const Shape& s = cell.rising;
    const Floats scale = rough_inverse((s.left + s.right) + (s.left_slope + s.right_slope));
    const auto inner = s.inner_slopes();
    const Floats b0 = scale * s.left_slope, b1 = scale * inner[0], b2 = scale * inner[1],
                 b3 = scale * s.right_slope;
    const Floats mixed = b0 * b3 - b1 * b2;
    const Floats discriminant = mixed * mixed - 4 * (b0 * b2 - b1 * b1) * (b1 * b3 - b2 * b2);
    const Ints falls = max(min(b1, b2), discriminant) < 0, to_left = cell.lean <= 0;

    // Turning the cell end over end swaps the two sides, and keeps it rising.
    const Floats flatter = to_left ? s.left : s.right, steeper = to_left ? s.right : s.left;
    const Floats near = min(flatter, 1.5F * steeper), far = min(steeper, 4 * flatter);
    const Floats near_slope = (8.0F / 3) * near - (2.0F / 3) * far, far_slope = 6 * far - 4 * near;
    return Shape{falls ? (to_left ? near : far) : s.left, falls ? (to_left ? far : near) : s.right,
                 falls ? (to_left ? near_slope : far_slope) : s.left_slope,
                 falls ? (to_left ? far_slope : near_slope) : s.right_slope}
        .turned_by(cell.sign);
  }

  // The mass up to s, less the mean's share of it, in Hermite's form.
  ALFVEN_INLINE static Floats excess_up_to(const Shape& shape, Floats s) {
    const Floats t = 1 - s;
    const Floats from_left = s * (0.5F * shape.left_slope - 3 * shape.left) - shape.left;
    const Floats from_right = t * (0.5F * shape.right_slope - 3 * shape.right) - shape.right;
    return (s * t) * (from_left * (t * t) + from_right * (s * s));
  }
};

// The monotonised central slope, which is LeVeque's phi(theta) W.
ALFVEN_INLINE Floats central_slope(Floats before, Floats mean, Floats after) {
  const Rising cell(before, mean, after);
  const Floats limited = min(2 * min(cell.below, cell.above), 0.5F * (cell.below + cell.above));
  return cell.up(max(limited, Floats{}));
}

// A line of that slope. Shifted by less than a cell, it gives the wave propagation scheme's fluxes.
struct Line {
  using Shape = Floats;

  ALFVEN_INLINE static Floats excess_up_to(Shape slope, Floats s) {
    return 0.5F * slope * s * (s - 1);
  }
};

}  // namespace alfven::hybrid_vlasov
