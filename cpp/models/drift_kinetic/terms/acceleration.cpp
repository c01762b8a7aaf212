#include "models/drift_kinetic/terms/acceleration.hpp"

#include <algorithm>

namespace alfven::drift_kinetic {
namespace {

constexpr int width = 32 / lanes;  // vectors of r that are solved together
constexpr int margin = 3;          // of a stencil that overhangs an end, with weights of zero
struct Work;

}  // namespace

void Acceleration::advance(double tau, const Pack* phi_parallel, int theta, Pack* const* from,
                           Pack* const* to) const {
  const int nv = mesh_.nv, line = mesh_.line();
  Pack* c = thread_scratch<Pack, Work>((nv + 2 * margin) * width) + margin * width;
  std::fill_n(c - margin * width, margin * width, Pack{});
  std::fill_n(c + nv * width, margin * width, Pack{});
  for (int first = 0; first < line; first += width) {
    const int count = std::min(width, line - first);
    const Index at = Index{theta} * line + first;
    for (int v = 0; v < nv; ++v) {
      for (int i = 0; i < count; ++i) {
        __builtin_prefetch(from[v] + at + width + i, 0, 2);
        c[v * width + i] = from[v][at + i];
      }
    }
    spline_.fit({c, width, count});
    for (int i = 0; i < count; ++i) {
      const Pack shift = clamp(phi_parallel[at + i] * (tau / mesh_.dv), -4 * nv, 4 * nv);
      evaluate(c + i, shift, to, at + i);
      fill_outside(shift, (first + i) * lanes, to, at + i);
    }
  }
}

// Five coefficients serve all lanes whose feet lie in two adjacent cells, and shifts are seldom
// further apart. So there is usually one pass, and nothing is gathered.
void Acceleration::evaluate(const Pack* c, Pack shift, Pack* const* to, Index at) const {
  const int nv = mesh_.nv;
  const Pack cells = floor(shift);
  const auto w = spline_weights(shift - cells);
  const auto [least, most] = std::minmax_element(values(&cells), values(&cells) + lanes);
  for (int cell = int(*least); cell <= int(*most); cell += 2) {
    const Mask lower = cells == double(cell), pending = cells >= double(cell);
    const std::array<Pack, 5> five{lower ? w[0] : Pack{}, lower ? w[1] : w[0], lower ? w[2] : w[1],
                                   lower ? w[3] : w[2], lower ? Pack{} : w[3]};
    const bool first_pass = cell == int(*least);
    for (int v = std::max(0, -cell - 2); v < std::min(nv, nv - cell); ++v) {
      const Pack* near = c + (v + cell - 1) * width;
      Pack value = five[0] * near[0];
      unrolled<4>([&](int k) { value += five[k + 1] * near[(k + 1) * width]; });
      to[v][at] = first_pass ? value : pending ? value : to[v][at];
    }
  }
}

void Acceleration::fill_outside(Pack shift, int first_r, Pack* const* to, Index at) const {
  const int last = mesh_.nv - 1;
  for (int lane = 0; lane < std::min(lanes, mesh_.nr - first_r); ++lane) {
    const double s = shift[lane];
    const auto fill = [&](int v) { to[v][at][lane] = mesh_.maxwellian(first_r + lane, v + s); };
    for (int v = 0; v <= last && v + s < -edge_slack; ++v) fill(v);
    for (int v = last; v >= 0 && v + s > last + edge_slack; --v) fill(v);
  }
}

}  // namespace alfven::drift_kinetic
