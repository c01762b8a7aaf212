// Fourier transforms with the vector lanes as the batch, so that no butterfly needs a shuffle.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "core/butterflies.hpp"
#include "core/threads.hpp"

namespace alfven {

// Stockham's self-sorting transform of a length 2^a 3^b 5^c, unnormalised in both directions.
class Fft {
 public:
  explicit Fft(int size);

  int size() const { return size_; }
  int scratch_size() const { return 2 * size_; }

  // store(k, sum_j load(j) exp(Sign 2 pi i j k / size)) for each k. All loads come before any
  // store. The two run inside the outer passes, so work fused into them costs no memory traffic.
  template <int Sign, class V, class Load, class Store>
  void transform(const Load& load, const Store& store, ComplexOf<V>* scratch) const {
    run<Sign, Side::neither>(load, store, scratch);
  }

  // The same for a spectrum that is cut off below a third of the size, as against aliasing. Its
  // modes count from -size / 2. Those beyond -reach() and reach() are not loaded, and some of those
  // beyond the cut are not stored.
  template <class V, class Load, class Store>
  void from_modes(const Load& load, const Store& store, ComplexOf<V>* scratch) const {
    run<1, Side::input>(load, store, scratch);
  }
  template <class V, class Load, class Store>
  void to_modes(const Load& load, const Store& store, ComplexOf<V>* scratch) const {
    run<-1, Side::output>(load, store, scratch);
  }
  int reach() const { return passes_.front().groups * ((passes_.front().radix + 2) / 3); }

 private:
  // Splits each of `stride` interleaved transforms into `radix` of length `groups`.
  struct Pass {
    int radix, stride, groups;
    std::tuple<std::vector<double>, std::vector<float>> twiddles;  // [group][radix][cos, sin]
  };

  // Where the spectrum that is cut off lies.
  enum class Side : std::uint8_t { neither, input, output };
  // Of the r-th of `radix` equal parts of that spectrum: whether it is empty, or else negative.
  static constexpr bool is_empty(int r, int radix) {
    return 3 * r >= radix && 3 * (r + 1) <= 2 * radix;
  }
  static constexpr bool is_negative(int r, int radix) { return 2 * r >= radix; }

  template <int N>
  using Fixed = std::integral_constant<int, N>;

  // The radices of the usual lengths, as the constructor finds them. With their strides known, the
  // passes need no registers for addresses.
  static constexpr std::array<std::array<int, 2>, 8> usual{
      {{4, 6}, {6, 6}, {6, 8}, {6, 10}, {8, 8}, {6, 12}, {8, 12}, {12, 12}}};

  template <int Sign, Side Cut, std::size_t Tried = 0, class V, class Load, class Store>
  void run(const Load& load, const Store& store, ComplexOf<V>* scratch) const {
    constexpr bool in = Cut == Side::input, out = Cut == Side::output;
    const Pass &first = passes_.front(), &last = passes_.back();
    if constexpr (Tried < usual.size()) {
      constexpr int a = usual[Tried][0], b = usual[Tried][1];
      if (size_ != a * b) return run<Sign, Cut, Tried + 1>(load, store, scratch);
      twiddled_pass<Sign, a, in>(first, Fixed<b>{}, Fixed<1>{}, load, scratch);
      last_pass<Sign, b, out>(Fixed<a>{}, scratch, store);
    } else {
      ComplexOf<V>*from = scratch, *to = scratch + size_;
      with_radix(first.radix, [&](auto radix) {
        twiddled_pass<Sign, radix, in>(first, first.groups, Fixed<1>{}, load, from);
      });
      for (std::size_t i = 1; i + 1 < passes_.size(); ++i) {
        inner_pass<Sign>(passes_[i], from, to);
        std::swap(from, to);
      }
      with_radix(last.radix,
                 [&](auto radix) { last_pass<Sign, radix, out>(last.stride, from, store); });
    }
  }

  template <int Sign, int Radix, bool Cut, class V, class Groups, class Stride, class Load>
  [[gnu::flatten]] static void twiddled_pass(const Pass& pass, Groups groups, Stride stride,
                                             const Load load, ComplexOf<V>* __restrict to) {
    const auto* twiddles = std::get<std::vector<ScalarOf<V>>>(pass.twiddles).data();
    for (Index p = 0; p < groups; ++p, twiddles += 2 * Radix) {
      for (Index q = 0; q < stride; ++q) {
        Points<V, Radix> a;
        unrolled<Radix>([&](int r) {
          const Index part = Cut && is_negative(r, Radix) ? r - Radix : r;
          a[r] =
              Cut && is_empty(r, Radix) ? ComplexOf<V>{} : load(q + stride * (p + part * groups));
        });
        butterfly<Sign>(a);
        unrolled<Radix>([&](int r) {
          if (r > 0) a[r] = a[r] * Complex{twiddles[2 * r], Sign * twiddles[2 * r + 1]};
          to[q + stride * (Radix * p + r)] = a[r];
        });
      }
    }
  }

  template <int Sign, class V>
  static void inner_pass(const Pass& pass, const ComplexOf<V>* from, ComplexOf<V>* to) {
    with_radix(pass.radix, [&](auto radix) {
      twiddled_pass<Sign, radix, false>(
          pass, pass.groups, pass.stride, [from](Index i) { return from[i]; }, to);
    });
  }

  template <int Sign, int Radix, bool Cut, class V, class Stride, class Store>
  [[gnu::flatten]] static void last_pass(Stride stride, const ComplexOf<V>* __restrict from,
                                         const Store store) {
    for (Index q = 0; q < stride; ++q) {
      Points<V, Radix> a;
      unrolled<Radix>([&](Index r) { a[r] = from[q + stride * r]; });
      butterfly<Sign>(a);
      unrolled<Radix>([&](int r) {
        const Index part = Cut && is_negative(r, Radix) ? r - Radix : r;
        if (!Cut || !is_empty(r, Radix)) store(q + stride * part, a[r]);
      });
    }
  }

  int size_;
  std::vector<Pass> passes_;  // at least two
};

}  // namespace alfven
