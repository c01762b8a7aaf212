// Things that happen at a few places of a row: sources, receivers and metal.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

#include "models/full_wave/step/patch.hpp"

namespace alfven::full_wave {

// `length` values of one of the fields' components, along x.
struct Tap {
  int z, y, x, component, length;
};

// Taps by row, each with its number in the list that they came in.
class Taps {
 public:
  Taps() = default;

  template <class Real>
  Taps(std::span<const Tap> taps, const Patch<Real>& fields)
      : rows_(fields.box().with(0, 0, 1)), starts_(rows_.size() + 1), taps_(taps.size()) {
    for (const Tap& tap : taps) {
      const Box run{{tap.x, tap.y, tap.z}, {tap.x + tap.length, tap.y + 1, tap.z + 1}};
      if (!fields.has(tap.component) || !fields.box().holds(run)) {
        throw std::invalid_argument("a tap lies outside the fields");
      }
      ++starts_[rows_.number({0, tap.y, tap.z}) + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<int> next = starts_;
    for (int i = 0; i < std::ssize(taps); ++i) {
      const Tap& tap = taps[i];
      const Index offset = fields.offset(tap.component, tap.y, tap.z);
      taps_[next[rows_.number({0, tap.y, tap.z})]++] = {offset, tap.x, tap.x + tap.length, i};
    }
  }

  Index size() const { return std::ssize(taps_); }

  // visit(value, number) for each value of the row that a tap covers.
  template <class Real, class Visit>
  ALFVEN_INLINE void visit(Patch<Real>& fields, const Row& row, const Visit& visit) const {
    if (taps_.empty()) return;
    const Index number = Index{row.z} * rows_.high[1] + row.y;
    for (int i = starts_[number]; i < starts_[number + 1]; ++i) {
      const Placed tap = taps_[i];
      for (int x = std::max(tap.first, row.first); x < std::min(tap.end, row.end); ++x) {
        visit(fields.data()[tap.offset + x], tap.number);
      }
    }
  }

 private:
  struct Placed {
    Index offset;
    int first, end, number;
  };

  Box rows_;
  std::vector<int> starts_;
  std::vector<Placed> taps_;
};

// Taps that each have a weight for every one of several real signals: an antenna's pattern.
struct Port {
  Taps taps;
  Index signals = 0;
  std::vector<double> weights;  // [tap][signal]

  template <class Real>
  ALFVEN_INLINE void drive(Patch<Real>& fields, const Row& row, const double* waveforms) const {
    taps.visit(fields, row, [&](Real& value, int tap) {
      const double* own = &weights[tap * signals];
      value += static_cast<Real>(std::inner_product(own, own + signals, waveforms, 0.0));
    });
  }

  // Adds up in the order of the taps, so threads cannot change the result.
  void project(const double* samples, double* heard) const {
    std::fill_n(heard, signals, 0);
    for (Index tap = 0; tap < taps.size(); ++tap) {
      for (Index s = 0; s < signals; ++s) heard[s] += weights[tap * signals + s] * samples[tap];
    }
  }
};

}  // namespace alfven::full_wave
