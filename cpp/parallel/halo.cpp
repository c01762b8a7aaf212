#include "parallel/halo.hpp"

#include <algorithm>
#include <stdexcept>

namespace alfven {
namespace {

constexpr Index values_per_task = 16384;

// Calls move(cell, packed) for each value in the rows of one layer of a strip.
template <class T, class Move>
void for_each_in_layer(const Strip& strip, T* layer, double* message, const Move& move) {
  const Index count = strip.length * strip.rows.count;
  const auto part = [&](Index task) {
    Index done = task * values_per_task, skipped = done % strip.length;
    const Index end = std::min(count, done + values_per_task);
    for (Index row = done / strip.length; done < end; ++row, skipped = 0) {
      T* __restrict cells = layer + row * strip.rows.stride + skipped;
      double* __restrict packed = message + done;
      const Index length = std::min(strip.length - skipped, end - done);
      for (Index i = 0; i < length; ++i) move(cells[i], packed[i]);
      done += length;
    }
  };
  if (count <= values_per_task) return part(0);
  parallel_for((count + values_per_task - 1) / values_per_task, part);
}

constexpr auto pack = [](double cell, double& packed) { packed = cell; };
constexpr auto unpack = []<class T>(T& cell, double packed) { cell = static_cast<T>(packed); };
constexpr auto accumulate = [](double& cell, double packed) { cell += packed; };

}  // namespace

Halo::Halo(const Communicator& comm, const Pattern& pattern) {
  Pattern packed{pattern.name};
  Index end = 0;
  // Places in the buffer either the rank's messages to itself or all the others.
  const auto place = [&](const std::vector<Message>& messages, bool own, Packed& to) {
    std::vector<Message> placed;
    to.first = end;
    for (const auto& [peer, tag, strips, values] : messages) {
      if ((peer == comm.rank()) != own) continue;
      to.strips.insert(to.strips.end(), strips.begin(), strips.end());
      placed.push_back({peer, tag, {{0, end, values}}, values});
      end += values;
    }
    return placed;
  };
  packed.sends = place(pattern.sends, false, edges_);
  packed.receives = place(pattern.receives, false, ghosts_);
  place(pattern.sends, true, own_edges_);
  const Index size = std::exchange(end, own_edges_.first);
  place(pattern.receives, true, own_ghosts_);
  if (end != size) throw std::invalid_argument("a rank's own ghosts have no edges of their size");
  buffer_ = Array<double>(size);
  forward_ = Exchange(comm, packed, {buffer_.data()});
  reverse_ = Exchange(comm, packed.reversed(), {buffer_.data()});
}

// Strips may overlap, so threads share the components of one strip, or else each large layer.
template <class T, class Move>
void Halo::for_each_value(const Packed& packed, std::span<T* const> fields, const Move& move) {
  double* message = buffer_.data() + packed.first;
  for (const Strip& strip : packed.strips) {
    const auto component = [&](Index c) {
      T* first = fields[strip.field] + strip.offset + c * strip.components.stride;
      for (Index layer = 0; layer < strip.layers.count; ++layer) {
        const Index done = (c * strip.layers.count + layer) * strip.rows.count * strip.length;
        for_each_in_layer(strip, first + layer * strip.layers.stride, message + done, move);
      }
    };
    if (strip.components.count > 1 && strip.values() > values_per_task / 8) {
      parallel_for(strip.components.count, component);
    } else {
      for (Index c = 0; c < strip.components.count; ++c) component(c);
    }
    message += strip.values();
  }
}

template <class T>
void Halo::send(std::span<T* const> fields) {
  for_each_value(edges_, fields, pack);
  forward_.start();
  for_each_value(own_edges_, fields, pack);
  for_each_value(own_ghosts_, fields, unpack);
}

template <class T>
void Halo::receive(std::span<T* const> fields) {
  forward_.finish();
  for_each_value(ghosts_, fields, unpack);
}

void Halo::start_sum(Fields fields) {
  for_each_value(ghosts_, fields, pack);
  reverse_.start();
}

void Halo::finish_sum(Fields fields) {
  for_each_value(own_ghosts_, fields, pack);
  for_each_value(own_edges_, fields, accumulate);
  reverse_.finish();
  for_each_value(edges_, fields, accumulate);
}

template void Halo::send(std::span<double* const>);
template void Halo::send(std::span<float* const>);
template void Halo::receive(std::span<double* const>);
template void Halo::receive(std::span<float* const>);

}  // namespace alfven
