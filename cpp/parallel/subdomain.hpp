// A rank's box of a Cartesian mesh, and how fields lie in its memory.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "core/box.hpp"
#include "core/simd.hpp"

namespace alfven {

// Node i is the low corner of cell i. A periodic axis has as many nodes as cells; between walls the
// last rank owns one more. Fields on nodes and on cells have one layout, with ghosts.
class Subdomain {
 public:
  // Ranks meet at these cell numbers, from 0 to all cells. Along x they vary fastest.
  using Cuts = std::array<std::vector<int>, 3>;

  // `ghosts` are the layers along each axis. Nothing varies along one with none, whose stride is 0.
  Subdomain(Point ghosts, Cuts cuts, std::array<bool, 3> periodic, int rank, bool overlap);

  // Becomes the box of another rank of the same cuts.
  void move_to(int rank);

  int ranks() const { return static_cast<int>(ranks_.size()); }
  int ghosts(int axis) const { return ghosts_[axis]; }
  int dimensions() const { return ghosts_[2] > 0 ? 3 : ghosts_[1] > 0 ? 2 : 1; }
  const Box& whole() const { return whole_; }    // all ranks' cells
  const Point& first() const { return first_; }  // the global place of the local point 0
  const Box& cells() const { return cells_; }
  const Box& nodes() const { return nodes_; }

  bool is_split(int axis) const { return cuts_[axis].size() > 2; }
  bool touches_face(int axis, int side) const;
  bool touches_wall(int axis, int side) const {
    return !periodic_[axis] && touches_face(axis, side);
  }

  // The steps of -1, 0 and 1 along the axes, and the rank that one leads to: `none` past a wall.
  static constexpr int none = -1;
  Box directions() const;
  int neighbour(const Point& direction) const;
  int owner(const Point& global_cell) const;

  // What is worked on while messages travel: a box without its outer layers next to other ranks,
  // or none of it if there is to be no overlap.
  Box interior(const Box& box, int depth = 1) const;

  Index stride(int axis) const { return stride_[axis]; }
  Index at(const Point& p) const { return p[0] + p[1] * stride_[1] + p[2] * stride_[2]; }
  Index origin() const { return origin_; }          // of point 0, which is aligned
  Index field_size() const { return field_size_; }  // with room for vectors that overshoot

 private:
  int parts(int axis) const { return static_cast<int>(cuts_[axis].size()) - 1; }

  Point ghosts_;
  Cuts cuts_;
  std::array<bool, 3> periodic_;
  bool overlap_;
  Box ranks_, whole_, cells_, nodes_;
  Point place_{}, first_{};
  std::array<Index, 3> stride_{};
  Index origin_ = 0, field_size_ = 0;
};

// Components of a field, one after the other. field[c][subdomain.at(point)] is a value.
struct FieldView {
  double* origin = nullptr;
  Index component_stride = 0;

  double* operator[](int component) const { return origin + component * component_stride; }
  FieldView from(int component) const { return {(*this)[component], component_stride}; }
  explicit operator bool() const { return origin != nullptr; }

  // As the one field of a Halo.
  operator std::span<double* const>() const { return {&origin, 1}; }  // NOLINT(*-explicit-*)

  static FieldView over(std::span<double> values, const Subdomain& subdomain) {
    return {values.data() + subdomain.origin(), subdomain.field_size()};
  }
};

// A field that owns its values. With no components it is absent, and false.
class Field : public FieldView {
 public:
  Field(const Subdomain& subdomain, int components)
      : components_(components), values_(components * subdomain.field_size()) {
    if (components > 0) static_cast<FieldView&>(*this) = over(values(), subdomain);
  }

  int components() const { return components_; }
  std::span<double> values() { return values_.doubles(); }
  void clear() { values_.clear(); }

 private:
  int components_;
  Array<double> values_;
};

}  // namespace alfven
