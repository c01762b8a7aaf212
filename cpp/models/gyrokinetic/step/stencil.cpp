#include "models/gyrokinetic/step/stencil.hpp"

#include "core/array.hpp"

namespace alfven::gyrokinetic {

ComplexPack* Stencil::ghost_row(int n) const {
  const Index reach = state_.tube.z_reach(), size = packs_ + 2;
  return thread_scratch<ComplexPack, Stencil>((2 * reach + 1) * size) + (reach + n) * size;
}

// Twist and shift: the field line goes on at the other end of the tube, at another kx.
Row Stencil::beyond_the_tube(int n, int ky, int kx) const {
  const Tube& tube = state_.tube;
  const Index first_mode = Index{ky} * tube.nkx;
  const int image_kx = kx + levels_(n).side * tube.twist[ky];
  if (image_kx < 0 || image_kx >= tube.nkx) return beyond_the_line(n, first_mode + kx);

  const Row image = row(levels_(n), first_mode + image_kx, tube.compressible);
  const Complex phase = levels_(n).side > 0 ? conj(tube.twist_phase[ky]) : tube.twist_phase[ky];
  if (phase.re == 1 && phase.im == 0) return image;
  ComplexPack* ghost = ghost_row(n);
  for (int i = 0; i < packs_; ++i) ghost[i] = phase * image.h[i];
  return {ghost, phase * image.psi, phase * image.a};
}

// Where the kx grid ends, so does the line. Particles that enter carry no perturbation.
Row Stencil::beyond_the_line(int n, Index mode) const {
  const Tube& tube = state_.tube;
  const int side = levels_(n).side, global_z = tube.z.first + plane_.z + n;
  const int depth = side > 0 ? global_z - tube.z.total + 1 : -global_z;
  const Row end = row(levels_(n - side * depth), mode, tube.compressible);
  const Row inner = row(levels_(n - side * (depth + 1)), mode, tube.compressible);
  const auto extrapolate = [&](auto at_end, auto inside) {
    return depth == 1 ? at_end : 2.0 * at_end - inside;
  };

  ComplexPack* ghost = ghost_row(n);
  for (int i = 0; i < packs_; ++i) {
    const Velocities& at = state_.coefficients.velocities()[i];
    const Pack one = Pack{} + (line_end_ == LineEnd::zero ? 0.0 : 1.0);
    const Pack leaving = static_cast<double>(side) * at.v > 0.0 ? one : Pack{};
    ghost[i] = leaving * extrapolate(end.h[i] - at.v_f * end.a, inner.h[i] - at.v_f * inner.a);
  }
  const Complex psi = line_end_ == LineEnd::outflow ? extrapolate(end.psi, inner.psi) : Complex{};
  return {ghost, psi, Complex{}};
}

const ComplexPack* Stencil::with_v_ghosts(Index mode) const {
  const Tube& tube = state_.tube;
  ComplexPack* padded = ghost_row(0);
  padded[0] = padded[packs_ + 1] = ComplexPack{};
  const ComplexPack* own = row(levels_(0), mode, false).h;
  for (int k = 0; k < packs_; ++k) {
    prefetch(own[k]);
    store(padded[k + 1], own[k]);
  }
  const Complex* ghosts = state_.v_ghosts + 4 * (stored_ * modes_ + mode);
  for (const int v : {-2, -1, tube.v.count, tube.v.count + 1}) {
    const int place = v + lanes;
    padded[place / lanes].re[place % lanes] = ghosts->re;
    padded[place / lanes].im[place % lanes] = ghosts->im;
    ++ghosts;
  }
  return padded + 1;
}

}  // namespace alfven::gyrokinetic
