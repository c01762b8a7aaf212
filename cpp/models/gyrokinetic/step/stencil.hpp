// The neighbours in z, mu and v of the rows of a plane. Every boundary condition is here, and none
// needs storage: ghost rows are built in cache when they are asked for.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>

#include "models/gyrokinetic/step/state.hpp"

namespace alfven::gyrokinetic {

// Consecutive kx of one ky: at most as many as a vector has lanes. For the fields, the first must
// be a multiple of that.
struct Span {
  int ky, first_kx, count;
};

// Calls body(span) for all modes of these ky.
template <class V, class Body>
ALFVEN_INLINE void for_each_span(const Tube& tube, int first_ky, int end_ky, const Body& body) {
  for (int j = first_ky; j < end_ky; ++j) {
    for (int i = 0, nkx = tube.nkx; i < nkx; i += lanes_of<V>) {
      body(Span{j, i, std::min(nkx - i, lanes_of<V>)});
    }
  }
}

template <class V>
class Stencil {
 public:
  using Value = ComplexOf<V>;

  ALFVEN_INLINE Stencil(const State<V>& state, Plane plane, LineEnd line_end)
      : state_(state),
        tube_(state.tube),
        plane_(plane),
        line_end_(line_end),
        stored_(tube_.stored(plane)),
        nkx_(tube_.nkx),
        modes_(tube_.modes()),
        packs_(tube_.packs<V>()),
        levels_(around<3>([this](int n) ALFVEN_INLINE_LAMBDA { return level(n); })),
        shells_(around<2>([this](int n) ALFVEN_INLINE_LAMBDA { return shell(n); })) {}

  // The span's rows of h, one after the other, n places along z or mu.
  ALFVEN_INLINE const Value* rows_along_z(int n, Span span) const {
    if (n != 0 && levels_(n).side != 0) [[unlikely]]
      return rows_beyond_the_tube(n, span);
    return state_.h + (levels_(n).first + mode_of(span)) * packs_;
  }
  ALFVEN_INLINE const Value* rows_along_mu(int n, Span span) const {
    return state_.h + (shells_(n).first + mode_of(span)) * packs_;
  }

  template <class P>
  ALFVEN_INLINE Neighbourhood<P, V> neighbourhood(Span span) const {
    const auto& fields = fields_of(0, span);
    const auto z = around<P::z_reach>([&](int n) ALFVEN_INLINE_LAMBDA {
      if (n != 0 && levels_(n).side != 0) [[unlikely]]
        return felt_beyond_the_tube(n, span);
      return felt(n, span, P::compressible);
    });
    const auto mu = around<P::mu_reach>([&](int n) ALFVEN_INLINE_LAMBDA {
      const Index first = shells_(n).first + mode_of(span);
      return InMu<V>{load_as<V>(&tube_.j0[first]),
                     P::compressible ? load_as<V>(&tube_.w[first]) : V{}, shells_(n).response};
    });
    const int side = P::conservative ? levels_(-1).side + levels_(1).side : 0;
    const bool has_end =
        side != 0 && (is_outside(side, span, 0) || is_outside(side, span, span.count - 1));
    return {.tube = tube_,
            .plane = plane_,
            .mode = mode_of(span),
            .count = span.count,
            .ky = tube_.ky_values[span.ky],
            .kx = fields.kx,
            .k_perp_squared = fields.k_perp_squared,
            .has_end = has_end,
            .end = has_end ? static_cast<double>(side) * outside(side, span) : V{},
            .z = z,
            .mu = mu,
            .response = shells_(0).response,
            .phi = fields.phi,
            .v_a = tube_.species[plane_.species].thermal_speed * fields.a,
            .b = fields.b,
            .p = shells_(0).response * z(0).psi};
  }

  // A copy of a row that runs one vector further each way, with the other ranks' velocities.
  [[gnu::noinline]] const Value* with_v_ghosts(Index mode) const {
    Value* padded = ghost_rows(0);
    padded[0] = padded[packs_ + 1] = Value{};
    const Value* own = state_.h + (stored_ * modes_ + mode) * packs_;
    for (int k = 0; k < packs_; ++k) {
      prefetch(own[k]);
      store(padded[k + 1], own[k]);
    }
    const Complex* ghosts = state_.v_ghosts + 4 * (stored_ * modes_ + mode);
    for (const int v : {-2, -1, tube_.v.count, tube_.v.count + 1}) {
      const int place = v + lanes_of<V>;
      set_lane(padded[place / lanes_of<V>], place % lanes_of<V>, *ghosts++);
    }
    return padded + 1;
  }

 private:
  // Where the tables of a neighbouring plane begin. A span is short, so these are found only once.
  struct Level {
    Index first;  // in [plane][mode]
    const typename FieldVectors<V>::Block* fields;
    double a_response;
    int side;  // -1 if it lies below the tube and 1 if above; then it is the one at the other end
  };
  struct Shell {
    Index first;
    double response;
  };

  ALFVEN_INLINE Level level(int n) const {
    if (std::abs(n) > tube_.z_reach()) return {};
    const Index plane = tube_.stored({plane_.species, tube_.level_beside(plane_.z, n), plane_.mu});
    return {plane * modes_, state_.by_kx.level(plane_.z + n),
            state_.coefficients.response(plane) * tube_.species[plane_.species].thermal_speed,
            tube_.side_of(plane_.z + n)};
  }

  // Even about u = 0. Beyond the top the weights are zero, so any plane will do; and no term asks
  // for another rank's unless there are ghosts.
  ALFVEN_INLINE Shell shell(int n) const {
    const Extent& mu = tube_.mu;
    const int other = std::abs(mu.first + plane_.mu + n), local = other - mu.first;
    const bool held = other < mu.total && local >= -mu.ghosts && local < mu.count + mu.ghosts;
    const Index plane = stored_ + (held ? local - plane_.mu : 0);
    return {plane * modes_, state_.coefficients.response(plane)};
  }

  ALFVEN_INLINE Index mode_of(Span span) const { return span.ky * nkx_ + span.first_kx; }
  ALFVEN_INLINE const auto& fields_of(int n, Span span) const {
    return levels_(n).fields[span.ky * state_.by_kx.per_ky() + span.first_kx / lanes_of<V>];
  }

  // `table(values)` picks the span's lanes from J0 or W.
  template <class Table>
  ALFVEN_INLINE Felt<V> felt(int n, Span span, bool compressible, const Table& table) const {
    const auto& fields = fields_of(n, span);
    const V j0 = table(tube_.j0.data() + levels_(n).first);
    Value psi = j0 * fields.phi;
    if (compressible) psi += table(tube_.w.data() + levels_(n).first) * fields.b;
    return {psi, (j0 * levels_(n).a_response) * fields.a};
  }
  ALFVEN_INLINE Felt<V> felt(int n, Span span, bool compressible) const {
    return felt(n, span, compressible, [&](const double* values) ALFVEN_INLINE_LAMBDA {
      return load_as<V>(values + mode_of(span));
    });
  }

  // Twist and shift: the field line goes on at the other end of the tube, at another kx. Where the
  // kx grid ends, so does the line.
  ALFVEN_INLINE int image_of(int side, Span span, int i) const {
    return span.first_kx + i + side * tube_.twist[span.ky];
  }
  ALFVEN_INLINE bool is_outside(int side, Span span, int i) const {
    return image_of(side, span, i) < 0 || image_of(side, span, i) >= nkx_;
  }
  [[gnu::noinline]] V outside(int side, Span span) const {
    return from_lanes<V>([&](int i) { return is_outside(side, span, i); });
  }

  // How many levels the n-th lies beyond the tube, and the last two levels within it.
  std::array<int, 3> depth_end_and_inner(int n) const {
    const int side = levels_(n).side, global_z = tube_.z.first + plane_.z + n;
    const int depth = side > 0 ? global_z - tube_.z.total + 1 : -global_z;
    return {depth, n - side * depth, n - side * (depth + 1)};
  }
  template <class T>
  static T extrapolated(int depth, const T& at_end, const T& inside) {
    return depth == 1 ? at_end : 2.0 * at_end - inside;
  }

  [[gnu::noinline]] Felt<V> felt_beyond_the_tube(int n, Span span) const {
    const int side = levels_(n).side, first = image_of(side, span, 0);
    const bool compressible = tube_.compressible;
    Felt<V> image = felt(n, span, compressible, [&](const double* values) {
      // Where the line has ended the fields are 0, so any value of the table will do.
      const double* row = values + span.ky * nkx_;
      if (first >= 0) return load_as<V>(row + std::min<Index>(first, nkx_));
      return from_lanes<V>([&](int i) { return row[std::max(first + i, 0)]; });
    });
    if (line_end_ == LineEnd::outflow) {
      const auto [depth, end, inner] = depth_end_and_inner(n);
      image.psi += outside(side, span) * extrapolated(depth, felt(end, span, compressible).psi,
                                                      felt(inner, span, compressible).psi);
    }
    return image;
  }

  [[gnu::noinline]] const Value* rows_beyond_the_tube(int n, Span span) const {
    const int side = levels_(n).side;
    const Complex phase = tube_.phase_from(side, span.ky);
    const auto image = [&](int i) {
      return state_.h + (levels_(n).first + span.ky * nkx_ + image_of(side, span, i)) * packs_;
    };
    const bool ends = is_outside(side, span, 0) || is_outside(side, span, span.count - 1);
    if (!ends && phase.re == 1 && phase.im == 0) return image(0);
    Value* ghosts = ghost_rows(n);
    for (int i = 0; i < span.count; ++i) {
      const Value* from = is_outside(side, span, i) ? nullptr : image(i);
      for (int k = 0; k < packs_; ++k) {
        store(ghosts[i * packs_ + k], from != nullptr ? phase * from[k] : Value{});
      }
    }
    if (ends && line_end_ != LineEnd::zero) let_particles_leave(n, span, ghosts);
    return ghosts;
  }

  // Beyond the end of a line. Particles that enter carry no perturbation.
  void let_particles_leave(int n, Span span, Value* ghosts) const {
    const int side = levels_(n).side;
    const auto [depth, end, inner] = depth_end_and_inner(n);
    const Value *at_end = rows_along_z(end, span), *inside = rows_along_z(inner, span);
    const Value a = extrapolated(depth, felt(end, span, false).a, felt(inner, span, false).a);
    for (int k = 0; k < packs_; ++k) {
      const Velocities<V>& at = state_.velocities()[k];
      const V leaving = from_lanes<V>([&](int lane) { return side * at.v[lane] > 0; });
      for (int i = 0; i < span.count; ++i) {
        if (!is_outside(side, span, i)) continue;
        const Index place = i * packs_ + k;
        const Value h = extrapolated(depth, at_end[place], inside[place]);
        store(ghosts[place], leaving * (h - at.v_f * Lane{i}.own(a)));
      }
    }
  }

  Value* ghost_rows(int n) const {
    const Index reach = tube_.z_reach(), size = std::min<Index>(nkx_, lanes_of<V>) * packs_ + 2;
    return thread_scratch<Value, Stencil>((2 * reach + 1) * size) + (reach + n) * size;
  }

  const State<V>& state_;
  const Tube& tube_;
  Plane plane_;
  LineEnd line_end_;
  Index stored_, nkx_, modes_, packs_;
  Around<Level, 3> levels_;
  Around<Shell, 2> shells_;
};

}  // namespace alfven::gyrokinetic
