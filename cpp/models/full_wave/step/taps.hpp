// Things that happen at a few places of a row: sources, receivers and metal.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <stdexcept>
#include <utility>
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

  // Numbers them in the order of the rows instead. Returns their former numbers.
  std::vector<int> renumber() {
    std::vector<int> former;
    former.reserve(taps_.size());
    for (Placed& tap : taps_) former.push_back(std::exchange(tap.number, int(former.size())));
    return former;
  }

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
class Source {
 public:
  Source() = default;

  // `weights` are [tap][signal]. A pass has at most `depth` steps.
  Source(Taps taps, int signals, std::span<const double> weights, int depth)
      : taps_(std::move(taps)),
        signals_(signals),
        packs_(packs_for(static_cast<int>(taps_.size()))),
        weights_(packs_ * signals),
        values_(packs_ * depth) {
    const std::vector<int> former = taps_.renumber();
    for (Index tap = 0; tap < taps_.size(); ++tap) {
      for (Index s = 0; s < signals_; ++s)
        weights_[tap / lanes * signals_ + s][tap % lanes] = weights[former[tap] * signals_ + s];
    }
  }

  Index signals() const { return signals_; }

  // Sums the signals for all steps of a pass, so that it reads the weights only once.
  // Those of one step lie `stride` from the next one's.
  void prepare(const double* waveforms, Index stride, int steps) {
    constexpr Index per_task = 64;
    parallel_for((packs_ + per_task - 1) / per_task, [&](Index task) {
      for (Index pack = task * per_task; pack < std::min((task + 1) * per_task, packs_); ++pack) {
        for (int step = 0; step < steps; ++step)
          values_[step * packs_ + pack] = weighted(pack, waveforms + step * stride);
      }
    });
  }

  // It writes whole vectors, since a load of one would wait for a store to a part of it.
  template <class Real>
  ALFVEN_INLINE void drive(Patch<Real>& fields, const Row& row, int step) const {
    constexpr unsigned width = Lanes<Real>::width;
    typename Lanes<Real>::Vector number;
    unrolled<width>([&](int lane) { number[lane] = static_cast<Real>(lane); });
    const auto* values = reinterpret_cast<const double*>(values_.data() + step * packs_);
    taps_.visit(fields, row, [&](Real& value, int tap) {
      const auto lane = static_cast<unsigned>(&value - fields.data()) % width;
      const auto old = get(&value - lane);
      put(&value - lane,
          number == static_cast<Real>(lane) ? old + static_cast<Real>(values[tap]) : old);
    });
  }

 private:
  // The signals are real and imaginary parts in turn, which make two independent sums.
  ALFVEN_INLINE Pack weighted(Index pack, const double* waveforms) const {
    const Pack* weights = &weights_[pack * signals_];
    Pack real{}, imaginary{};
    for (Index s = 0; s < signals_; s += 2) {
      real = multiply_add(weights[s], broadcast(waveforms[s]), real);
      imaginary = multiply_add(weights[s + 1], broadcast(waveforms[s + 1]), imaginary);
    }
    return real + imaginary;
  }

  Taps taps_;
  Index signals_ = 0, packs_ = 0;
  Array<Pack> weights_, values_;  // lanes are taps: [pack][signal] and [step][pack]
};

// The same pattern, for listening.
struct Receiver {
  Taps taps;
  Index signals = 0;
  std::vector<double> weights;  // [tap][signal]

  // Adds up in the order of the taps, so threads cannot change the result.
  void project(const double* samples, double* heard) const {
    std::fill_n(heard, signals, 0);
    for (Index tap = 0; tap < taps.size(); ++tap) {
      for (Index s = 0; s < signals; ++s) heard[s] += weights[tap * signals + s] * samples[tap];
    }
  }
};

}  // namespace alfven::full_wave
