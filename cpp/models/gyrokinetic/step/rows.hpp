// The loop over the rows of a plane, and the vectors of h that it hands to the linear terms.
#pragma once

#include "models/gyrokinetic/step/stencil.hpp"

namespace alfven::gyrokinetic {

// Goes along one row, a vector at a time.
template <class P>
class RowReader {
 public:
  // `padded` is the row with its ghosts in v, or null if it has none.
  ALFVEN_INLINE RowReader(const Neighbourhood<P>& here, const ComplexPack* padded)
      : here_(here),
        row_(padded != nullptr ? padded : here.z(0).h),
        readable_(here.tube.packs() + static_cast<int>(padded != nullptr)),
        below_(padded != nullptr ? row_[-1] : ComplexPack{}),
        centre_(row_[0]) {}

  // Vector k and its neighbours. Call it for k = 0, 1, 2, ...
  ALFVEN_INLINE auto next(int k) {
    const ComplexPack below = below_, h = centre_;
    const ComplexPack above = k + 1 < readable_ ? row_[k + 1] : ComplexPack{};
    store(below_, h);
    store(centre_, above);
    const auto in_v = [=](int n) {
      if (n < 0) return n == -1 ? window<lanes - 1>(below, h) : window<lanes - 2>(below, h);
      return n == 1 ? window<1>(h, above) : window<2>(h, above);
    };
    return Values{h, [this, k](int n) { return here_.z(n).h[k]; }, in_v,
                  [this, k](int n) { return here_.mu(n).h[k]; }};
  }

  // GCC drops the call of a lambda that only prefetches, unless it must inline it.
  ALFVEN_INLINE void prefetch_beyond(int k) const {
    unrolled<2 * P::z_reach + 1>([&](int i) ALFVEN_INLINE_LAMBDA {
      prefetch(i == P::z_reach ? row_[k] : here_.z.values[i].h[k]);
    });
    unrolled<2 * P::mu_reach + 1>([&](int i) ALFVEN_INLINE_LAMBDA {
      if (i != P::mu_reach) prefetch(here_.mu.values[i].h[k]);
    });
  }

 private:
  const Neighbourhood<P>& here_;
  const ComplexPack* row_;
  int readable_;
  ComplexPack below_, centre_;
};

// Calls body(neighbourhood, reader) for each row of the plane with one of these ky.
template <class P, class Body>
ALFVEN_INLINE void for_each_row(const State& state, Plane plane, int first_ky, int end_ky,
                                const Body& body) {
  const Tube& tube = state.tube;
  const Stencil stencil(state, plane, P::conservative ? LineEnd::zero : tube.line_end);
  const double response = state.coefficients.response(tube.stored(plane));
  const double thermal_speed = tube.species[plane.species].thermal_speed;
  const Potentials* fields = state.fields + tube.stored_z(plane.z) * tube.modes();
  const double* k_perp_squared = &tube.k_perp_squared[tube.stored_z(plane.z) * tube.modes()];
  const int nkx = tube.nkx;
  const bool splits_v = tube.v.is_split();
  for (int j = first_ky; j < end_ky; ++j) {
    for (int i = 0; i < nkx; ++i) {
      const Index mode = Index{j} * nkx + i;
      const Neighbourhood<P> here{
          .tube = tube,
          .plane = plane,
          .mode = mode,
          .kx = tube.kx(j, i),
          .ky = tube.ky_values[j],
          .k_perp_squared = k_perp_squared[mode],
          .end = P::conservative ? stencil.end_of_line(j, i) : 0,
          .z = around<P::z_reach>(
              [&](int n) { return stencil.template along_z<P::compressible>(n, j, i); }),
          .mu = around<P::mu_reach>(
              [&](int n) { return stencil.template along_mu<P::compressible>(n, mode); }),
          .response = response,
          .phi = fields[mode].phi,
          .v_a = thermal_speed * fields[mode].a,
          .b = P::compressible ? state.b[fields + mode - state.fields] : Complex{},
          .p = response * stencil.template along_z<P::compressible>(0, j, i).psi};
      RowReader<P> reader(here, splits_v ? stencil.with_v_ghosts(mode) : nullptr);
      body(here, reader);
    }
  }
}

}  // namespace alfven::gyrokinetic
