// The surfaces that neutrals meet: the faces on the mesh's boundary, and the pieces of the wall
// beyond the vacuum round it. See setup/vessel.py.
#pragma once

#include <array>
#include <vector>

#include "core/fields.hpp"
#include "models/edge/step/flight.hpp"

namespace alfven::edge {

struct Vessel {
  // An open surface is a face with vacuum behind it.
  enum Nature : int { mirror, solid, open };

  struct Surface {
    Cone cone;  // its normal points out of the mesh, or into the wall
    double r, z, along_r, along_z, length;

    // The distance from its first end, of the point's foot on it.
    double foot(const Flight& at) const { return (at.r - r) * along_r + (at.z - z) * along_z; }
    // Puts a point on it, and a little off its ends.
    void place(Flight& at, double distance) const;
  };
  struct Box {
    double least_square, most_square, low, high;  // R^2 and Z
  };
  struct Hit {
    double time;
    int surface;  // -1 if there is none
  };

  // The first wall or open face on a flight through the vacuum, from the wall or from a face.
  Hit first_hit(const Flight& flight, bool from_wall) const;

  std::vector<Surface> surfaces;
  std::vector<int> nature, cell, side;  // by surface; the wall's pieces have a cell of -1
  std::vector<int> surface_of;          // by face
  // A tree of boxes round the surfaces of the vacuum, depth first. Each has the index of the box
  // after its branch, and its surface if it is a leaf, or else -1.
  std::vector<Box> boxes;
  std::vector<int> after, leaf;
  // A tree of all cells that runs along the open faces: the side towards its root, and the depth.
  std::vector<int> rootward, depth;
  ALFVEN_FIELDS(surfaces, nature, cell, side, surface_of, boxes, after, leaf, rootward, depth)
};

}  // namespace alfven::edge
