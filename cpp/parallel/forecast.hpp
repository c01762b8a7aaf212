// The messages that ranks would send in a step, added up from their patterns for `alfven plan`.
// It predicts what traffic.hpp counts in a run.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "parallel/pattern.hpp"
#include "parallel/process_grid.hpp"

namespace alfven {

struct Forecast {
  // The columns of `Messages` in src/alfven/parallel/messages.py, for one name.
  struct Messages {
    std::vector<int> source, target;
    std::vector<double> number, bytes;
    int group = 1;
    std::vector<std::string_view> overlaps;
    bool typical = false;
  };

  ProcessGrid grid;  // as the rank whose messages are being added sees it
  std::map<std::string_view, Messages> by_name{};
  Index rows = 0;

  // The sends of a pattern that the rank runs so many times.
  void add(const Pattern& pattern, double times = 1) {
    for (const Message& message : pattern.sends) {
      add(pattern, grid.rank, message.peer, times, double(sizeof(double) * message.values));
    }
  }

  // Messages with a pattern's name and overlaps. A rank's messages to itself are left out.
  Messages& add(const Pattern& named, int source, int target, double number, double bytes) {
    Messages& to = by_name[named.name];
    if (source == target || number == 0) return to;
    // The slices of a pipeline repeat a few messages, which share a row.
    for (Index i = std::max(std::ssize(to.source) - 4, Index{0}); i < std::ssize(to.source); ++i) {
      if (to.source[i] != source || to.target[i] != target || to.bytes[i] != bytes) continue;
      to.number[i] += number;
      return to;
    }
    to.source.push_back(source);
    to.target.push_back(target);
    to.number.push_back(number);
    to.bytes.push_back(bytes);
    to.overlaps = named.overlaps;
    ++rows;
    return to;
  }

  // The rank's part in a reduction of so many doubles, over the ranks that differ from it only
  // along these axes, or else over all. It counts as a message to the next rank of that group.
  Messages& reduce(const char* name, double values, double times = 1,
                   ProcessGrid::Names axes = {}) {
    int group = std::empty(axes) ? grid.size() : 1, next = grid.rank;
    if (group > 1) next = (next + 1) % group;
    bool carries = true;
    for (const std::string_view axis : axes) {
      const RankLine line = grid.along(axis);
      if (carries) next += line.neighbour(1) - grid.rank;
      carries = carries && line.coordinate + 1 == line.size;
      group *= line.size;
    }
    Messages& to = add({name}, grid.rank, next, times, values * sizeof(double));
    to.group = group;
    return to;
  }
};

// A model's step on some layout of ranks. `forecast` adds the messages of any one of them.
struct StepPattern {
  ProcessGrid::Axes axes;
  std::function<void(Forecast&)> forecast;
};

}  // namespace alfven
