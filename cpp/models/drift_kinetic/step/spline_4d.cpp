#include "models/drift_kinetic/step/spline_4d.hpp"

#include <algorithm>
#include <bit>

#include "parallel/pipeline.hpp"

namespace alfven::drift_kinetic {

Spline4d::Spline4d(const Mesh& mesh, const Communicator& comm)
    : volume(mesh), mesh_(mesh), comm_(comm), in_v_(mesh.nv) {
  make_room(1);
}

void Spline4d::make_room(int cells) {
  const Patterns patterns{mesh_, comm_.size(), comm_.rank()};
  const Window wider = patterns.window(comm_.rank(), reach_ = cells);
  if (wider.first != window_.first || wider.end != window_.end) {
    Array<Pack> c((wider.end - wider.first) * volume.size);
    std::copy_n(c_.data(), c_.size(),
                c.data() + (c_.size() ? window_.first - wider.first : 0) * volume.size);
    c_ = std::move(c);
    window_ = wider;
  }

  const auto on_rows = [&](const Pattern& pattern) {
    return Exchange(comm_, pattern, {values(c_.data())});
  };
  const int first = mesh_.own.first, end = first + mesh_.own.count;
  links_.clear();
  for (int z = 0; z < mesh_.nz + 3; ++z) {
    const auto to = [&](int side, int v) { return patterns.spline_solve(side, v, z, cells); };
    links_.push_back({on_rows(to(-1, first - 1).reversed()), on_rows(to(1, end - 1)),
                      on_rows(to(1, end).reversed()), on_rows(to(-1, first))});
  }
  ghosts_ = on_rows(patterns.spline_halo(cells));
}

void Spline4d::fit(const Distribution& f) {
  parallel_for(mesh_.own.count, [&](Index v) {
    Pack* c = row(mesh_.own.first + v);
    for (int z = 0; z < mesh_.nz; ++z) volume.fit_plane(f.plane(z, v), z, c);
    volume.fit_z(c, 0, volume.plane);
  });
  solve_along_v();
  has_ghosts_ = false;
}

void Spline4d::solve_along_v() {
  constexpr Index width = 512 / lanes;
  const int first = mesh_.own.first, end = first + mesh_.own.count, planes = mesh_.nz + 3;
  const auto sweep = [&](int z, bool upward, bool downward) {
    overlapped_for(comm_, (volume.plane + width - 1) / width, [&](Index task) {
      const Lines lines{c_.data() + z * volume.plane + task * width, volume.size,
                        std::min(width, volume.plane - task * width)};
      if (upward) in_v_.eliminate(lines, first, end, window_.first);
      if (downward) in_v_.substitute(lines, first, end, window_.first);
    });
  };
  const bool top = end == mesh_.nv;  // it can turn round while the values are in its cache
  for (Link& link : links_) link.from_below.start();
  for (Link& link : links_) link.from_above.start();
  for (int z = 0; z < planes; ++z) {
    links_[z].from_below.finish();
    sweep(z, true, top);
    (top ? links_[z].to_below : links_[z].to_above).start();
  }
  for (int z = 0; z < planes && !top; ++z) {
    links_[z].to_above.finish();
    links_[z].from_above.finish();
    sweep(z, false, true);
    links_[z].to_below.start();
  }
  for (Link& link : links_) link.to_below.finish();
}

void Spline4d::reach(int cells) {
  if (cells <= reach_ && has_ghosts_) return;
  if (cells > reach_) make_room(cells);
  ghosts_.start();
  ghosts_.finish();
  parallel_for(mesh_.nz + 3, [&](Index z) {
    const Lines lines{c_.data() + z * volume.plane, volume.size, volume.plane};
    if (window_.first < 0) NaturalSpline::extend(lines, 1, 1);
    if (window_.end > mesh_.nv) NaturalSpline::extend(lines, mesh_.nv - 1 - window_.first, -1);
  });
  has_ghosts_ = true;
}

Pack Spline4d::operator()(Pack r, Pack theta, Pack z, Pack v) const {
  Stencil at = volume.locate(r, theta, z);
  const Place in_v = Place::within(v, window_.first + 1, window_.end - 2);
  const Weights along_v = spline_weights(in_v.offset);
  at.corner += (in_v.cell - double(window_.first + 1)) * double(volume.size * lanes);
  std::array<Quad, lanes> terms;
#pragma GCC unroll 1
  for (int lane = 0; lane < lanes; ++lane) {
    Quad total{};
    // The lanes share out the 16 rows that the next line in theta will add.
    const Pack* next = c_.data() + Index(at.corner[lane]) / lanes + 4 * volume.row;
    unrolled<16 / lanes>([&](int k) {
      const int row = lane * (16 / lanes) + k;
      __builtin_prefetch(next + row / 4 * volume.size + row % 4 * volume.plane);
    });
    volume.sum_near<4>(c_.data(), at, lane,
                       [&](int k, const Quad& part) { total += along_v[k][lane] * part; });
    terms[lane] = total;
  }
  Pack f = VolumeSpline::finish(terms, at);

  const auto outside = [](Pack x, int nodes) {
    return outside_unit_interval((x + edge_slack) * (1 / (nodes - 1 + 2 * edge_slack)));
  };
  for (unsigned bits = outside(r, mesh_.nr) | outside(v, mesh_.nv); bits != 0; bits &= bits - 1) {
    const int lane = std::countr_zero(bits);
    f[lane] = mesh_.maxwellian(clamp(r, 0, mesh_.nr)[lane], v[lane]);
  }
  return f;
}

}  // namespace alfven::drift_kinetic
