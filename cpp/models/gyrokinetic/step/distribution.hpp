// The memory of h. Diagnostics, collisions and files always see it in double precision. If the
// stages run in single precision, that copy lies where their second copy and their register do, and
// is made when it is asked for.
#pragma once

#include <span>

#include "core/array.hpp"
#include "models/gyrokinetic/setup.hpp"

namespace alfven::gyrokinetic {

class Distribution {
 public:
  explicit Distribution(const Tube& tube)
      : tube_(tube),
        size_(tube.stored_planes() *
              (tube.single_precision ? tube.plane_size<FloatPack>() : tube.plane_size())),
        // Each copy begins a third of a page further on. That keeps them apart in the first cache,
        // where the nine planes of a stencil may already share one set.
        spacing_((size_ + page - 1) / page * page + page / 3),
        storage_(3 * spacing_) {}

  // The three copies of the stages, in their own precision.
  template <class V>
  std::span<ComplexOf<V>> copy(Index number) {
    return {reinterpret_cast<ComplexOf<V>*>(&storage_[number * spacing_]),
            static_cast<std::size_t>(size_)};
  }

  // Where the copy in double precision lies. It is the first one unless the stages use floats.
  std::span<ComplexPack> doubles() {
    return {&storage_[tube_.single_precision ? spacing_ : 0],
            static_cast<std::size_t>(tube_.stored_planes() * tube_.plane_size())};
  }

  // These bring one precision up to date. A change in one puts the other out of date.
  void read_doubles() {
    if (!has_doubles_) for_each_vector(widen);
    has_doubles_ = true;
  }
  void change_floats() {
    if (!has_floats_) for_each_vector(narrow);
    has_floats_ = true;
    has_doubles_ = false;
  }
  void forget_floats() { has_floats_ = false; }

 private:
  static constexpr Index page = 4096 / sizeof(ComplexPack);
  using Narrow = ComplexOf<FloatPack>;

  // The last vector of floats in a row may have only one of doubles.
  static constexpr auto widen = [](const Narrow& floats, ComplexPack* doubles, bool both) {
    store(doubles[0], {widened(floats.re, 0), widened(floats.im, 0)});
    if (both) store(doubles[1], {widened(floats.re, 1), widened(floats.im, 1)});
  };
  static constexpr auto narrow = [](Narrow& floats, const ComplexPack* doubles, bool both) {
    const ComplexPack high = both ? doubles[1] : ComplexPack{};
    store(floats, {narrowed(doubles[0].re, high.re), narrowed(doubles[0].im, high.im)});
  };

  template <class Convert>
  void for_each_vector(const Convert& convert) {
    const int packs = tube_.packs(), float_packs = tube_.packs<FloatPack>();
    parallel_for(tube_.stored_planes(), [&](Index plane) {
      Narrow* floats = &copy<FloatPack>(0)[plane * tube_.plane_size<FloatPack>()];
      ComplexPack* row = &doubles()[plane * tube_.plane_size()];
      for (Index mode = 0; mode < tube_.modes(); ++mode, row += packs) {
        for (int k = 0; k < float_packs; ++k) convert(*floats++, row + 2 * k, 2 * k + 1 < packs);
      }
    });
  }

  const Tube& tube_;
  Index size_, spacing_;
  Array<ComplexPack> storage_;
  bool has_doubles_ = true, has_floats_ = true;
};

}  // namespace alfven::gyrokinetic
