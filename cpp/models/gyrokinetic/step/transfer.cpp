// T_k of transfer.hpp, from the bracket's own transforms of filtered fields.
#include "models/gyrokinetic/step/transfer.hpp"

#include "models/gyrokinetic/simulation.hpp"

namespace alfven::gyrokinetic {
namespace {

struct FilteredFields {
  FilteredFields(const State<Pack>& state, const Advection& advection)
      : potentials(state.tube.z.stored() * state.tube.modes()),
        b(state.tube.compressible ? potentials.size() : 0) {
    const auto [of_phi, of_a, of_b] = advection.parts;
    for (Index i = 0; i < potentials.size(); ++i) {
      const double kept = advection.of_x[i % state.tube.modes()];
      potentials[i] = {(kept * of_phi) * state.fields[i].phi, (kept * of_a) * state.fields[i].a};
      if (state.tube.compressible) b[i] = (kept * of_b) * state.b[i];
    }
  }

  Array<Potentials> potentials;
  Array<Complex> b;
};

void write_filtered_g(const State<Pack>& state, Plane plane, const Advection& advection,
                      ComplexPack* out) {
  const Tube& tube = state.tube;
  const NonAdiabatic on_plane(state, plane);
  for (Index mode = 0; mode < tube.modes(); ++mode) {
    ComplexPack* row = out + (tube.stored(plane) * tube.modes() + mode) * tube.packs();
    on_plane.for_each_vector(
        mode, [&](int k, const ComplexPack& g) { store(row[k], advection.of_g[mode] * g); });
  }
}

}  // namespace

std::vector<double> Solver::transfer(const Advection& advection) {
  const Index modes = tube_.modes();
  if (!tube_.nonlinear || std::ssize(advection.of_x) != modes ||
      std::ssize(advection.of_g) != modes) {
    throw std::invalid_argument("the transfer needs a nonlinear run, and factors for each mode");
  }
  const Timers::Paused untimed(timers_);
  const State<Pack> now = state();
  const std::vector<Group>& groups = doubles_.sweep().groups();
  ComplexPack* filtered_g = spare().data();
  parallel_for(std::ssize(groups), [&](Index task) {
    for (int i = 0; i < groups[task].count; ++i) {
      write_filtered_g(now, groups[task].plane(i), advection, filtered_g);
    }
  });
  const FilteredFields fields(now, advection);
  const State<Pack> filtered{
      tube_,           coefficients_, filtered_g, nullptr, fields.potentials.data(),
      fields.b.data(), now.by_kx};

  Array<double> by_plane(tube_.stored_planes() * modes);
  const auto project = [&](Plane plane) {
    const ComplexPack* term = filtered.plane(plane);
    const NonAdiabatic on_plane(now, plane);
    for (Index mode = 0; mode < modes; ++mode) {
      Pack gain{};
      on_plane.for_each_vector(mode, [&](int k, const ComplexPack& g) {
        gain += on_plane.weights(k) * dot(g, *term++);
      });
      by_plane[tube_.stored(plane) * modes + mode] = sum(gain);
    }
  };
  doubles_.form_bracket(filtered, spare(), project);  // in the place of the filtered g

  std::vector<double> totals(tube_.species_count() * modes);
  const Index planes = tube_.stored_planes() / tube_.species_count();
  for (Index plane = 0; plane < tube_.stored_planes(); ++plane) {
    for (Index mode = 0; mode < modes; ++mode) {
      totals[plane / planes * modes + mode] += by_plane[plane * modes + mode];
    }
  }
  return totals;
}

}  // namespace alfven::gyrokinetic
