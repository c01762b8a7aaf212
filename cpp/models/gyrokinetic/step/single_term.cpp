// One linear term by itself, for its tests.
#include "models/gyrokinetic/simulation.hpp"
#include "models/gyrokinetic/step/rows.hpp"

namespace alfven::gyrokinetic {

[[gnu::cold]] void Solver::apply_term(std::string_view name) {
  const auto is_named = [&](const auto& term) { return term.name == name; };
  const LinearTerms::Tables tables(tube_);
  const State<Pack> now = state();
  const std::span<ComplexPack> result = spare();
  const auto apply = [&](const auto& here, auto& reader) {
    const auto rate = coefficients_.terms(here.plane).rows(here, is_named);
    const Index first = tube_.stored(here.plane) * tube_.modes() + here.mode;
    for (Lane mode{0}; mode.index < here.count; ++mode.index) {
      reader.along_row(mode, [&](int k, const auto& h) {
        for (int lane = 0; lane < lanes; ++lane) {
          const auto one = [=](const ComplexPack& all) { return Lane{lane}.own(all); };
          const Complex dh_dt =
              rate(mode, LinearTerms::in_v(tube_, tables, k * lanes + lane),
                   Values{one(h.centre), [&](int n) { return one(h.z(n)); },
                          [&](int n) { return one(h.v(n)); }, [&](int n) { return one(h.mu(n)); }});
          set_lane(result[(first + mode.index) * tube_.packs() + k], lane,
                   now.velocities()[k].owned[lane] * dh_dt);
        }
      });
    }
  };
  for (const Group& group : doubles_.sweep().groups()) {
    for (int i = 0; i < group.count; ++i) {
      with_physics<Pack>(tube_, group.species, [&]<class P>(P) {
        for_each_neighbourhood<P>(now, group.plane(i), 0, tube_.ky.count, apply);
      });
    }
  }
  std::ranges::copy(result, h_to_change().begin());
}

}  // namespace alfven::gyrokinetic
