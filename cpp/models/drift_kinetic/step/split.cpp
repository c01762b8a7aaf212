#include "models/drift_kinetic/step/split.hpp"

#include "models/drift_kinetic/terms/streaming.hpp"
#include "parallel/pipeline.hpp"

namespace alfven::drift_kinetic {

Split::Split(Communicator ranks, Mesh grid, bool overlap)
    : Scheme(std::move(ranks), std::move(grid), true, {"streaming", "acceleration", "drift"}),
      transpose_(comm, Patterns{mesh, comm.size(), comm.rank()}.transpose(), f.plane(0, 0),
                 f.z_stride, overlap),
      acceleration_(mesh),
      drift_(mesh, transpose_.columns()),
      predicted_(mesh.nv * f.v_stride) {
  for (int v = 0; v < mesh.nv; ++v) predicted_planes_.push_back(&predicted_[v * f.v_stride]);
}

bool Split::step(double dt) {
  // S needs no field, so the predictor and the corrector share their first.
  timers.time(streaming_phase, [&] { stream(mesh, dt / 2, f); });
  predict(dt / 2);
  if (!solve_from_parts()) return false;
  correct(dt);
  timers.time(streaming_phase, [&] { stream(mesh, dt / 2, f); });
  return solve_field();
}

void Split::transport(double dt) {
  stream(mesh, dt / 2, f);
  transpose_.to_columns([](int /*z*/, Pack* const* /*planes*/) {});
  correct(dt);
  stream(mesh, dt / 2, f);
}

void Split::run_own_phase(std::string_view phase, double dt) {
  if (phase == "streaming") return stream(mesh, dt / 2, f);
  if (phase == "drift") drift_.find_feet(field, dt);
  transpose_.to_rows([&](int z, Pack* const* planes) {
    phase == "drift" ? drift(z, planes) : accelerate(dt / 2, z, planes, planes);
  });
}

void Split::predict(double tau) {
  timers.time(drift_phase, [&] { drift_.find_feet(field, tau); });
  timers.time(density_phase, [&] { field.density.clear(); });
  const Timers::Scope waiting(timers, message_phase);
  transpose_.to_columns([&](int z, Pack* const* planes) {
    accelerate(tau, z, planes, predicted_planes_.data());
    drift(z, predicted_planes_.data());
    const Timers::Scope scope(timers, density_phase);
    parallel_for(mesh.ntheta, [&](Index theta) {
      moments.density(predicted_.data(), f.v_stride, {mesh.nv, 0, mesh.nv}, theta,
                      field.density[z]);
    });
  });
}

void Split::correct(double dt) {
  timers.time(drift_phase, [&] { drift_.find_feet(field, dt); });
  const Timers::Scope waiting(timers, message_phase);
  transpose_.to_rows([&](int z, Pack* const* planes) {
    accelerate(dt / 2, z, planes, planes);
    drift(z, planes);
    accelerate(dt / 2, z, planes, planes);
  });
}

void Split::accelerate(double tau, int z, Pack* const* from, Pack* const* to) {
  const Timers::Scope scope(timers, acceleration_phase);
  parallel_for(mesh.ntheta, [&](Index theta) {
    acceleration_.advance(tau, field.phi_parallel[z], theta, from, to);
  });
}

void Split::drift(int z, Pack* const* planes) {
  const Timers::Scope scope(timers, drift_phase);
  overlapped_for(comm, drift_.tasks(), [&](Index task) { drift_.advance(z, task, planes); });
}

}  // namespace alfven::drift_kinetic
