// Fourier transforms with the vector lanes as the batch, so that no butterfly needs a shuffle.
#pragma once

#include <tuple>
#include <utility>
#include <vector>

#include "core/butterflies.hpp"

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
    ComplexOf<V>*from = scratch, *to = scratch + size_;
    with_radix(passes_.front().radix, [&](auto radix) {
      twiddled_pass<Sign, radix>(passes_.front(), std::integral_constant<int, 1>{}, load, from);
    });
    for (std::size_t i = 1; i + 1 < passes_.size(); ++i) {
      inner_pass<Sign>(passes_[i], from, to);
      std::swap(from, to);
    }
    with_radix(passes_.back().radix,
               [&](auto radix) { last_pass<Sign, radix>(passes_.back().stride, from, store); });
  }

 private:
  // Splits each of `stride` interleaved transforms into `radix` of length `groups`.
  struct Pass {
    int radix, stride, groups;
    std::tuple<std::vector<double>, std::vector<float>> twiddles;  // [group][radix][cos, sin]
  };

  template <int Sign, int Radix, class V, class Stride, class Load>
  [[gnu::flatten]] static void twiddled_pass(const Pass& pass, Stride stride, const Load load,
                                             ComplexOf<V>* __restrict to) {
    const int groups = pass.groups;
    const auto* twiddles = std::get<std::vector<ScalarOf<V>>>(pass.twiddles).data();
    for (int p = 0; p < groups; ++p, twiddles += 2 * Radix) {
      for (int q = 0; q < stride; ++q) {
        Points<V, Radix> a;
        unrolled<Radix>([&](int r) { a[r] = load(q + stride * (p + r * groups)); });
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
      twiddled_pass<Sign, radix>(pass, pass.stride, [from](int i) { return from[i]; }, to);
    });
  }

  template <int Sign, int Radix, class V, class Store>
  [[gnu::flatten]] static void last_pass(int stride, const ComplexOf<V>* __restrict from,
                                         const Store store) {
    for (int q = 0; q < stride; ++q) {
      Points<V, Radix> a;
      unrolled<Radix>([&](int r) { a[r] = from[q + stride * r]; });
      butterfly<Sign>(a);
      unrolled<Radix>([&](int r) { store(q + stride * r, a[r]); });
    }
  }

  int size_;
  std::vector<Pass> passes_;  // at least two
};

}  // namespace alfven
