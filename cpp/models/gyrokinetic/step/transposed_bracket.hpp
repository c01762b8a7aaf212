// The bracket where ranks split ky: x transforms, a transpose, y transforms and the product, a
// transpose back, x transforms. Groups of planes follow each other through this as a pipeline.
#pragma once

#include <algorithm>
#include <vector>

#include "models/gyrokinetic/step/bracket.hpp"
#include "parallel/transpose.hpp"

namespace alfven::gyrokinetic {

template <class V>
class TransposedBracket {
 public:
  using Value = ComplexOf<V>;

  TransposedBracket(const Tube& tube, const Ranks& ranks, Timers& timers, const Bracket<V>& bracket,
                    Sweep& sweep);

  // Calls finish(plane, ky, ky + 1, term) for each ky of each plane, once the sweep's halos for it
  // have arrived; `term` is laid out as a whole plane. Returns this rank's largest advection speed.
  template <class Finish>
  double run(const State<V>& state, const Finish& finish) {
    std::ranges::fill(speeds_, 0.0);
    const auto last_phase = [&](int slice) {
      finish_transpose(back_[slice % 2]);
      sweep_.await_halos(slice);
      const Group& group = sweep_.groups()[slice];
      overlapped_for(ranks_.all, Index{group.count} * tube_.ky.count, [&](Index task) {
        const int plane = static_cast<int>(task / tube_.ky.count);
        const int ky = static_cast<int>(task % tube_.ky.count);
        finish(group.plane(plane), ky, ky + 1, to_kx(slice, plane, ky));
      });
    };
    pipeline(
        static_cast<int>(sweep_.groups().size()), ranks_.overlap,
        [&](int slice) { to_x(state, slice); }, [&](int slice) { multiply(state, slice); },
        last_phase);
    return std::ranges::max(speeds_);
  }

 private:
  void to_x(const State<V>& state, int slice);
  void multiply(const State<V>& state, int slice);
  const Value* to_kx(int slice, int plane, int ky) const;
  void finish_transpose(Transpose<Value>& transpose);

  const Tube& tube_;
  const Ranks& ranks_;
  Timers& timers_;
  const Bracket<V>& bracket_;
  Sweep& sweep_;
  // For even and odd slices. The way out carries the potentials, then each vector of each plane.
  std::vector<Transpose<Value>> out_, back_;
  std::vector<double> speeds_;  // by pair of x
};

}  // namespace alfven::gyrokinetic
