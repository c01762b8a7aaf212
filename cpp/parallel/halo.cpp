#include "parallel/halo.hpp"

#include <algorithm>
#include <stdexcept>

namespace alfven {
namespace {

Index values_in(const Face& face) {
  Index count = 0;
  for (const Strip& strip : face.strips) count += strip.length * strip.runs;
  return count;
}

// Calls move(cell, packed) for each value of the face and its place in the message.
template <class Move>
void for_each_value(const Face& face, Halo::Fields fields, double* message, const Move& move) {
  constexpr Index values_per_task = 16384;
  for (const Strip& strip : face.strips) {
    const Index count = strip.length * strip.runs;
    parallel_for((count + values_per_task - 1) / values_per_task, [&](Index task) {
      const Index end = std::min(count, (task + 1) * values_per_task);
      Index done = task * values_per_task, skipped = done % strip.length;
      for (Index run = done / strip.length; done < end; ++run, skipped = 0) {
        double* __restrict cells =
            fields[strip.field] + strip.offset + run * strip.stride + skipped;
        double* __restrict packed = message + done;
        const Index length = std::min(strip.length - skipped, end - done);
        for (Index i = 0; i < length; ++i) move(cells[i], packed[i]);
        done += length;
      }
    });
    message += count;
  }
}

constexpr auto pack = [](double cell, double& packed) { packed = cell; };
constexpr auto unpack = [](double& cell, double packed) { cell = packed; };
constexpr auto accumulate = [](double& cell, double packed) { cell += packed; };

}  // namespace

Halo::Halo(const Communicator& comm, std::vector<Face> edges, std::vector<Face> ghosts) {
  for (Face& face : edges) {
    const std::span<double> buffer = buffers_.emplace_back(values_in(face)).doubles();
    edges_.push_back({std::move(face), buffer});
  }
  for (Face& face : ghosts) {
    std::span<double> buffer;
    if (face.peer == comm.rank()) {
      const auto image = std::find_if(edges_.begin(), edges_.end(), [&](const Side& edge) {
        return edge.face.peer == face.peer && edge.face.tag == face.tag;
      });
      if (image == edges_.end() || values_in(image->face) != values_in(face)) {
        throw std::invalid_argument("periodic ghosts have no edge of their size");
      }
      buffer = image->buffer;
    } else {
      buffer = buffers_.emplace_back(values_in(face)).doubles();
      forward_.add_receive(comm, face.peer, face.tag, buffer);
      reverse_.add_send(comm, face.peer, face.tag, buffer);
    }
    ghosts_.push_back({std::move(face), buffer});
  }
  for (const auto& [face, buffer] : edges_) {
    if (face.peer == comm.rank()) continue;
    forward_.add_send(comm, face.peer, face.tag, buffer);
    reverse_.add_receive(comm, face.peer, face.tag, buffer);
  }
}

void Halo::start(Fields fields) {
  for (const Side& edge : edges_) for_each_value(edge.face, fields, edge.buffer.data(), pack);
  forward_.start();
}

void Halo::finish(Fields fields) {
  forward_.finish();
  for (const Side& ghost : ghosts_) for_each_value(ghost.face, fields, ghost.buffer.data(), unpack);
}

void Halo::start_sum(Fields fields) {
  for (const Side& ghost : ghosts_) for_each_value(ghost.face, fields, ghost.buffer.data(), pack);
  reverse_.start();
}

void Halo::finish_sum(Fields fields) {
  reverse_.finish();
  for (const Side& edge : edges_) for_each_value(edge.face, fields, edge.buffer.data(), accumulate);
}

}  // namespace alfven
