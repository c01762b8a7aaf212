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

// Values between the x and y transforms. Line 2 j is ky_j and line 2 j + 1 is -ky_j on the way
// out; on the way back, line j is ky_j.
template <class V>
struct LinesOf {
  ComplexOf<V>* data;
  Index stride;

  ComplexOf<V>* operator[](Index line) const { return data + line * stride; }
  LinesOf from_x(Index x) const { return {data + x, stride}; }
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

  // One ky of the potentials of a group, or of one vector of h, to x for +ky and -ky.
  void potentials_to_x(const State<V>& state, const Group& group, int ky, Lines out) const;
  void h_to_x(const Value* plane, int pack, int ky, Lines out) const;

  // The potentials' gradients at the first x of `in`. Returns the largest advection speed, in cells
  // per unit time.
  double gradients(Lines in, const Group& group, Gradient* out) const;

  // The term at the first two x of `in`, for member `plane` of the group, back to ky.
  void multiply(Lines in, const Gradient* gradients, int plane, V v, Lines out) const;

  // One ky of the term, from x to its place in a plane.
  void to_kx(const Value* line, int ky, int pack, Value* plane) const;

  // All of the above, where one rank has every ky. `prepare` leaves the group's gradients with the
  // calling thread and returns the advection speed; `evaluate` then gives the term on a plane.
  double prepare(const State<V>& state, const Group& group) const;
  void evaluate(const State<V>& state, const Group& group, int plane, Value* term) const;

 private:
  template <class Mode>
  void to_x(const Mode& mode, int ky, Lines out) const;
  template <bool Electromagnetic>
  void multiply_with(Lines in, const Gradient* gradients, V v, Lines out) const;
  int first_x_mode(int ky) const;
  Lines own_lines() const;
  Gradient* own_gradients() const;
  Value* scratch() const;

  const Tube& tube_;
  int fields_;
  Fft x_, y_;
  std::vector<int> line_of_y_mode_;
};

}  // namespace alfven::gyrokinetic
