// The nonlinear term -{X, h} = dX/dy dh/dx - dX/dx dh/dy, formed on a real-space grid that is large
// enough for no product to alias. A vector of velocities is transformed at once.
//
// Three economies: d/dx + i d/dy of a real function is one complex field; the lines ky beyond the
// grid are zero and get no x transform; and two real lines of the product return as one complex
// line. The gradients of J0 phi and J0 A serve all v, and those of several planes share a vector.
//
// Under flow shear the transforms are those of the frame that moves with the flow, where each mode
// keeps its first kx. Only the derivatives take the present one.
#pragma once

#include <cstdint>
#include <span>

#include "core/fft.hpp"
#include "core/streaming.hpp"
#include "models/gyrokinetic/step/state.hpp"
#include "models/gyrokinetic/step/sweep.hpp"

namespace alfven::gyrokinetic {

// Whether the term is used while it is still in cache, or only after all planes have theirs.
enum class Use : std::uint8_t { at_once, later };

// Values that lie `step` apart.
template <class V>
struct LineOf {
  ComplexOf<V>* data;
  Index step = 1;

  ComplexOf<V>& operator[](Index i) const { return data[i * step]; }
};

// The transforms, a line at a time. Any thread may call them.
template <class V>
class Bracket {
 public:
  using Value = ComplexOf<V>;
  using Line = LineOf<V>;
  struct Gradient {
    ScalarOf<V> x, y;
  };

  explicit Bracket(const Tube& tube);

  int planes_per_vector() const { return lanes_of<V> / fields_; }
  // Real-space gradients of the potentials at one x: [lane][y].
  Index gradients_per_x() const { return Index{lanes_of<V>} * y_.size(); }

  // One of the rank's rows of ky, for all kx. The lanes hold psi of each plane of the group, each
  // followed by v_s J0 A if there is one.
  void potentials(const State<V>& state, const Group& group, int row, Value* out) const;

  // From here on, ky counts over all ranks. A row with its kx `spacing` apart, to x for +ky and
  // -ky.
  void to_x(const Value* row, Index spacing, int ky, Line plus, Line minus) const;

  // Between the transforms, each x has a column of all ky from -reach to reach, which is addressed
  // by its ky = 0. Those beyond the grid must be zero, as they are in these columns of the
  // thread's.
  Value* columns(int count) const;
  Index column_spacing() const { return 2 * reach_ + 1; }

  // The potentials' gradients at one x. Returns the largest advection speed, in cells per unit
  // time.
  double gradients(const Value* column, int planes, Gradient* out) const;

  // Puts the term in the place of ky >= 0 in two columns, for member `plane` of the group.
  void multiply(Value* pair, const Gradient* gradients, int plane, V v) const;

  // One ky of the term, from x to its vector of each kx in a row.
  void to_kx(Line line, int ky, Value* row, Use use) const;

  // All of the above, for rows of every ky. `prepare` takes the potentials of so many planes, and
  // returns the advection speed. `evaluate` then gives the term on one vector of a plane.
  double prepare(const Value* potentials, int planes, Gradient* out) const;
  // h(ky) and term(ky) give that vector of the first kx, and may be the same. `use` is that of the
  // rank's own rows. Memory is idle during the products, so they fetch what is `upcoming`.
  template <class From, class To>
  void evaluate(const From& h, const Gradient* gradients, int plane, V v, const To& term, Use use,
                std::span<const Value> upcoming) const {
    const int rows = tube_.ky.total, size = x_.size();
    const Index spacing = column_spacing(), packs = tube_.packs<V>();
    Value* const all = columns(size);
    for (int ky = 0; ky < rows; ++ky)
      to_x(h(ky), packs, ky, {all + ky, spacing}, {all - ky, spacing});
    for (Index x = 0, i = 0; x < size; x += 2) {
      for (; i * size < (x + 2) * std::ssize(upcoming); ++i) prefetch(upcoming[i], 0);
      multiply(all + x * spacing, gradients + x * gradients_per_x(), plane, v);
    }
    for (int ky = 0; ky < rows; ++ky) {
      const bool own = ky >= tube_.ky.first && ky < tube_.ky.first + tube_.ky.count;
      to_kx({all + ky, spacing}, ky, term(ky), own ? use : Use::at_once);
    }
    finish_streaming();
  }

  // What to fetch during the k-th vector of a group's plane: as large a part of the next plane.
  std::span<const Value> upcoming(const State<V>& state, const Group& group, int plane,
                                  int k) const {
    if (plane + 1 == group.count) return {};
    return {state.plane(group.plane(plane + 1)) + k * tube_.modes(),
            static_cast<std::size_t>(tube_.modes())};
  }

  // `prepare` and `evaluate` where one rank has every ky. The gradients stay with the calling
  // thread.
  double prepare(const State<V>& state, const Group& group) const;
  void evaluate(const State<V>& state, const Group& group, int plane, Value* term, Use use) const;

 private:
  template <bool Electromagnetic>
  void multiply_with(Value* pair, const Gradient* gradients, V v) const;
  int first_x_mode(long moves) const;
  Gradient* own_gradients() const;
  Value* scratch() const;

  const Tube& tube_;
  int fields_;
  Fft x_, y_;
  Index reach_;
};

}  // namespace alfven::gyrokinetic
