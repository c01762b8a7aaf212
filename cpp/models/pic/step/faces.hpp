// What the faces of the box do to particles. All energy and charge that cross go in the ledger.
#pragma once

#include "core/random.hpp"
#include "models/pic/step/particles.hpp"

namespace alfven::pic {

// The largest position within a cell.
inline constexpr double below_one = 1 - 0x1p-53;

class Faces {
 public:
  Faces(const Mesh& mesh, Particles& particles, long step);

  // The cells of a tile whose particles may move within it with no face taking part.
  Box clear_cells(const Tile& tile) const;

  // Takes a particle that has moved from one local cell to another, which may lie outside the box,
  // past the faces in its way, and dispatches it if it survives.
  void pass(Tile& tile, int species, const Point& from, const Point& to, double* values) const;

  // Empties the layers at injecting faces, and fills them with the inflowing plasma.
  void inject() const;

 private:
  struct Passage {
    Tile& tile;
    int species;
    Point origin;  // local
  };

  ParticleRule rule(int axis, int side, int species) const;
  void copy_inwards(const Passage& passage, int first_axis, const Point& cell,
                    const double* values) const;
  void cross(const Passage& passage, Point cell, double* values) const;
  void emit(const Passage& passage, int axis, int side, double* values) const;
  void refill(Tile& tile, int species, const Point& cell) const;
  void account(Tile& tile, int species, const double* values, int stride, double sign) const;
  RandomStream stream(int species, int purpose, std::uint64_t place, std::uint32_t index) const;

  const Mesh& mesh_;
  Particles& particles_;
  const Layout layout_;
  const long step_;
  Box not_copied_, not_refilled_;  // global cells
  bool copies_, refills_;
};

}  // namespace alfven::pic
