#include "parallel/ghosts.hpp"

#include <algorithm>
#include <map>

namespace alfven {
namespace {

// The owned layer on the side that `direction` points to, or the ghosts beyond it.
Box layer(const Subdomain& subdomain, const Point& direction, bool ghosts) {
  Box box = subdomain.nodes();
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] == 0) continue;
    const int depth = subdomain.ghosts(axis);
    const int edge = direction[axis] < 0 ? 0 : box.high[axis] - depth;
    const int place = ghosts ? edge + depth * direction[axis] : edge;
    box = box.with(axis, place, place + depth);
  }
  return box;
}

// Ghosts in one direction come from the opposite edge of the rank there. Both ranks list the
// directions in the same order, so the two ends of a message agree.
std::vector<Face> faces(const Communicator& comm, const Subdomain& subdomain, int components,
                        const char* name, Ghosts::Sides sides, bool ghosts, bool own) {
  std::map<int, std::vector<Strip>> patterns;
  subdomain.directions().for_each([&](const Point& towards_ghosts) {
    if (towards_ghosts == Point{}) return;
    if (sides == Ghosts::Sides::high && std::ranges::min(towards_ghosts) < 0) return;
    const Point direction = ghosts ? towards_ghosts : Point{} - towards_ghosts;
    const int peer = subdomain.neighbour(direction);
    if (peer == Subdomain::none || (peer == comm.rank()) != own) return;
    const Box box = layer(subdomain, direction, ghosts);
    const int across = box.extent(1) > box.extent(2) ? 1 : 2, apart = 3 - across;
    for (int i = box.low[apart]; i < box.high[apart]; ++i) {
      patterns[peer].push_back({0, subdomain.at(box.with(apart, i, i + 1).low), box.extent(0),
                                box.extent(across), subdomain.stride(across)});
    }
  });
  std::vector<Face> all;
  for (auto& [peer, pattern] : patterns) {
    Face& face = all.emplace_back(Face{peer, 0, {}, name, components});
    for (int component = 0; component < components; ++component) {
      for (Strip& strip : pattern) strip.field = component;
      face.strips.insert(face.strips.end(), pattern.begin(), pattern.end());
    }
  }
  return all;
}

Halo halo(const Communicator& comm, const Subdomain& subdomain, int components, const char* name,
          Ghosts::Sides sides, bool own) {
  if (components == 0) return {comm, {}, {}};
  return {comm, faces(comm, subdomain, components, name, sides, false, own),
          faces(comm, subdomain, components, name, sides, true, own)};
}

}  // namespace

Ghosts::Ghosts(const Communicator& comm, const Subdomain& subdomain, int components,
               const char* name, Sides sides)
    : subdomain_(subdomain),
      pointers_(components),
      own_(halo(comm, subdomain, components, name, sides, true)),
      others_(halo(comm, subdomain, components, name, sides, false)) {}

Halo::Fields Ghosts::pointers(FieldView field) {
  for (int component = 0; component < std::ssize(pointers_); ++component) {
    pointers_[component] = field[component];
  }
  return pointers_;
}

void Ghosts::start(FieldView field) {
  others_.start(pointers(field));
  own_.start(pointers_);
  own_.finish(pointers_);
}

void Ghosts::finish(FieldView field) { others_.finish(pointers(field)); }

void Ghosts::start_sum(FieldView field) { others_.start_sum(pointers(field)); }

void Ghosts::finish_sum(FieldView field) {
  own_.start_sum(pointers(field));
  own_.finish_sum(pointers_);
  others_.finish_sum(pointers_);
}

}  // namespace alfven
