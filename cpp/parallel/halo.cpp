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

constexpr Index values_per_task = 16384;

// Calls move(cell, packed) for values `done` to `end` of the strip and their places in the message.
template <class T, class Move>
void for_each_value(const Strip& strip, T* field, double* message, Index done, Index end,
                    const Move& move) {
  Index skipped = done % strip.length;
  for (Index run = done / strip.length; done < end; ++run, skipped = 0) {
    T* __restrict cells = field + strip.offset + run * strip.stride + skipped;
    double* __restrict packed = message + done;
    const Index length = std::min(strip.length - skipped, end - done);
    for (Index i = 0; i < length; ++i) move(cells[i], packed[i]);
    done += length;
  }
}

template <class T, class Move>
void for_each_value(std::span<const Strip> strips, std::span<T* const> fields, double* message,
                    const Move& move) {
  for (const Strip& strip : strips) {
    const Index count = strip.length * strip.runs;
    const auto part = [&](Index task) {
      const Index end = std::min(count, (task + 1) * values_per_task);
      for_each_value(strip, fields[strip.field], message, task * values_per_task, end, move);
    };
    if (count > values_per_task) {
      parallel_for((count + values_per_task - 1) / values_per_task, part);
    } else if (count > 0) {
      part(0);
    }
    message += count;
  }
}

// Strips of one field may overlap, so threads share out the fields, or else each long strip.
template <class T, class Move>
void for_each_value(const Face& face, std::span<T* const> fields, std::span<double> message,
                    const Move& move) {
  const std::span<const Strip> strips = face.strips;
  if (face.alike_fields == 1 || std::ssize(message) < values_per_task / 4) {
    for_each_value(strips, fields, message.data(), move);
    return;
  }
  const Index count = std::ssize(strips) / face.alike_fields;
  const Index values = std::ssize(message) / face.alike_fields;
  parallel_for(face.alike_fields, [&](Index field) {
    for_each_value(strips.subspan(field * count, count), fields, &message[field * values], move);
  });
}

constexpr auto pack = [](double cell, double& packed) { packed = cell; };
constexpr auto unpack = []<class T>(T& cell, double packed) { cell = static_cast<T>(packed); };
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
      reverse_.add_send(comm, face.peer, face.tag, buffer, face.name);
    }
    ghosts_.push_back({std::move(face), buffer});
  }
  for (const auto& [face, buffer] : edges_) {
    if (face.peer == comm.rank()) continue;
    forward_.add_send(comm, face.peer, face.tag, buffer, face.name);
    reverse_.add_receive(comm, face.peer, face.tag, buffer);
  }
}

template <class T>
void Halo::send(std::span<T* const> fields) {
  for (const Side& edge : edges_) for_each_value(edge.face, fields, edge.buffer, pack);
  forward_.start();
}

template <class T>
void Halo::receive(std::span<T* const> fields) {
  forward_.finish();
  for (const Side& ghost : ghosts_) for_each_value(ghost.face, fields, ghost.buffer, unpack);
}

void Halo::start(Fields fields) { send(fields); }
void Halo::finish(Fields fields) { receive(fields); }

void Halo::fill(Fields fields) {
  send(fields);
  receive(fields);
}

void Halo::fill(std::span<float* const> fields) {
  send(fields);
  receive(fields);
}

void Halo::start_sum(Fields fields) {
  for (const Side& ghost : ghosts_) for_each_value(ghost.face, fields, ghost.buffer, pack);
  reverse_.start();
}

void Halo::finish_sum(Fields fields) {
  reverse_.finish();
  for (const Side& edge : edges_) for_each_value(edge.face, fields, edge.buffer, accumulate);
}

}  // namespace alfven
