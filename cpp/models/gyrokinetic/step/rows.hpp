// The loop over the rows of a plane, and the vectors of h that it hands to the linear terms.
#pragma once

#include "models/gyrokinetic/step/stencil.hpp"

namespace alfven::gyrokinetic {

// Goes along the rows of a span, a vector at a time.
template <class P, class V>
class RowReader {
 public:
  using Value = ComplexOf<V>;

  ALFVEN_INLINE RowReader(const Stencil<V>& stencil, const Tube& tube, Span span)
      : stencil_(stencil),
        first_mode_(Index{span.ky} * tube.nkx + span.first_kx),
        packs_(tube.packs<V>()),
        splits_v_(std::same_as<V, Pack> && tube.v.is_split()),
        z_(around<P::z_reach>([&](int n)
                                  ALFVEN_INLINE_LAMBDA { return stencil.rows_along_z(n, span); })),
        mu_(around<P::mu_reach>(
            [&](int n) ALFVEN_INLINE_LAMBDA { return stencil.rows_along_mu(n, span); })) {}

  // Calls body(k, values) for each vector of a mode's row, with its neighbours.
  template <class Body>
  ALFVEN_INLINE void along_row(Lane mode, const Body& body) const {
    constexpr int width = lanes_of<V>;
    const Index first = Index{mode.index} * packs_;
    const Value* row = splits_v_ ? stencil_.with_v_ghosts(first_mode_ + mode.index) : z_(0) + first;
    const int readable = packs_ + static_cast<int>(splits_v_);
    Value below = splits_v_ ? row[-1] : Value{}, h = row[0];
    for (int k = 0; k < packs_; ++k) {
      const Index i = first + k;
      Value above = k + 1 < readable ? row[k + 1] : Value{};
      const auto in_v = [&](int n) ALFVEN_INLINE_LAMBDA {
        if (n < 0) return n == -1 ? window<width - 1>(below, h) : window<width - 2>(below, h);
        return n == 1 ? window<1>(h, above) : window<2>(h, above);
      };
      prefetch_beyond(i);
      body(k, Values{h, [&](int n) ALFVEN_INLINE_LAMBDA { return z_(n)[i]; }, in_v,
                     [&](int n) ALFVEN_INLINE_LAMBDA { return mu_(n)[i]; }});
      store(below, h);
      store(h, above);
    }
  }

 private:
  // GCC drops the call of a lambda that only prefetches, unless it must inline it.
  ALFVEN_INLINE void prefetch_beyond(Index i) const {
    prefetch(z_(P::z_reach)[i]);
    if constexpr (P::mu_reach > 0) prefetch(mu_(P::mu_reach)[i]);
  }

  const Stencil<V>& stencil_;
  Index first_mode_;
  int packs_;
  bool splits_v_;
  Around<const Value*, P::z_reach> z_;
  Around<const Value*, P::mu_reach> mu_;
};

// Calls body(neighbourhood, reader) for each span of the plane with one of these ky.
template <class P, class V, class Body>
ALFVEN_INLINE void for_each_neighbourhood(const State<V>& state, Plane plane, int first_ky,
                                          int end_ky, const Body& body) {
  const Stencil<V> stencil(state, plane, P::conservative ? LineEnd::zero : state.tube.line_end);
  for_each_span<V>(state.tube, first_ky, end_ky, [&](Span span) ALFVEN_INLINE_LAMBDA {
    const RowReader<P, V> reader(stencil, state.tube, span);
    body(stencil.template neighbourhood<P>(span), reader);
  });
}

}  // namespace alfven::gyrokinetic
