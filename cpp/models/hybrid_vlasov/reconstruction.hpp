// Polynomials in a cell from the means round it, limited so that they make no new extremum. s runs
// from 0 to 1 across the cell. Each lane is a line of its own.
#pragma once

#include <array>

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
class Quartic {
 public:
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

  ALFVEN_INLINE Quartic(Floats before, Floats mean, Floats after, const Face& left,
                        const Face& right)
      : mean_(mean) {
    const Rising cell(before, mean, after);
    const Floats fallback = 0.5F * cell.slope;
    Shape s{cell.up(mean - left.value), cell.up(right.value - mean), cell.up(left.slope),
            cell.up(right.slope)};
    const Floats flat = cell.slope > 0 ? Floats{} : floats(-1);
    const Ints left_bad = min(min(s.left, cell.below - s.left), min(s.left_slope, flat)) < 0;
    const Ints right_bad = min(min(s.right, cell.above - s.right), min(s.right_slope, flat)) < 0;
    s = {left_bad ? fallback : s.left, right_bad ? fallback : s.right,
         left_bad ? cell.slope : s.left_slope, right_bad ? cell.slope : s.right_slope};
    // The slope is a cubic. If its Bernstein coefficients are not negative, it is not either.
    const Floats second = 12 * s.left - 8 * s.right - 2 * s.left_slope + s.right_slope;
    const Floats third = 12 * s.right - 8 * s.left - 2 * s.right_slope + s.left_slope;
    if (any_less(min(second, third), Floats{}))
      s = monotonic(s, second, third, cell.below <= cell.above);
    terms_ = {cell.up(-s.left), cell.up(0.5F * s.left_slope),
              cell.up(6 * s.left - 4 * s.right - 1.5F * s.left_slope + 0.5F * s.right_slope),
              cell.up(7 * s.right - 8 * s.left + 1.5F * s.left_slope - s.right_slope),
              cell.up(3 * (s.left - s.right) + 0.5F * (s.right_slope - s.left_slope))};
  }

  ALFVEN_INLINE Floats mass_up_to(Floats s) const {
    return s * (mean_ + terms_[0] +
                s * (terms_[1] + s * (terms_[2] + s * (terms_[3] + s * terms_[4]))));
  }

 private:
  // Of a rising cell: as in Parabola, and the slopes on the faces.
  struct Shape {
    Floats left, right, left_slope, right_slope;
  };

  // Where the slope falls below zero at an inflexion point, both such points move to the flatter
  // side.
  ALFVEN_INLINE static Shape monotonic(const Shape& s, Floats second, Floats third, Ints to_left) {
    // A third of the slope's derivative is c + 2 b s + a s^2. The slope is least where that rises
    // through zero, at s = -c / (b + sqrt(b^2 - a c)).
    const Floats c = second - s.left_slope, b = third - second - c;
    const Floats a = s.right_slope - s.left_slope - 3 * (third - second);
    const Floats root = sqrt(max(b * b - a * c, Floats{}));
    const Floats least = (b > 0 ? -c : root - b) / (b > 0 ? b + root : a);
    const Floats inside = min(max(least, Floats{}), floats(1));  // and 0 for what is no number
    const Ints falls = s.left_slope + inside * (3 * c + inside * (3 * b + inside * a)) <
                       -1e-5F * (s.left + s.right);

    // Turning the cell end over end swaps the two sides, and keeps it rising.
    Floats near = to_left ? s.left : s.right, far = to_left ? s.right : s.left;
    const Floats too_far = far - 4 * near, too_near = near - 1.5F * far;
    far = too_far > 0 ? 4 * near : far;
    near = too_near > 0 ? 1.5F * far : near;
    const Floats near_slope = (8.0F / 3) * near - (2.0F / 3) * far, far_slope = 6 * far - 4 * near;
    return {falls ? (to_left ? near : far) : s.left, falls ? (to_left ? far : near) : s.right,
            falls ? (to_left ? near_slope : far_slope) : s.left_slope,
            falls ? (to_left ? far_slope : near_slope) : s.right_slope};
  }

  Floats mean_;
  std::array<Floats, 5> terms_;  // of the mass up to s, less that of the mean, from s to s^5
};

// The monotonised central slope, which is LeVeque's phi(theta) W.
ALFVEN_INLINE Floats central_slope(Floats before, Floats mean, Floats after) {
  const Rising cell(before, mean, after);
  const Floats limited = min(2 * min(cell.below, cell.above), 0.5F * (cell.below + cell.above));
  return cell.up(max(limited, Floats{}));
}

// A line of that slope. Shifted by less than a cell, it gives the wave propagation scheme's fluxes.
class Line {
 public:
  struct Face {
    template <int Stride>
    ALFVEN_INLINE static Face before(const Floats* /*f*/) {
      return {};
    }
  };

  ALFVEN_INLINE Line(Floats before, Floats mean, Floats after, Face /*left*/, Face /*right*/)
      : mean_(mean), half_slope_(0.5F * central_slope(before, mean, after)) {}

  ALFVEN_INLINE Floats mass_up_to(Floats s) const { return s * (mean_ + half_slope_ * (s - 1)); }

 private:
  Floats mean_, half_slope_;
};

}  // namespace alfven::hybrid_vlasov
