// Polynomials in a cell from the means round it, limited so that they make no new extremum. s runs
// from 0 to 1 across the cell. Each lane is a line of its own.
#pragma once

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
    Floats value, slope;

    // Before the cell at `f`, whose neighbours are `Stride` apart.
    template <int Stride>
    ALFVEN_INLINE static Face before(const Floats* f) {
      const auto both = [f](int k) { return f[k * Stride] + f[(-1 - k) * Stride]; };
      const auto rise = [f](int k) { return f[k * Stride] - f[(-1 - k) * Stride]; };
      return {(533.0F / 840) * both(0) - (139.0F / 840) * both(1) + (29.0F / 840) * both(2) -
                  (3.0F / 840) * both(3),
              (7175.0F / 5040) * rise(0) - (889.0F / 5040) * rise(1) + (119.0F / 5040) * rise(2) -
                  (9.0F / 5040) * rise(3)};
    }
  };

  // Of a cell seen as rising: `left` and `right` as in Parabola, and the slopes on the faces.
  struct Shape {
    Floats left, right, left_slope, right_slope;
    Floats lean;  // below 0 where the left side is the flatter
    Ints sign;
  };

  // Falls back on superbee's line on a face whose value or slope does not follow the means.
  ALFVEN_INLINE static Shape bounded(Floats before, Floats mean, Floats after, const Face& left,
                                     const Face& right) {
    const Rising cell(before, mean, after);
    const Floats l = cell.up(mean - left.value), r = cell.up(right.value - mean);
    const Floats left_slope = cell.up(left.slope), right_slope = cell.up(right.slope);
    const Floats fallback = 0.5F * cell.slope,
                 flat = cell.slope - std::numeric_limits<float>::min();
    const Ints left_bad = min(min(l, cell.below - l), min(left_slope, flat)) < 0;
    const Ints right_bad = min(min(r, cell.above - r), min(right_slope, flat)) < 0;
    return {left_bad ? fallback : l,
            right_bad ? fallback : r,
            left_bad ? cell.slope : left_slope,
            right_bad ? cell.slope : right_slope,
            cell.below - cell.above,
            cell.sign};
  }

  // Where the slope falls below zero within the cell, both inflexion points move to the flatter
  // side.
  ALFVEN_INLINE static void make_monotonic(Shape& s) {
    // The slope is a cubic with these Bernstein coefficients. It has a zero if one of the inner two
    // and its discriminant are negative (Schmidt and Hess, BIT 28, 340, 1988).
    const Floats scale = rough_inverse((s.left + s.right) + (s.left_slope + s.right_slope));
    const Floats b0 = scale * s.left_slope, b3 = scale * s.right_slope;
    const Floats l = scale * s.left, r = scale * s.right;
    const Floats b1 = (12 * l + b3) - 8 * r - 2 * b0, b2 = (12 * r + b0) - 8 * l - 2 * b3;
    const Floats mixed = b0 * b3 - b1 * b2;
    const Floats discriminant = mixed * mixed - 4 * (b0 * b2 - b1 * b1) * (b1 * b3 - b2 * b2);
    const Ints falls = max(min(b1, b2), discriminant) < 0, to_left = s.lean <= 0;

    // Turning the cell end over end swaps the two sides, and keeps it rising.
    const Floats flatter = to_left ? s.left : s.right, steeper = to_left ? s.right : s.left;
    const Floats near = min(flatter, 1.5F * steeper), far = min(steeper, 4 * flatter);
    const Floats near_slope = (8.0F / 3) * near - (2.0F / 3) * far, far_slope = 6 * far - 4 * near;
    s.left = falls ? (to_left ? near : far) : s.left;
    s.right = falls ? (to_left ? far : near) : s.right;
    s.left_slope = falls ? (to_left ? near_slope : far_slope) : s.left_slope;
    s.right_slope = falls ? (to_left ? far_slope : near_slope) : s.right_slope;
  }

  // The mass up to s, less the mean's share of it, in Hermite's form.
  ALFVEN_INLINE static Floats excess_up_to(const Shape& shape, Floats s) {
    const Floats t = 1 - s, both = s * t;
    const Floats from_left = t * (0.5F * s * shape.left_slope - (1 + 3 * s) * shape.left);
    const Floats from_right = s * (0.5F * t * shape.right_slope - (1 + 3 * t) * shape.right);
    return turned(both * (from_left * t + from_right * s), shape.sign);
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
  struct Face {
    template <int Stride>
    ALFVEN_INLINE static Face before(const Floats* /*f*/) {
      return {};
    }
  };

  using Shape = Floats;

  ALFVEN_INLINE static Shape bounded(Floats before, Floats mean, Floats after, Face /*left*/,
                                     Face /*right*/) {
    return central_slope(before, mean, after);
  }
  ALFVEN_INLINE static void make_monotonic(Shape& /*slope*/) {}
  ALFVEN_INLINE static Floats excess_up_to(Shape slope, Floats s) {
    return 0.5F * slope * s * (s - 1);
  }
};

}  // namespace alfven::hybrid_vlasov
