// Which values of h travel to which neighbour.
#pragma once

#include <span>
#include <vector>

#include "models/gyrokinetic/setup.hpp"
#include "parallel/halo.hpp"

namespace alfven::gyrokinetic {

// Collects the messages of one halo, whose fields are h and the ghosts in v. Both ends of a message
// must give the same `label`, which no other call of that method may use.
class Faces {
 public:
  Faces(const Tube& tube, const ProcessGrid& grid) : tube_(tube), grid_(grid) {}

  // For these planes in mu at the two ends of the rank's z range.
  void add_z(int label, int species, int first_mu, int count);

  // For all planes of one species at these z.
  void add_mu_and_v(int label, int species, std::span<const int> levels);

  Halo halo() && { return {grid_.all(), std::move(edges_), std::move(ghosts_)}; }

 private:
  // `edge(side)` and `ghost(side)` list the strips at the lower (-1) or upper (1) end of the axis.
  template <class Edge, class Ghost>
  void add(const char* axis, const char* name, int tag, bool below, bool above, const Edge& edge,
           const Ghost& ghost);

  Index offset(Plane plane) const;

  const Tube& tube_;
  const ProcessGrid& grid_;
  std::vector<Face> edges_, ghosts_;
};

}  // namespace alfven::gyrokinetic
