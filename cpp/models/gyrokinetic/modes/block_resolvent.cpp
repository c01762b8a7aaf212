#include "models/gyrokinetic/modes/block_resolvent.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/lapack.hpp"

namespace alfven::gyrokinetic {
namespace {

// Without the standard product's branch for infinities.
Number times(Number a, Number b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

}  // namespace

BlockResolvent::BlockResolvent(const Equations& equations, std::span<const Coupling> couplings,
                               LowRank low_rank, bool closed, Number shift)
    : slots_(equations.slots) {
  [[maybe_unused]] const FlushToZero flush;
  const int count = equations.stations();
  blocks_.resize(closed ? (count + 1) / 2 : count);
  for (int i = 0; i < count; ++i) {
    const int b = closed ? std::min(i, count - 1 - i) : i;
    stations_.push_back({b, blocks_[b].size, equations.cells[i], equations.fields[i]});
    blocks_[b].size += equations.cells[i] + equations.fields[i];
  }
  Index unknowns = 0, entries = 0;
  for (Block& block : blocks_) {
    block.first = unknowns, block.first_entry = entries;
    unknowns += block.size, entries += Index{block.size} * block.size;
    work_.resize(std::max<std::size_t>(work_.size(), block.size));
  }
  x_.resize(unknowns);
  inverses_ = Array<Number>(entries);

  for (int b = 0; b < std::ssize(blocks_); ++b) {
    for (int i = b; i < count; i = closed && i < count - 1 - i ? count - 1 - i : count) {
      add_station(equations, i, shift);
      add_low_rank(low_rank, i);
      for (const auto& [offset, rows, columns, values] : couplings) {
        const Number* own = values + Index{i} * std::ssize(rows);
        for (std::size_t n = 0; n < rows.size(); ++n) add(i, rows[n], offset, columns[n], own[n]);
      }
    }
    eliminate(b);
  }
}

// An entry for a velocity or a field that does not exist is left out.
void BlockResolvent::add(int station, int slot, int offset, int other_slot, Number value) {
  if (value == 0.0) return;
  const int count = static_cast<int>(stations_.size());
  const Station &to = stations_[station], &from = stations_[(station + offset + count) % count];
  const auto place = [&](const Station& at, int own) {
    if (own < slots_) return own < at.cells ? at.first + own : -1;
    return own - slots_ < at.fields ? at.first + at.cells + own - slots_ : -1;
  };
  const int row = place(to, slot), column = place(from, other_slot);
  if (row < 0 || column < 0) return;
  Block& block = blocks_[to.block];
  if (std::abs(from.block - to.block) > 1) throw std::invalid_argument("the line is not closed");
  if (from.block == to.block) {
    inverses_[block.first_entry + Index{column} * block.size + row] += value;
  } else {
    (from.block < to.block ? block.lower : block.upper).push_back({row, column, value});
  }
}

void BlockResolvent::add_station(const Equations& equations, int i, Number shift) {
  for (int slot = 0; slot < equations.cells[i]; ++slot) {
    const Index at = equations.at(i, slot);
    add(i, slot, 0, slot, equations.diagonal[at] - shift);
    add(i, slot, 1, slot, equations.upper[at]);
    add(i, slot, -1, slot, equations.lower[at]);
    for (int field = 0; field < equations.fields[i]; ++field) {
      const double u = equations.u(i, field, slot);
      add(i, slot, 0, slots_ + field, (shift - equations.drive[at]) * u);
      add(i, slots_ + field, 0, slot, -u);
    }
  }
  for (int field = 0; field < equations.fields[i]; ++field) {
    add(i, slots_ + field, 0, slots_ + field, equations.screening[most_fields * i + field]);
  }
}

void BlockResolvent::add_low_rank(LowRank low_rank, int i) {
  if (low_rank.rank == 0) return;
  const Station& station = stations_[i];
  const Block& block = blocks_[station.block];
  const int cells = station.cells;
  const auto view = [&](const double* all) {  // LAPACK only reads it
    auto* own = const_cast<double*>(all) + Index{i} * low_rank.rank * slots_;
    return lapack::View{own, cells, low_rank.rank, slots_};
  };
  const lapack::View product{thread_scratch<double, LowRank>(Index{cells} * cells), cells, cells,
                             cells};
  lapack::gemm(1, view(low_rank.left), lapack::transpose(view(low_rank.right)), 0, product);
  Number* corner = &inverses_[block.first_entry + Index{station.first} * (block.size + 1)];
  for (int column = 0; column < cells; ++column) {
    Number* to = corner + Index{column} * block.size;
    for (int row = 0; row < cells; ++row) to[row] += Number(0, product(row, column));
  }
}

// A = (A - lower X upper)^-1, with X the inverse before.
void BlockResolvent::eliminate(int b) {
  const Block& block = blocks_[b];
  Number* matrix = &inverses_[block.first_entry];
  if (b > 0) {
    Block& before = blocks_[b - 1];
    std::ranges::stable_sort(before.upper, {}, &Entry::column);
    for (auto entry = before.upper.begin(); entry != before.upper.end();) {
      const int column = entry->column;
      std::fill_n(work_.begin(), before.size, Number{});
      for (; entry != before.upper.end() && entry->column == column; ++entry) {
        const Number* x = &inverses_[before.first_entry + Index{entry->row} * before.size];
        const Number value = entry->value;
        for (int k = 0; k < before.size; ++k) work_[k] += times(value, x[k]);
      }
      Number* to = matrix + Index{column} * block.size;
      for (const auto& [row, k, value] : block.lower) to[row] -= times(value, work_[k]);
    }
  }
  if (!lapack::invert(block.size, matrix)) throw std::domain_error("the shift is an eigenvalue");
}

void BlockResolvent::solve(const Number* h, Number* y) {
  [[maybe_unused]] const FlushToZero flush;
  const auto own = [&](const Station& station) {
    return &x_[blocks_[station.block].first + station.first];
  };
  std::ranges::fill(x_, Number{});
  for (Index i = 0; const Station& station : stations_) {
    std::copy_n(h + slots_ * i++, station.cells, own(station));
  }
  const int count = static_cast<int>(blocks_.size());
  for (int b = 0; b < count; ++b) {
    const Block& block = blocks_[b];
    std::copy_n(&x_[block.first], block.size, work_.begin());
    for (const auto& [row, k, value] : block.lower) {
      work_[row] -= times(value, x_[blocks_[b - 1].first + k]);
    }
    lapack::multiply(block.size, &inverses_[block.first_entry], work_.data(), &x_[block.first]);
  }
  for (int b = count - 2; b >= 0; --b) {
    const Block& block = blocks_[b];
    std::fill_n(work_.begin(), block.size, Number{});
    for (const auto& [row, k, value] : block.upper) {
      work_[row] += times(value, x_[blocks_[b + 1].first + k]);
    }
    Number* change = thread_scratch<Number, Block>(block.size);
    lapack::multiply(block.size, &inverses_[block.first_entry], work_.data(), change);
    for (int k = 0; k < block.size; ++k) x_[block.first + k] -= change[k];
  }
  for (const Station& station : stations_) {
    y = std::fill_n(std::copy_n(own(station), station.cells, y), slots_ - station.cells, Number{});
  }
}

}  // namespace alfven::gyrokinetic
