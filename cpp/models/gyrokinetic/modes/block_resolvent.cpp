#include "models/gyrokinetic/modes/block_resolvent.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/transposition.hpp"

namespace alfven::gyrokinetic {
namespace {

// The largest memory that a resolvent of this thread has had. Fresh pages would cost a fifth of
// the factorisation.
thread_local Array<ComplexPack> spare;  // NOLINT(*-avoid-non-const-global-variables)

// `transpose_tile` for the real and the imaginary parts.
template <class Load, class Store>
ALFVEN_INLINE void transpose_parts(const Load& from, const Store& to) {
  for (Pack ComplexPack::* part : {&ComplexPack::re, &ComplexPack::im}) {
    transpose_tile([&](int i) ALFVEN_INLINE_LAMBDA { return from(i).*part; },
                   [&](int i, Pack values) ALFVEN_INLINE_LAMBDA { to(i, part, values); });
  }
}

}  // namespace

BlockResolvent::BlockResolvent(const Equations& equations, const std::vector<Coupling>& couplings,
                               const LowRank& low_rank, bool closed)
    : Resolvent(equations), signs_(low_rank.signs) {
  const int count = equations.stations();
  blocks_.resize(closed ? (count + 1) / 2 : count);
  for (int i = 0; i < count; ++i) {
    const int b = closed ? std::min(i, count - 1 - i) : i;
    const int first = packs_for(blocks_[b].order) * lanes, packs = equations.packs(i);
    for (int gap = blocks_[b].order; gap < first; ++gap)
      blocks_[b].own.push_back({gap, gap, {1, 0}});
    blocks_[b].order = first + equations.cells[i] + equations.fields[i];
    blocks_[b].stations.push_back(i);
    stations_.push_back({b, first, std::vector<Pack>(signs_.size() * packs)});
    for (Index r = 0; r < std::ssize(signs_); ++r) {
      std::memcpy(&stations_[i].low_rank[r * packs],
                  low_rank.weights + (i * std::ssize(signs_) + r) * equations.slots,
                  equations.cells[i] * sizeof(double));
    }
  }
  Index unknowns = 0, entries = 0;
  for (Block& block : blocks_) {
    block.first = unknowns, block.first_entry = entries;
    unknowns += packs_for(block.order), entries += Square::packs_of(block.order);
    work_.resize(std::max<std::size_t>(work_.size(), packs_for(block.order)));
  }
  x_.resize(unknowns);
  change_.resize(work_.size());
  inverses_ = std::exchange(spare, {});
  if (inverses_.size() < entries) {
    inverses_ = {};  // first, so that the two never exist together
    inverses_ = Array<ComplexPack>(entries);
  }

  for (int i = 0; i < count; ++i) {
    for (int slot = 0; slot < equations.cells[i]; ++slot) {
      add(i, slot, 1, slot, entry(&equations.upper[equations.first_pack[i]], slot));
      add(i, slot, -1, slot, entry(&equations.lower[equations.first_pack[i]], slot));
    }
    for (const auto& [offset, rows, columns, values] : couplings) {
      const Number* own = values + Index{i} * std::ssize(rows);
      for (std::size_t n = 0; n < rows.size(); ++n)
        add(i, rows[n], offset, columns[n], parts(own[n]));
    }
  }
  for (Block& block : blocks_) std::ranges::stable_sort(block.upper, {}, &Entry::column);
}

BlockResolvent::~BlockResolvent() {
  if (inverses_.size() > spare.size()) spare = std::move(inverses_);
}

// An entry for a velocity or a field that does not exist is left out.
void BlockResolvent::add(int station, int slot, int offset, int other_slot, Complex value) {
  if (value.re == 0 && value.im == 0) return;
  const int count = equations_.stations(), slots = equations_.slots;
  const int other = offset == 0 ? station : (station + offset + count) % count;
  const auto place = [&](int i, int own) {
    const int first = stations_[i].first, cells = equations_.cells[i];
    if (own < slots) return own < cells ? first + own : -1;
    return own - slots < equations_.fields[i] ? first + cells + own - slots : -1;
  };
  const int row = place(station, slot), column = place(other, other_slot);
  if (row < 0 || column < 0) return;
  const int side = stations_[other].block - stations_[station].block;
  if (std::abs(side) > 1) throw std::invalid_argument("the line is not closed");
  Block& block = blocks_[stations_[station].block];
  (side < 0 ? block.lower : side > 0 ? block.upper : block.own).push_back({row, column, value});
}

// Its diagonal, its fields and the terms of low rank.
void BlockResolvent::fill_station(Square matrix, int i, Complex shift) const {
  const Equations& own = equations_;
  const int first = stations_[i].first, cells = own.cells[i], packs = own.packs(i);
  const Index start = own.first_pack[i];
  for (int slot = 0; slot < cells; ++slot) {
    ComplexPack* column = matrix.column(first + slot) + first / lanes;
    for (Index r = 0; r < std::ssize(signs_); ++r) {
      const Pack* weights = &stations_[i].low_rank[r * packs];
      const double factor = signs_[r] * weights[slot / lanes][slot % lanes];
      for (int k = 0; factor != 0 && k < packs; ++k) column[k].im += factor * weights[k];
    }
    matrix.add(first + slot, first + slot, entry(&own.diagonal[start], slot) - shift);
    for (int field = 0; field < own.fields[i]; ++field) {
      const double u = own.felt[field][start + slot / lanes][slot % lanes];
      const double drive = own.drive[start + slot / lanes][slot % lanes];
      matrix.add(first + slot, first + cells + field, u * (shift - Complex{drive, 0}));
      matrix.add(first + cells + field, first + slot, {-u, 0});
    }
  }
  for (int field = 0; field < own.fields[i]; ++field) {
    matrix.add(first + cells + field, first + cells + field, {own.screening[i][field], 0});
  }
}

// A -= lower X upper, with X the inverse before. It takes `lanes` columns at a time.
void BlockResolvent::subtract_fill(int b) {
  const Square matrix = inverse_of(blocks_[b]), before = inverse_of(blocks_[b - 1]);
  const Index height = before.packs();
  ComplexPack* columns = thread_scratch<ComplexPack, Block>((2 * height + matrix.packs()) * lanes);
  ComplexPack *rows = columns + height * lanes, *fill = rows + height * lanes;
  auto upper = blocks_[b - 1].upper.begin();
  for (int first = 0; first < matrix.order; first += lanes) {
    std::fill_n(columns, height * lanes, ComplexPack{});
    for (; upper != blocks_[b - 1].upper.end() && upper->column < first + lanes; ++upper) {
      ComplexPack* to = columns + (upper->column - first) * height;
      const ComplexPack* x = before.column(upper->row);
      const Complex value = upper->value;
      for (Index k = 0; k < height; ++k) to[k] += value * x[k];
    }
    for (Index k = 0; k < height; ++k) {
      transpose_parts([&](int j) -> const ComplexPack& { return columns[j * height + k]; },
                      [&](int i, auto part, Pack values) { rows[k * lanes + i].*part = values; });
    }
    std::fill_n(fill, matrix.packs() * lanes, ComplexPack{});
    for (const auto& [row, k, value] : blocks_[b].lower) fill[row] += value * rows[k];
    for (Index k = 0; k < matrix.packs(); ++k) {
      transpose_parts([&](int i) -> const ComplexPack& { return fill[k * lanes + i]; },
                      [&](int j, auto part, Pack values) {
                        if (first + j < matrix.order) matrix.column(first + j)[k].*part -= values;
                      });
    }
  }
}

void BlockResolvent::factorise(Number shift) {
  [[maybe_unused]] const FlushToZero flush;
  for (int b = 0; b < std::ssize(blocks_); ++b) {
    const Square matrix = inverse_of(blocks_[b]);
    std::fill_n(matrix.data, Square::packs_of(matrix.order), ComplexPack{});
    for (const int i : blocks_[b].stations) fill_station(matrix, i, parts(shift));
    for (const auto& [row, column, value] : blocks_[b].own) matrix.add(row, column, value);
    if (b > 0) subtract_fill(b);
    invert(matrix);
  }
}

void BlockResolvent::solve(Packed& values) {
  [[maybe_unused]] const FlushToZero flush;
  const Equations& own = equations_;
  const auto place = [&](int i) {
    return &x_[blocks_[stations_[i].block].first + stations_[i].first / lanes];
  };
  const auto subtract = [&](const std::vector<Entry>& entries, const Block& other) {
    for (const auto& [row, k, value] : entries) {
      set_entry(work_.data(), row, entry(work_.data(), row) - value * entry(&x_[other.first], k));
    }
  };
  std::ranges::fill(x_, ComplexPack{});
  for (int i = 0; i < own.stations(); ++i) {
    std::copy_n(&values[own.first_pack[i]], own.packs(i), place(i));
  }
  const int count = static_cast<int>(blocks_.size());
  for (int b = 0; b < count; ++b) {
    const Block& block = blocks_[b];
    std::copy_n(&x_[block.first], packs_for(block.order), work_.begin());
    if (b > 0) subtract(block.lower, blocks_[b - 1]);
    multiply(inverse_of(block), work_.data(), &x_[block.first]);
  }
  for (int b = count - 2; b >= 0; --b) {
    const Block& block = blocks_[b];
    std::ranges::fill(work_, ComplexPack{});
    subtract(block.upper, blocks_[b + 1]);
    multiply(inverse_of(block), work_.data(), change_.data());
    for (int k = 0; k < packs_for(block.order); ++k) x_[block.first + k] += change_[k];
  }
  for (int i = 0; i < own.stations(); ++i) {
    for (int k = 0; k < own.packs(i); ++k) {  // without the fields
      const int left = own.cells[i] - k * lanes;
      store(values[own.first_pack[i] + k],
            {first_lanes(place(i)[k].re, left), first_lanes(place(i)[k].im, left)});
    }
  }
}

}  // namespace alfven::gyrokinetic
