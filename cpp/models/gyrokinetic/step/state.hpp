// What the terms read. The ghosts that come from other ranks must be current.
#pragma once

#include "core/array.hpp"
#include "models/gyrokinetic/step/coefficients.hpp"

namespace alfven::gyrokinetic {

// The fields with a lane for each kx, on the rank's levels of z and on all that a stencil reaches.
// Beyond the tube they are those at its other end, after twist and shift, or 0 where the line ends.
template <class V>
class FieldVectors {
 public:
  struct Block {
    ComplexOf<V> phi, a, b;
    V kx, k_perp_squared;
  };

  explicit FieldVectors(const Tube& tube)
      : tube_(tube),
        per_ky_((tube.nkx + lanes_of<V> - 1) / lanes_of<V>),
        per_level_(per_ky_ * tube.ky.count),
        blocks_((tube.z.count + 2 * tube.z_reach()) * per_level_) {}

  // The blocks of a level follow each other, ky by ky.
  const Block* level(int z) const { return &blocks_[(z + tube_.z_reach()) * per_level_]; }
  Index per_ky() const { return per_ky_; }

  // Both are [z][mode], with ghosts.
  void fill(const Potentials* fields, const Complex* b) {
    parallel_for(blocks_.size() / per_level_, [&](Index level) {
      const int z = static_cast<int>(level) - tube_.z_reach(), side = tube_.side_of(z);
      for (int j = 0; j < tube_.ky.count; ++j) {
        const Index first =
            tube_.stored_z(tube_.level_beside(z, 0)) * tube_.modes() + j * tube_.nkx;
        const Complex phase = tube_.phase_from(side, j);
        for (int i = 0; i < tube_.nkx; ++i) {
          const int image = i + side * tube_.twist[j], lane = i % lanes_of<V>;
          if (image < 0 || image >= tube_.nkx) continue;
          Block& block = blocks_[level * per_level_ + j * per_ky_ + i / lanes_of<V>];
          set_lane(block.phi, lane, phase * fields[first + image].phi);
          set_lane(block.a, lane, phase * fields[first + image].a);
          if (tube_.compressible) set_lane(block.b, lane, phase * b[first + image]);
          set_lane(block.kx, lane, tube_.kx(j, image));
          set_lane(block.k_perp_squared, lane, tube_.k_perp_squared[first + image]);
        }
      }
    });
  }

 private:
  const Tube& tube_;
  Index per_ky_, per_level_;
  Array<Block> blocks_;
};

template <class V>
struct State {
  const Tube& tube;
  const Coefficients& coefficients;
  const ComplexOf<V>* h;
  const Complex* v_ghosts;   // [plane][mode][-2, -1, nv, nv + 1], where ranks split v
  const Potentials* fields;  // [z][mode], with ghosts
  const Complex* b;          // likewise, if the tube is compressible
  const FieldVectors<V>& by_kx;

  const ComplexOf<V>* plane(Plane p) const { return h + tube.stored(p) * tube.plane_size<V>(); }
  const Velocities<V>* velocities() const { return coefficients.velocities<V>(); }
};

}  // namespace alfven::gyrokinetic
