// Counter-based random numbers: Philox4x32-10 of Salmon et al., Proc. SC11 (2011). A stream is a
// pure function of its key and place, so nothing depends on threads, ranks or the order of calls.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace alfven {

using RandomWords = std::array<std::uint32_t, 4>;

constexpr RandomWords philox(RandomWords counter, std::array<std::uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {static_cast<std::uint32_t>(second >> 32) ^ counter[1] ^ key[0],
               static_cast<std::uint32_t>(second),
               static_cast<std::uint32_t>(first >> 32) ^ counter[3] ^ key[1],
               static_cast<std::uint32_t>(first)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return counter;
}

class RandomStream {
 public:
  RandomStream(std::uint64_t key, std::uint64_t place, std::uint32_t index = 0)
      : key_{low(key), high(key)}, counter_{0, index, low(place), high(place)} {}

  std::uint64_t bits() {
    spare_ = !spare_;
    if (!spare_) return join(words_[2], words_[3]);
    words_ = philox(counter_, key_);
    ++counter_[0];
    return join(words_[0], words_[1]);
  }

  // Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

  // The modulus of two normal deviates.
  double rayleigh() { return std::sqrt(-2 * std::log(uniform())); }

  double normal() {
    const double modulus = rayleigh();
    return modulus * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  static std::uint32_t low(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
  static std::uint32_t high(std::uint64_t value) { return low(value >> 32); }
  static std::uint64_t join(std::uint64_t low, std::uint64_t high) { return low | high << 32; }

  std::array<std::uint32_t, 2> key_;
  RandomWords counter_, words_{};
  bool spare_ = false;
};

}  // namespace alfven
