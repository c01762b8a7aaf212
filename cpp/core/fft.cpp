#include "core/fft.hpp"

#include <cmath>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <string>

namespace alfven {
namespace {

// `size` as a product of `count` radices, the largest as small as can be.
std::optional<std::vector<int>> factorise(int size, int count) {
  if (count == 0) return size == 1 ? std::optional(std::vector<int>{}) : std::nullopt;
  for (auto radix = radices.rbegin(); radix != radices.rend(); ++radix) {
    if (size % *radix != 0 || std::pow(*radix, count) < size) continue;
    if (auto factors = factorise(size / *radix, count - 1)) {
      factors->push_back(*radix);
      return factors;
    }
  }
  return std::nullopt;
}

std::vector<int> fewest_factors(int size) {
  for (int count = 2; size > 0 && count < 16; ++count) {
    if (auto factors = factorise(size, count)) return *factors;
  }
  throw std::invalid_argument("a transform's length may have only the factors 2, 3 and 5, not " +
                              std::to_string(size));
}

}  // namespace

Fft::Fft(int size) : size_(size) {
  int stride = 1;
  for (const int radix : fewest_factors(size)) {
    const int length = size / stride;
    Pass& pass = passes_.emplace_back(Pass{radix, stride, length / radix, {}});
    auto& [doubles, floats] = pass.twiddles;
    for (int p = 0; p < pass.groups; ++p) {
      for (int r = 0; r < radix; ++r) {
        const double angle = 2 * std::numbers::pi * p * r / length;
        doubles.insert(doubles.end(), {std::cos(angle), std::sin(angle)});
      }
    }
    floats.assign(doubles.begin(), doubles.end());
    stride *= radix;
  }
}

}  // namespace alfven
