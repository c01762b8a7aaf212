#include "models/drift_kinetic/terms/drift.hpp"

#include <algorithm>

#include "core/transposition.hpp"

namespace alfven::drift_kinetic {

Drift::Drift(const Mesh& mesh, const Extent& planes)
    : mesh_(mesh),
      planes_(planes),
      row_(mesh.line() * lanes + 3),
      in_r_(mesh.nr),
      in_theta_(mesh.ntheta),
      feet_(planes.count * mesh.plane() * lanes) {}

const Pack* Drift::fit(const Pack* const* planes, int count) const {
  constexpr int together = 4;  // lines, so that one need not wait for its own recurrence
  const int line = mesh_.line(), ntheta = mesh_.ntheta;
  Pack* corner = thread_scratch<Pack, Drift>(Index{ntheta + 3} * row_);
  Pack* c = corner + row_ + 1;
  std::array<const Pack*, lanes> from;
  for (int lane = 0; lane < lanes; ++lane) from[lane] = planes[std::min(lane, count - 1)];
  for (int first = 0; first < ntheta; first += together) {
    const int end = std::min(first + together, ntheta);
    for (int theta = first; theta < end; ++theta) {
      for (int i = 0; i < line; ++i) {
        transpose_tile([&](int lane) { return from[lane][theta * line + i]; },
                       [&](int j, Pack value) { c[theta * row_ + i * lanes + j] = value; });
      }
    }
    in_r_.fit({c + first * row_, 1, end - first, row_});
  }
  for (int j = -1; j <= mesh_.nr; j += together) {
    in_theta_.fit({c + j, row_, std::min(together, mesh_.nr + 1 - j)});
  }
  return corner;
}

void Drift::locate(Pack r, Pack theta, std::span<Foot> feet) const {
  const int last = mesh_.nr - 1;
  const Place in_r = Place::within(r, 0, last), in_theta = Place::around(theta, mesh_.ntheta);
  const auto radial = spline_weights(in_r.offset), angular = spline_weights(in_theta.offset);
  const Pack corner = in_theta.cell * double(row_) + in_r.cell;
  for (int lane = 0; lane < lanes; ++lane) {
    Foot& foot = feet[lane];
    unrolled<4>([&](int k) { foot.r[k] = radial[k][lane], foot.theta[k] = angular[k][lane]; });
    foot.corner = int(corner[lane]);
    foot.beyond = r[lane] < -edge_slack ? 0 : r[lane] > last + edge_slack ? last : -1;
  }
}

ALFVEN_INLINE Pack Drift::evaluate(const Pack* c, const Foot& foot) const {
  Pack value{};
  unrolled<4>([&](int k) {
    const Pack* near = c + foot.corner + k * row_;
    value += foot.theta[k] * (foot.r[0] * near[0] + foot.r[1] * near[1] + foot.r[2] * near[2] +
                              foot.r[3] * near[3]);
  });
  return value;
}

void Drift::find_feet(const Field& field, double tau) {
  const int line = mesh_.line();
  parallel_for(planes_.count, [&](Index own) {
    const int z = planes_.first + int(own);
    const std::array gradient{field.phi_theta[z], field.phi_r[z]};
    const Pack* c = fit(gradient.data(), 2);
    for (Index at = 0; at < mesh_.plane(); ++at) {
      const std::span feet(&feet_[(own * mesh_.plane() + at) * lanes], lanes);
      const Pack r = radial_indices(mesh_, int(at % line)), theta = broadcast(int(at / line));
      const auto step_back = [&](double time, Pack phi_theta, Pack phi_r, Pack at_r) {
        const Pack over_r = time / (mesh_.r_min + clamp(at_r, 0, mesh_.nr - 1) * mesh_.dr);
        const Pack new_r = r + phi_theta * over_r * (1 / mesh_.dr);
        locate(new_r, theta - phi_r * over_r * (1 / mesh_.dtheta), feet);
        return new_r;
      };
      const Pack middle = step_back(tau / 2, gradient[0][at], gradient[1][at], r);
      Pack phi_theta, phi_r;
      for (int lane = 0; lane < lanes; ++lane) {
        const Pack both = evaluate(c, feet[lane]);
        phi_theta[lane] = both[0];
        phi_r[lane] = both[1];
      }
      step_back(tau, phi_theta, phi_r, middle);
    }
  });
}

void Drift::advance(int z, int task, Pack* const* f) const {
  const int first = task * lanes, count = std::min(lanes, mesh_.nv - first), nr = mesh_.nr;
  const Pack* c = fit(f + first, count);
  const auto at_foot = [&](const Foot& foot) ALFVEN_INLINE_LAMBDA {
    if (foot.beyond < 0) [[likely]] {
      return evaluate(c, foot);
    }
    Pack f_eq{};
    for (int v = 0; v < count; ++v) f_eq[v] = mesh_.f_eq[(first + v) * nr + foot.beyond];
    return f_eq;
  };
  const Foot* feet = &feet_[(z - planes_.first) * mesh_.plane() * lanes];
  for (Index at = 0; at < mesh_.plane();) {
    for (int r = 0; r < nr; r += lanes, ++at, feet += lanes) {
      transpose_tile([&](int j)
                         ALFVEN_INLINE_LAMBDA { return r + j < nr ? at_foot(feet[j]) : Pack{}; },
                     [&](int v, Pack value) {
                       if (v < count) f[first + v][at] = value;
                     });
    }
  }
}

}  // namespace alfven::drift_kinetic
