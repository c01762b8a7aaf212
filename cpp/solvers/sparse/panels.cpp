#include "solvers/sparse/panels.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace alfven::sparse {
namespace {

// Threads cut runs of so many rows, whatever their number.
constexpr Index run_rows = 2048;

// A pattern of rows takes up to so many to show all its diagonals.
constexpr Index shortest_panel = 4;

// A vector's step costs about as much as this many entries of compressed rows.
constexpr double least_entries_in_a_pack = 1.8;

std::uint64_t bits_below(Index count) { return count >= 64 ? ~0UL : (1UL << count) - 1; }

// Adds a row to the strips of the panel that begins at `first`. Returns how many are new.
Index merge_row(const Csr& a, Index first, Index row, const std::vector<Strip>& strips,
                std::vector<Strip>& merged) {
  merged.clear();
  auto old = strips.begin();
  for (long k = a.starts[row]; k < a.starts[row + 1]; ++k) {
    const auto column = static_cast<std::int32_t>(a.columns[k] - (row - first));
    while (old != strips.end() && old->column < column) merged.push_back(*old++);
    const bool known = old != strips.end() && old->column == column;
    merged.push_back({(known ? old++->rows : 0) | 1UL << (row - first), column, 0});
  }
  merged.insert(merged.end(), old, strips.end());
  return std::ssize(merged) - std::ssize(strips);
}

// A panel ends where a row brings many new diagonals, as at the foot of a mesh's next column.
Panels cut_run(const Csr& a, Index begin, Index end) {
  Panels run;
  std::vector<Strip> strips, merged;
  for (Index first = begin, row = begin; first < end; first = row) {
    for (strips.clear(); row < std::min(end, first + panel_rows); ++row) {
      const Index added = merge_row(a, first, row, strips, merged);
      if (row - first >= shortest_panel && 4 * added > a.starts[row + 1] - a.starts[row]) break;
      strips.swap(merged);
    }
    run.panels.push_back({first, std::ssize(run.strips)});
    run.strips.insert(run.strips.end(), strips.begin(), strips.end());
  }
  return run;
}

bool pays(const Panels& run, Index end, Index entries) {
  Index steps = 0;
  for (auto panel = run.panels.begin(); panel != run.panels.end(); ++panel) {
    const Panel next =
        panel + 1 == run.panels.end() ? Panel{end, std::ssize(run.strips)} : panel[1];
    steps += (next.strip - panel->strip) * packs_for(static_cast<int>(next.row - panel->row));
  }
  return static_cast<double>(entries) >= least_entries_in_a_pack * static_cast<double>(steps);
}

// Judges by a sample, so that an unstructured matrix costs neither time nor memory here.
bool mostly_pays(const Csr& a, Index runs) {
  constexpr Index samples = 16;
  Index balance = 0;
  for (Index run = 0; run < runs; run += (runs + samples - 1) / samples) {
    const Index begin = run * run_rows, end = std::min(a.rows(), begin + run_rows);
    const Index entries = a.starts[end] - a.starts[begin];
    balance += pays(cut_run(a, begin, end), end, entries) ? entries : -entries;
  }
  return balance > 0;
}

// Row j's entries left of the diagonal must come up in the order in which rows 0, 1, ... name j.
bool is_symmetric(const Csr& a) {
  std::vector<long> next(a.starts.begin(), a.starts.end() - 1);
  for (Index i = 0; i < a.rows(); ++i) {
    for (long k = next[i]; k < a.starts[i + 1]; ++k) {
      const Index j = a.columns[k];
      if (j < i) return false;
      const long mirror = j == i ? k : next[j]++;
      if (mirror == a.starts[j + 1] || a.columns[mirror] != i) return false;
      if (a.values[mirror] != a.values[k]) return false;
    }
  }
  return true;
}

std::span<Strip> strips_of(Panels& data, Index panel) {
  return {data.strips.data() + data.panels[panel].strip,
          data.strips.data() + data.panels[panel + 1].strip};
}

// Values lie in the order of the strips that own them.
void copy_values(const Csr& a, Panels& data) {
  const auto owns = [&](Index panel, const Strip& strip) {
    return !data.mirrored || strip.column >= data.panels[panel].row;
  };
  const Index panels = std::ssize(data.panels) - 1;
  std::uint32_t count = 0;
  for (Index panel = 0; panel < panels; ++panel) {
    for (Strip& strip : strips_of(data, panel)) {
      strip.values = count;
      if (owns(panel, strip)) count += std::popcount(strip.rows);
    }
  }
  data.values = Array<double>(Index{count} + lanes);
  parallel_for(panels, [&](Index panel) {
    std::array<long, panel_rows> next{};
    const Index first = data.panels[panel].row;
    std::copy_n(&a.starts[first], data.panels[panel + 1].row - first, next.begin());
    for (const Strip& strip : strips_of(data, panel)) {
      double* to = data.values.data() + strip.values;
      for (std::uint64_t rows = strip.rows; rows != 0; rows &= rows - 1) {
        const long k = next[std::countr_zero(rows)]++;
        if (owns(panel, strip)) *to++ = a.values[k];
      }
    }
  });
}

// Points each strip below the diagonal at its image, in one piece for each panel that has a part.
void mirror_strips(Panels& data) {
  std::vector<Panel> panels;
  std::vector<Strip> strips;
  for (Index panel = 0; panel + 1 < std::ssize(data.panels); ++panel) {
    const Index first = data.panels[panel].row;
    panels.push_back({first, std::ssize(strips)});
    for (const Strip& strip : strips_of(data, panel)) {
      if (strip.column >= first) {
        strips.push_back(strip);
        continue;
      }
      for (std::uint64_t left = strip.rows; left != 0;) {
        const Index row = strip.column + std::countr_zero(left);
        const auto other = std::ranges::upper_bound(data.panels, row, {}, &Panel::row) - 1;
        const std::span<Strip> images = strips_of(data, other - data.panels.begin());
        const Strip& image = *std::ranges::lower_bound(images, other->row + (first - strip.column),
                                                       {}, &Strip::column);
        const std::uint64_t rows = left & bits_below(other[1].row - strip.column);
        const std::uint32_t skipped = std::popcount(image.rows & bits_below(row - other->row));
        strips.push_back({rows, strip.column, image.values + skipped});
        left ^= rows;
      }
    }
  }
  panels.push_back({data.panels.back().row, std::ssize(strips)});
  data.panels = std::move(panels);
  data.strips = std::move(strips);
}

}  // namespace

std::optional<Panels> cut_into_panels(const Csr& matrix) {
  std::vector<Panels> runs((matrix.rows() + run_rows - 1) / run_rows);
  if (!mostly_pays(matrix, std::ssize(runs))) return std::nullopt;
  parallel_for(std::ssize(runs), [&](Index run) {
    runs[run] = cut_run(matrix, run * run_rows, std::min(matrix.rows(), (run + 1) * run_rows));
  });
  Panels data;
  for (Panels& run : runs) {
    for (const Panel& panel : run.panels) {
      data.panels.push_back({panel.row, panel.strip + std::ssize(data.strips)});
    }
    data.strips.insert(data.strips.end(), run.strips.begin(), run.strips.end());
    run = {};
  }
  data.panels.push_back({matrix.rows(), std::ssize(data.strips)});
  data.mirrored = is_symmetric(matrix);
  copy_values(matrix, data);
  if (data.mirrored) mirror_strips(data);
  return data;
}

}  // namespace alfven::sparse
