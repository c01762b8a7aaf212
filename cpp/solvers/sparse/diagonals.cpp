#include "solvers/sparse/diagonals.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/expand.hpp"
#include "solvers/sparse/panels.hpp"

namespace alfven::sparse {
namespace {

// Mirrored values lie anywhere before, so the processor cannot foresee them.
constexpr int strips_ahead = 96, doubles_in_a_line = 8, to_second_level = 2;

// Rows begin to end of a panel that is so many packs high, counted from its first row.
template <int Packs>
void multiply_panel(std::span<const Strip> strips, const double* values, const double* x,
                    Index begin, Index end, double* y) {
  std::array<Pack, Packs> sums{};
  for (const Strip& strip : strips) {
    const double* value = values + strip.values;
    const double* later = values + (&strip)[strips_ahead].values;
    __builtin_prefetch(&strip + 3 * strips_ahead, 0, to_second_level);
    unrolled<Packs>([&](int pack) ALFVEN_INLINE_LAMBDA {
      const unsigned bits = strip.rows >> (pack * lanes) & lane_bits;
      if (pack * lanes % doubles_in_a_line == 0) {
        __builtin_prefetch(later + pack * lanes, 0, to_second_level);
      }
      sums[pack] += load_expanded(value, bits) * load_chosen(x + strip.column + pack * lanes, bits);
      value += std::popcount(bits);
    });
  }
  if (begin == 0 && end > (Packs - 1) * lanes) {
    unrolled<Packs - 1>([&](int pack) { store(y + pack * lanes, sums[pack]); });
    store(y + (Packs - 1) * lanes, sums.back(), static_cast<int>(end) - (Packs - 1) * lanes);
  } else {
    std::array<double, std::size_t{Packs} * lanes> rows{};
    unrolled<Packs>([&](int pack) { store(&rows[pack * lanes], sums[pack]); });
    std::copy(rows.begin() + begin, rows.begin() + end, y + begin);
  }
}

constexpr auto kernels = []<int... Less>(std::integer_sequence<int, Less...> /*heights*/) {
  return std::array{&multiply_panel<Less + 1>...};
}(std::make_integer_sequence<int, panel_packs>{});

class Diagonals final : public Layout {
 public:
  explicit Diagonals(Panels data) : data_(std::move(data)) {
    data_.strips.resize(data_.strips.size() + strips_ahead);
  }

  void multiply(Index begin, Index end, const double* x, double* y) const override {
    auto panel = std::ranges::upper_bound(data_.panels, begin, {}, &Panel::row) - 1;
    for (; panel->row < end; ++panel) {
      const Index height = panel[1].row - panel->row;
      kernels[(height - 1) / lanes](
          std::span(data_.strips).subspan(panel->strip, panel[1].strip - panel->strip),
          data_.values.data(), x, std::max(begin - panel->row, Index{0}),
          std::min(end - panel->row, height), y + panel->row);
    }
  }

  const char* name() const override { return data_.mirrored ? "symmetric diagonals" : "diagonals"; }

  Index bytes() const override {
    return 16 * (std::ssize(data_.panels) + std::ssize(data_.strips)) + 8 * data_.values.size();
  }

 private:
  Panels data_;
};

}  // namespace

std::unique_ptr<Layout> as_diagonals(const Csr& matrix) {
  if (!has_masked_loads || matrix.width != 1) return nullptr;
  std::optional<Panels> panels = cut_into_panels(matrix);
  return panels ? std::make_unique<Diagonals>(std::move(*panels)) : nullptr;
}

}  // namespace alfven::sparse
