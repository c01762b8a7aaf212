// The discrete -div(epsilon grad phi) = s on the finest grid, in double precision and without a
// matrix. Vectors hold the fixed nodes too; cell (x, y) is stored with the node at its lower left.
#pragma once

#include <span>
#include <vector>

#include "solvers/poisson/level.hpp"

namespace alfven::poisson {

// The rows of a caller's array that belong to this rank.
template <class T>
struct Strip {
  T* data;
  Index stride;  // between rows
  int width;
  Rows rows;

  T* row(int y) const { return data + (y - rows.first) * stride; }
};

// A cell couples two of its corners by epsilon times one of these.
struct Element {
  double along_x, along_y, diagonal;
  double area;
};

struct FixedNode {
  int x, y, conductor;
};

// The equations of one span, a vector of nodes at a time.
struct SpanEquations {
  // The couplings w of (A u)_i = sum_j w_ij (u_i - u_j).
  ALFVEN_INLINE Patch<Pack> couplings(int x) const {
    const Pack sw = load(epsilon + at[-1] + x - 1), se = load(epsilon + at[-1] + x);
    const Pack nw = load(epsilon + at[0] + x - 1), ne = load(epsilon + at[0] + x);
    const Element& e = element;
    return {{e.diagonal * sw, e.along_y * (sw + se), e.diagonal * se, e.along_x * (sw + nw), Pack{},
             e.along_x * (se + ne), e.diagonal * nw, e.along_y * (nw + ne), e.diagonal * ne}};
  }

  ALFVEN_INLINE Pack product(const double* u, int x) const {
    const Patch<Pack> w = couplings(x);
    const Pack centre = load(u + at[0] + x);
    const auto flux = [&](int dx, int dy) ALFVEN_INLINE_LAMBDA {
      return w(dx, dy) * (centre - load(u + at[dy] + x + dx));
    };
    return (flux(-1, -1) + flux(0, -1) + flux(1, -1) + flux(-1, 0)) +
           (flux(-1, 1) + flux(0, 1) + flux(1, 1) + flux(1, 0));
  }

  // 1 on unknowns, and 0 elsewhere.
  ALFVEN_INLINE Pack unknown(int x, int dx = 0, int dy = 0) const {
    return widen(unknowns + at[dy] + x + dx);
  }

  Column<> at;
  Element element;
  const double* epsilon;
  const float* unknowns;
};

class System {
 public:
  System(const Communicator& comm, const Layout& layout, Element element, Strip<const bool> unknown,
         std::span<const FixedNode> fixed);

  // Changes nothing and returns false if a value outside the hole is not positive and finite.
  // Collective.
  bool set_coefficient(Strip<const double> coefficient, Strip<const bool> hole);
  double largest_coefficient() const { return largest_; }

  // Sets the level's stencil to the matrix of the unknowns, over the largest coefficient.
  void assemble(Level& level) const;

  // The source times the area of the domain that belongs to each node.
  void lump(Strip<const double> source, double* load) const;

  // Copies values on the unknowns, and sets the other nodes to zero.
  void read(Strip<const double> from, double* to) const;
  void write(const double* from, Strip<double> to) const;

  void hold(std::span<const double> potentials, double* u) const;

  // Collective.
  std::vector<double> sums_on_conductors(const double* values, int conductors) const;

  // Adds up body(equations, x, place) over the vectors of a row.
  template <class Body>
  ALFVEN_INLINE double sum_over_row(int y, const Body& body) const {
    Pack sums{};
    for (const Span span : layout_.spans(y)) {
      const SpanEquations equations{
          {layout_, span.first, y}, element_, epsilon_.data(), unknowns_.data()};
      for (int x = 0; x < span.size; x += lanes) sums += body(equations, x, equations.at[0] + x);
    }
    return sum(sums);
  }

  template <class Body>
  ALFVEN_INLINE void along_row(int y, const Body& body) const {
    sum_over_row(y, [&](const SpanEquations& equations, int x, Index i) ALFVEN_INLINE_LAMBDA {
      body(equations, x, i);
      return Pack{};
    });
  }

 private:
  struct Held {
    Index place;
    int conductor;
  };

  const Communicator& comm_;
  const Layout& layout_;
  Element element_;
  Array<double> epsilon_;
  Array<float> unknowns_;
  std::vector<Held> held_;
  double largest_ = 0;
};

}  // namespace alfven::poisson
