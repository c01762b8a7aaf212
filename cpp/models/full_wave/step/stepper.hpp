// Passes over the mesh, with all that is measured on the way.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/timers.hpp"
#include "models/full_wave/step/row_step.hpp"
#include "models/full_wave/step/tiles.hpp"

namespace alfven::full_wave {

template <class F>
class Stepper final : public Solver {
 public:
  using Real = typename F::Real;

  Stepper(Communicator comm, Setup setup)
      : comm_(std::move(comm)),
        setup_(std::move(setup)),
        state_(setup_),
        fields_(state_.fields),
        step_(state_, setup_),
        halo_(state_.halo(comm_, setup_)),
        tiles_(places(), settled(), F::dimensions, setup_.tile),
        row_energy_(setup_.owned.with(0, 0, 1).size()) {
    for (Patch<Real>* patch : state_.evolving()) pointers_.push_back(patch->data());
  }

  void advance(const Signals& signals) override {
    for (int done = 0; done < signals.steps; done += setup_.depth) {
      const int steps = std::min(setup_.depth, signals.steps - done);
      timers_.time(sweep, [&] { pass(signals, done, steps); });
      timers_.time(halos, [&] { halo_.start(std::span<Real* const>(pointers_)); });
      halo_travels_ = true;
      timers_.time(receivers, [&] { listen(signals, done, steps); });
      if (!setup_.overlap || done + steps == signals.steps) finish_halo();
    }
  }

  // |E|^2 + H(n - 1/2) . H(n + 1/2), and the currents' part.
  double energy() override {
    const Box& owned = setup_.owned;
    const Box rows = owned.with(0, 0, 1);
    parallel_for(rows.size(), [&](Index number) {
      const Point place = rows.point(number);
      const Row row{owned.low[0], owned.high[0], place[1], place[2]};
      row_energy_[number] = field_energy(row) +
                            state_.cold.energy(fields_, row, !setup_.time_centred) +
                            state_.hot.energy(fields_, row, true);
    });
    return std::accumulate(row_energy_.begin(), row_energy_.end(), 0.0);
  }

  void clear() override {
    for (Patch<Real>* patch : state_.evolving()) patch->clear();
    for (Patch<float>& map : state_.maps) map.clear();
  }

  void set_metal(std::span<const Tap> taps) override { step_.metal = Taps(taps, fields_); }

  void set_source(bool on_e, std::span<const Tap> taps, std::vector<double> weights,
                  int signals) override {
    step_.source[on_e] = {Taps(taps, fields_), signals, weights, setup_.depth};
  }

  void add_receiver(std::span<const Tap> taps, std::vector<double> weights, int signals) override {
    receivers_.push_back({Taps(taps, fields_), signals, std::move(weights)});
    sampled_taps_ += std::ssize(taps);
    heard_signals_ += signals;
    samples_.resize(setup_.depth * sampled_taps_ + 1);
  }

  std::map<std::string, View> views() override { return state_.views(); }
  std::map<std::string, double> seconds() const override { return timers_.seconds(); }

 private:
  enum Phase { sweep, halos, receivers };

  // What one step takes from the signals. Without a sample the last two are null.
  struct Moment {
    int step;
    const double* phasors;
    double* samples;
  };

  void pass(const Signals& signals, int done, int steps) {
    const Index count = step_.source[0].signals();
    for (int half = 0; half < 2; ++half)
      step_.source[half].prepare(signals.waveforms + count * (2 * done + half), 2 * count, steps);
    const auto visit = [&](int step, const Box& first_half, const Box& second_half) {
      advance_tile(moment(signals, done, step), first_half, second_half);
      if (halo_travels_ && step == 0) comm_.progress();
    };
    if (halo_travels_) return tiles_.pass(steps, visit, [&] { finish_halo(); });
    tiles_.pass(steps, visit);
  }

  void finish_halo() {
    timers_.time(halos, [&] { halo_.finish(std::span<Real* const>(pointers_)); });
    halo_travels_ = false;
  }

  [[gnu::noinline]] void advance_tile(const Moment& now, const Box& first_half,
                                      const Box& second_half) {
    const auto row_of = [](const Box& box, int y, int z) {
      const Row row = Row{box.low[0], box.high[0], y, z}.within(box);
      return row ? Row{row.first * F::width, row.end * F::width, y, z} : Row{};
    };
    const Box both = hull(first_half, second_half);
    for (int z = both.low[2]; z < both.high[2]; ++z) {
      for (int y = both.low[1]; y < both.high[1]; ++y) {
        const Row h = row_of(first_half, y, z), e = row_of(second_half, y, z).within(fields_.box());
        const Row shared{std::max(h.first, e.first), std::min(h.end, e.end), y, z};
        if (shared && step_.can_fuse()) {
          if (h.first < e.first) step_.magnetic_half(now.step, {h.first, e.first, y, z});
          step_.whole(now.step, shared);
          if (h.end < e.end) step_.electric_half(now.step, {h.end, e.end, y, z});
        } else {
          if (h) step_.magnetic_half(now.step, h);
          if (e) step_.electric_half(now.step, e);
        }
        if (e && now.samples != nullptr) sample(now, e);
      }
    }
  }

  // The receivers' taps, and the running Fourier sums of the maps.
  void sample(const Moment& now, const Row& row) {
    double* samples = now.samples;
    for (const Receiver& receiver : receivers_) {
      receiver.taps.visit(fields_, row, [&](Real value, int tap) { samples[tap] = value; });
      samples += receiver.taps.size();
    }
    const Row mapped = row.within(setup_.mapped);
    for (int map = 0; mapped && map < std::ssize(state_.maps); ++map) {
      for (int c = 0; c < 6; ++c) {
        const double* phasor = now.phasors + (Index{4} * map + (c < magnetic ? 2 : 0));
        if (!fields_.has(c) || (phasor[0] == 0 && phasor[1] == 0)) continue;
        const auto cosine = static_cast<float>(phasor[0]), sine = static_cast<float>(phasor[1]);
        const Real* field = fields_(c, row);
        float* __restrict real = state_.maps[map](c, row);
        float* __restrict imaginary = state_.maps[map](State<F>::imaginary + c, row);
        for (int x = mapped.first; x < mapped.end; ++x) {
          real[x] = std::fma(cosine, static_cast<float>(field[x]), real[x]);
          imaginary[x] = std::fma(sine, static_cast<float>(field[x]), imaginary[x]);
        }
      }
    }
  }

  void listen(const Signals& signals, int done, int steps) {
    for (int step = 0; step < steps; ++step) {
      const double* samples = moment(signals, done, step).samples;
      if (samples == nullptr) continue;
      double* heard = signals.heard + signals.sample[done + step] * heard_signals_;
      for (const Receiver& receiver : receivers_) {
        receiver.project(samples, heard);
        samples += receiver.taps.size();
        heard += receiver.signals;
      }
    }
  }

  Moment moment(const Signals& signals, int done, int step) {
    const Index sample = signals.sample[done + step];
    if (sample < 0) return {step, nullptr, nullptr};
    return {step, signals.phasors + sample * 4 * setup_.maps,
            samples_.data() + step * sampled_taps_};
  }

  double field_energy(const Row& row) {
    const auto e = vector_row(fields_, electric, row), h = vector_row(fields_, magnetic, row);
    const Xyz<double> courant{step_.courant()[0], step_.courant()[1], step_.courant()[2]};
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int x = row.first; x < row.end; ++x) {
      const auto rise = [&](int c, int axis) -> double {
        return e[c][x + fields_.stride(axis)] - e[c][x];
      };
      F::each_e([&](int c) { total += double{e[c][x]} * e[c][x]; });
      F::each_h([&](int c) {
        total += h[c][x] * Faraday::advanced<F>(c, double{h[c][x]}, courant, rise);
      });
    }
    return total;
  }

  // The mesh in vectors and rows, and one place before it, where only the current has work.
  Box places() const {
    Box box = fields_.box().with(0, 0, fields_.box().high[0] / F::width);
    for (int axis = 0; axis < F::dimensions; ++axis) box.low[axis] = -1;
    return box;
  }

  // The places that lie beyond no face with another rank.
  Box settled() const {
    Box box = Region::everywhere;
    for (int axis = 0; axis < F::dimensions; ++axis) {
      if (setup_.cuts[axis].size() <= 2) continue;
      const int width = axis == 0 ? F::width : 1;
      const int low = setup_.owned.low[axis], high = setup_.owned.high[axis];
      if (low > 0) box.low[axis] = (low + width - 1) / width;
      if (high < setup_.cells.high[axis]) box.high[axis] = high / width;
    }
    return box;
  }

  Communicator comm_;
  Setup setup_;
  State<F> state_;
  Patch<Real>& fields_;
  RowStep<F> step_;
  Halo halo_;
  bool halo_travels_ = false;
  Tiles tiles_;
  std::vector<Receiver> receivers_;
  Index sampled_taps_ = 0, heard_signals_ = 0;
  std::vector<double> samples_ = std::vector<double>(1), row_energy_;
  std::vector<Real*> pointers_;
  Timers timers_{{"sweep", "halos", "receivers"}};
};

template <class Real>
std::unique_ptr<Solver> create_stepper(Communicator comm, Setup setup) {
  return with_components(setup.dimensions, setup.waves, [&]<class C>(C) -> std::unique_ptr<Solver> {
    return std::make_unique<Stepper<Form<Real, C>>>(std::move(comm), std::move(setup));
  });
}

}  // namespace alfven::full_wave
