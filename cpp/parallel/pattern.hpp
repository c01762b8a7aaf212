// A message pattern: which values one rank sends to which peers, and where it puts those that it
// receives. It is plain data, built without the fields and without MPI. So a run executes it
// (exchange.hpp, halo.hpp), and `alfven plan` adds it up for any rank (forecast.hpp).
#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "core/threads.hpp"

namespace alfven {

// `length` consecutive values from `offset` in one of the fields that the pattern is run on,
// repeated along up to three further axes.
struct Strip {
  struct Repeat {
    Index count = 1, stride = 0;
  };

  int field;
  Index offset, length;
  Repeat rows{}, layers{}, components{};

  Index values() const { return length * rows.count * layers.count * components.count; }
};

// The two ends of a message give it the same tag, and list as many values in the same order.
struct Message {
  int peer, tag;
  std::vector<Strip> strips{};
  Index values = 0;  // in all strips; each travels as a double
};

struct Pattern {
  const char* name;                          // under which Traffic counts the messages
  std::vector<std::string_view> overlaps{};  // the phases that compute while they travel
  std::vector<Message> sends{}, receives{};  // sorted by peer and tag

  // These append a strip to the message with that peer and tag. An empty strip starts no message.
  void send(int peer, int tag, const Strip& strip) { append(sends, peer, tag, strip); }
  void receive(int peer, int tag, const Strip& strip) { append(receives, peer, tag, strip); }

  // The same values on their way back.
  Pattern reversed() const { return {name, overlaps, receives, sends}; }

 private:
  static void append(std::vector<Message>& messages, int peer, int tag, const Strip& strip) {
    if (strip.values() == 0) return;
    const auto key = [](const Message& message) { return std::pair(message.peer, message.tag); };
    auto message = std::ranges::lower_bound(messages, std::pair(peer, tag), {}, key);
    if (message == messages.end() || key(*message) != std::pair(peer, tag)) {
      message = messages.insert(message, {peer, tag});
    }
    message->strips.push_back(strip);
    message->values += strip.values();
  }
};

}  // namespace alfven
