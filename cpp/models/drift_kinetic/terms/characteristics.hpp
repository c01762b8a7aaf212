// The feet of the unsplit scheme, by the midpoint rule: X - tau U(Y), where Y = X - tau U(X) / 2
// and U = (-phi_theta / r, phi_r / r + v b_z iota / R0, v b_z, -D phi).
#pragma once

#include "models/drift_kinetic/step/volume_spline.hpp"
#include "models/drift_kinetic/terms/field.hpp"

namespace alfven::drift_kinetic {

// A place in phase space, in cells.
struct Coordinates {
  Pack r, theta, z, v;
};

class Characteristics {
 public:
  Characteristics(const Mesh& mesh, const Field& field, const VolumeSpline& volume)
      : mesh_(mesh), field_(field), volume_(volume), splines_(3 * volume.size) {}

  // Takes in the present field. Returns a bound on |D phi|, between the nodes too.
  double fit();

  // phi_theta, phi_r and D phi.
  using Gradient = std::array<Pack, 3>;

  // What one vector of nodes hands on from one v to the next. Without rotational transform, v moves
  // Y along z alone, so the sums over r and theta serve until Y enters another cell of z.
  struct Memory {
    int z_cell;  // -1 at first
    std::array<Gradient, 4> planes;
  };

  // The feet of a line in r. Each of its vectors has a Memory, valid for one tau, theta and z.
  void find_feet(double tau, int theta, int z, int v, Memory* memory, Coordinates* feet) const;

 private:
  Gradient gradient(const Coordinates& y) const;
  void remember(const Coordinates& y, Memory& memory) const;

  const Mesh& mesh_;
  const Field& field_;
  const VolumeSpline& volume_;
  Array<Pack> splines_;  // of the gradient's parts
};

}  // namespace alfven::drift_kinetic
