// The ghost layer of a subdomain, edges and corners included, with one message for each neighbour.
#pragma once

#include <vector>

#include "parallel/halo.hpp"
#include "parallel/mesh_loops.hpp"

namespace alfven {

// Ghosts beyond a wall are left alone. The communicator and the subdomain must outlive this.
class Ghosts {
 public:
  enum class Sides { both, high };  // a deposit from cells to nodes reaches only the high ones

  Ghosts(const Communicator& comm, const Subdomain& subdomain, int components, const char* name,
         Sides sides = Sides::both);

  // After `start`, only the ghosts that other ranks fill are missing.
  void start(FieldView field);
  void finish(FieldView field);

  void fill(FieldView field) {
    start(field);
    finish(field);
  }

  // Runs a stencil on `field` over a box, the interior first, while the ghosts travel.
  template <class Kernel>
  void fill_during(FieldView field, const Box& box, const Kernel& kernel) {
    const Box interior = subdomain_.interior(box);
    start(field);
    for_each_pack(subdomain_, interior, kernel);
    finish(field);
    for_each_rim(box, interior, [&](const Box& rim) { for_each_pack(subdomain_, rim, kernel); });
  }

  // Adds the ghosts to the points that they stand for. At `start_sum`, only those that go to other
  // ranks need be complete.
  void start_sum(FieldView field);
  void finish_sum(FieldView field);

 private:
  Halo::Fields pointers(FieldView field);

  const Subdomain& subdomain_;
  std::vector<double*> pointers_;
  Halo own_, others_;
};

}  // namespace alfven
