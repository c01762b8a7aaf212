#include "models/drift_kinetic/step/unsplit.hpp"

#include <algorithm>

namespace alfven::drift_kinetic {

Unsplit::Unsplit(Communicator ranks, Mesh grid)
    : Scheme(std::move(ranks), std::move(grid), false, {"splines", "interpolation"}),
      spline_(mesh, comm),
      characteristics_(mesh, field, spline_.volume) {}

bool Unsplit::step(double dt) {
  timers.time(spline_phase, [&] { spline_.fit(f); });
  advect(dt / 2);  // the spline keeps the old f
  if (!solve_field()) return false;
  advect(dt);
  return solve_field();
}

void Unsplit::transport(double dt) {
  spline_.fit(f);
  advect(dt);
}

void Unsplit::run_own_phase(std::string_view phase, double dt) {
  phase == "splines" ? spline_.fit(f) : advect(dt);
}

void Unsplit::advect(double tau) {
  double cells = 0;
  timers.time(spline_phase, [&] { cells = characteristics_.fit() * tau / mesh.dv; });
  timers.time(message_phase, [&] {
    comm.max({&cells, 1});
    spline_.reach(int(std::min<double>(cells, mesh.nv)) + 1);
  });

  const Timers::Scope scope(timers, interpolation_phase);
  const int tile = std::clamp(1024 / mesh.nr, 4, 16), tiles = (mesh.ntheta + tile - 1) / tile;
  parallel_for(Index{mesh.nz} * tiles, [&](Index task) {
    const int first = task / mesh.nz * tile;
    advect_lines(tau, task % mesh.nz, first, std::min(tile, mesh.ntheta - first));
  });
}

// Following a few lines through v finds three of each four rows of coefficients in the cache.
void Unsplit::advect_lines(double tau, int z, int first, int count) {
  const Index line = mesh.line();
  auto* memory = thread_scratch<Characteristics::Memory, Unsplit>(count * line);
  for (Index i = 0; i < count * line; ++i) memory[i].z_cell = -1;
  auto* feet = thread_scratch<Coordinates, Unsplit>(line);
  for (int v = 0; v < mesh.own.count; ++v) {
    for (int j = 0; j < count; ++j) {
      characteristics_.find_feet(tau, first + j, z, mesh.own.first + v, memory + j * line, feet);
      Pack* to = f.plane(z, v) + (first + j) * line;
      for (int i = 0; i < line; ++i) {
        const Coordinates& foot = feet[i];
        to[i] = first_lanes(spline_(foot.r, foot.theta, foot.z, foot.v), mesh.nr - i * lanes);
      }
    }
  }
}

void Unsplit::interpolate(const double* places, std::span<double> out) {
  spline_.fit(f);
  spline_.reach(mesh.nv);
  constexpr Index share = 4096;
  const auto count = static_cast<Index>(out.size());
  parallel_for((count + share - 1) / share, [&](Index task) {
    for (Index i = task * share; i < std::min((task + 1) * share, count); i += lanes) {
      const int used = std::min<Index>(lanes, count - i);
      const auto axis = [&](int k) {
        if (used == lanes) return load(places + k * count + i);
        Pack few{};
        std::copy_n(places + k * count + i, used, values(&few));
        return few;
      };
      store(&out[i], spline_(axis(0), axis(1), axis(2), axis(3)), used);
    }
  });
}

}  // namespace alfven::drift_kinetic
