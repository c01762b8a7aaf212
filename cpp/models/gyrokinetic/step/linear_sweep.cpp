#include "models/gyrokinetic/step/linear_sweep.hpp"

#include "models/gyrokinetic/step/rows.hpp"

namespace alfven::gyrokinetic {
namespace {

template <class P, class V>
[[gnu::flatten, gnu::noinline]] void sweep_rows(const State<V>& state, Plane plane, int first_ky,
                                                int end_ky, bool with_bracket,
                                                StageUpdate<V> update) {
  const int packs = state.tube.template packs<V>();
  const Velocities<V>* velocities = state.velocities();
  const LinearTerms& terms = state.coefficients.terms(plane);
  // In a linear run a plane may be one row, and the terms' tables are then a stream of their own.
  terms.for_each<P>([](const auto& term) ALFVEN_INLINE_LAMBDA {
    const char* in_next_plane = reinterpret_cast<const char*>(&term) + sizeof(LinearTerms);
    for (std::size_t byte = 0; byte < sizeof(term); byte += 64) {
      __builtin_prefetch(in_next_plane + byte);
    }
    __builtin_prefetch(in_next_plane + sizeof(term) - 1);
  });
  for_each_neighbourhood<P>(state, plane, first_ky, end_ky, [&](const auto& here, auto& reader) {
    const auto linear_rate = terms.rows(here, all_terms);
    for (Lane mode{0}; mode.index < here.count; ++mode.index) {
      const Index first = (here.mode + mode.index) * packs;
      reader.along_row(mode, [&](int k, const auto& h) ALFVEN_INLINE_LAMBDA {
        ComplexOf<V> dh_dt = linear_rate(mode, velocities[k], h);
        if (with_bracket) dh_dt += update.new_h[first + k];
        update.take(first + k, velocities[k], h.centre, dh_dt);
      });
      update.end_row(here.mode + mode.index);
    }
  });
}

}  // namespace

template <class V>
void sweep_linear_terms(const State<V>& state, Plane plane, int first_ky, int end_ky,
                        bool with_bracket, const StageUpdate<V>& update) {
  with_least_physics<V>(state.tube, plane.species, [&]<class P>(P) {
    sweep_rows<P>(state, plane, first_ky, end_ky, with_bracket, update);
  });
}

template void sweep_linear_terms(const State<Pack>&, Plane, int, int, bool,
                                 const StageUpdate<Pack>&);
template void sweep_linear_terms(const State<FloatPack>&, Plane, int, int, bool,
                                 const StageUpdate<FloatPack>&);

}  // namespace alfven::gyrokinetic
