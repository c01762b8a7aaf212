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

#include <vector>

#include "core/fft.hpp"
#include "models/gyrokinetic/step/state.hpp"
#include "models/gyrokinetic/step/sweep.hpp"

namespace alfven::gyrokinetic {

// Rows or lines that lie `stride` apart. Between the x and y transforms, line 2 j is ky_j and line
// 2 j + 1 is -ky_j on the way out; otherwise line j is ky_j.
template <class V, class Value = ComplexOf<V>>
struct LinesOf {
  Value* data;
  Index stride;

  Value* operator[](Index line) const { return data + line * stride; }
  LinesOf from(Index place) const { return {data + place, stride}; }
  LinesOf<V, const Value> read_only() const { return {data, stride}; }
};

// The transforms, a line at a time. Any thread may call them.
template <class V>
class Bracket {
 public:
  using Value = ComplexOf<V>;
  using Lines = LinesOf<V>;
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
  void to_x(const Value* row, Index spacing, int ky, Lines out) const;

  // The potentials' gradients at the first x of `in`. Returns the largest advection speed, in cells
  // per unit time.
  double gradients(Lines in, int planes, Gradient* out) const;

  // The term at the first two x of `in`, for member `plane` of the group, back to ky.
  void multiply(Lines in, const Gradient* gradients, int plane, V v, Lines out) const;

  // One ky of the term, from x to its vector of each kx in a row.
  void to_kx(const Value* line, int ky, Value* row) const;

  // All of the above, for rows of every ky. `prepare` takes the potentials of so many planes, and
  // returns the advection speed. `evaluate` then gives the term on one vector of a plane.
  double prepare(Lines potentials, int planes, Gradient* out) const;
  void evaluate(LinesOf<V, const Value> h, const Gradient* gradients, int plane, V v,
                Lines term) const;

  // The same where one rank has every ky. The gradients stay with the calling thread.
  double prepare(const State<V>& state, const Group& group) const;
  void evaluate(const State<V>& state, const Group& group, int plane, Value* term) const;

 private:
  template <bool Electromagnetic>
  void multiply_with(Lines in, const Gradient* gradients, V v, Lines out) const;
  int first_x_mode(long moves) const;
  Lines own_lines() const;
  Gradient* own_gradients() const;
  Value* scratch() const;

  const Tube& tube_;
  int fields_;
  Fft x_, y_;
  std::vector<int> line_of_y_mode_;
};

}  // namespace alfven::gyrokinetic
