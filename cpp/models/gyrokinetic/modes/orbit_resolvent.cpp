#include "models/gyrokinetic/modes/orbit_resolvent.hpp"

#include <stdexcept>

#include "core/lapack.hpp"

namespace alfven::gyrokinetic {
namespace {

ALFVEN_INLINE ComplexPack inverse(const ComplexPack& a) { return (1 / dot(a, a)) * conj(a); }

// Fills a row of packs from value(slot), up to `count`.
template <class Value>
void pack_row(ComplexPack* row, int count, const Value& value) {
  for (int slot = 0; slot < count; ++slot) {
    const Number one = value(slot);
    row[slot / lanes].re[slot % lanes] = one.real();
    row[slot / lanes].im[slot % lanes] = one.imag();
  }
}

Number total(const ComplexPack& values) {
  const Complex all = sum(values);
  return {all.re, all.im};
}

}  // namespace

OrbitResolvent::OrbitResolvent(const Equations& equations, Number shift)
    : stations_(equations.stations()),
      slots_(equations.slots),
      packs_(packs_for(slots_)),
      first_field_{0},
      lower_(at(stations_, 0)),
      inverse_pivot_(lower_.size()),
      backwards_(lower_.size()),
      free_(lower_.size()),
      driven_(lower_.size()) {
  [[maybe_unused]] const FlushToZero flush;
  for (int i = 0; i < stations_; ++i) {
    own_packs_.push_back(packs_for(equations.cells[i]));
    first_field_.push_back(first_field_.back() + equations.fields[i]);
  }
  const int order = first_field_.back();
  felt_ = Array<Pack>(at(order, 0));
  sources_ = Array<ComplexPack>(felt_.size());
  Array<ComplexPack>&diagonal = free_, &upper = driven_;
  for (int i = 0; i < stations_; ++i) {
    const Index first = equations.at(i, 0);
    const int cells = equations.cells[i];
    pack_row(&diagonal[at(i, 0)], packs_ * lanes,
             [&](int slot) { return slot < cells ? equations.diagonal[first + slot] - shift : 1; });
    pack_row(&upper[at(i, 0)], cells, [&](int slot) { return equations.upper[first + slot]; });
    pack_row(&lower_[at(i, 0)], cells, [&](int slot) { return equations.lower[first + slot]; });
    for (int field = 0; field < fields(i); ++field) {
      const Index row = at(first_field_[i] + field, 0);
      pack_row(&sources_[row], cells, [&](int slot) {
        felt_[row + slot / lanes][slot % lanes] = equations.u(i, field, slot);
        return (shift - equations.drive[first + slot]) * equations.u(i, field, slot);
      });
    }
  }
  eliminate_orbits(equations, diagonal, upper);
  fields_.resize(order);
  pivots_.resize(order);
  if (!lapack::factorise(order, matrix_.data(), pivots_.data())) {
    throw std::domain_error("the shift is an eigenvalue");
  }
}

// A column of T^-1 falls from its diagonal by a factor at each station, which is the same for all
// columns: `onwards` below the diagonal, and `backwards` above it.
void OrbitResolvent::eliminate_orbits(const Equations& equations,
                                      const Array<ComplexPack>& diagonal,
                                      const Array<ComplexPack>& upper) {
  for (int i = 0; i < stations_; ++i) {
    for (Index k = at(i, 0); k < at(i + 1, 0); ++k) {
      const ComplexPack fill = i > 0 ? lower_[k] * backwards_[k - packs_] : ComplexPack{};
      inverse_pivot_[k] = inverse(diagonal[k] + fill);
      backwards_[k] = -1.0 * (upper[k] * inverse_pivot_[k]);
    }
  }
  const Index order = first_field_.back();
  matrix_.resize(order * order);
  Array<ComplexPack> onwards(lower_.size()), response(packs_);
  for (int i = stations_ - 1; i >= 0; --i) {
    for (Index k = at(i, 0); k < at(i + 1, 0); ++k) {
      const ComplexPack fill = i + 1 < stations_ ? upper[k] * onwards[k + packs_] : ComplexPack{};
      onwards[k] = -1.0 * (lower_[k] * inverse(diagonal[k] + fill));
      response[k - at(i, 0)] = inverse(inverse(inverse_pivot_[k]) + fill);
    }
    if (fields(i) == 1) add_columns<1>(i, response.data(), onwards);
    if (fields(i) == 2) add_columns<2>(i, response.data(), onwards);
    for (int field = 0; field < fields(i); ++field) {
      matrix_[(first_field_[i] + field) * (order + 1)] +=
          equations.screening[most_fields * i + field];
    }
  }
}

// The columns of U^T T^-1 R that belong to one station. `response` is T^-1 on its diagonal.
template <int Columns>
void OrbitResolvent::add_columns(int station, const ComplexPack* response,
                                 const Array<ComplexPack>& onwards) {
  const Index order = first_field_.back();
  Number* columns = &matrix_[first_field_[station] * order];
  auto* __restrict y = thread_scratch<std::array<ComplexPack, Columns>, OrbitResolvent>(packs_);
  const auto add_rows = [&](int i, int packs) {
    for (int row = first_field_[i]; row < first_field_[i + 1]; ++row) {
      const Pack* felt = &felt_[at(row, 0)];
      std::array<ComplexPack, Columns> sums{};
      for (int k = 0; k < packs; ++k)
        unrolled<Columns>([&](int c) { sums[c] += felt[k] * y[k][c]; });
      unrolled<Columns>([&](int c) { columns[c * order + row] = total(sums[c]); });
    }
  };
  for (const int side : {1, -1}) {
    // An orbit that a station lacks goes no further.
    int packs = own_packs_[station];
    for (int k = 0; k < packs; ++k) {
      unrolled<Columns>(
          [&](int c) { store(y[k][c], response[k] * sources_[at(first_field_[station] + c, k)]); });
    }
    if (side > 0) add_rows(station, packs);
    for (int i = station + side; i >= 0 && i < stations_; i += side) {
      packs = std::min(packs, own_packs_[i]);
      const ComplexPack* factor = &(side > 0 ? onwards : backwards_)[at(i, 0)];
      for (int k = 0; k < packs; ++k) {
        unrolled<Columns>([&](int c) { store(y[k][c], factor[k] * y[k][c]); });
      }
      add_rows(i, packs);
    }
  }
}

// values = T^-1 values
void OrbitResolvent::sweep(Array<ComplexPack>& values) const {
  for (int i = 0; i < stations_; ++i) {
    for (Index k = at(i, 0); k < at(i, own_packs_[i]); ++k) {
      const ComplexPack before = i > 0 ? lower_[k] * values[k - packs_] : ComplexPack{};
      store(values[k], inverse_pivot_[k] * (values[k] - before));
    }
  }
  for (int i = stations_ - 2; i >= 0; --i) {
    for (Index k = at(i, 0); k < at(i, own_packs_[i]); ++k) {
      values[k] += backwards_[k] * values[k + packs_];
    }
  }
}

void OrbitResolvent::solve(const Number* h, Number* y) {
  [[maybe_unused]] const FlushToZero flush;
  for (int i = 0; i < stations_; ++i) {
    const Number* row = h + Index{i} * slots_;
    std::fill_n(&free_[at(i, 0)], packs_, ComplexPack{});
    pack_row(&free_[at(i, 0)], std::min(slots_, own_packs_[i] * lanes),
             [&](int slot) { return row[slot]; });
  }
  sweep(free_);
  for (int i = 0; i < stations_; ++i) {
    for (int row = first_field_[i]; row < first_field_[i + 1]; ++row) {
      ComplexPack moment{};
      for (int k = 0; k < own_packs_[i]; ++k) moment += felt_[at(row, k)] * free_[at(i, k)];
      fields_[row] = total(moment);
    }
  }
  lapack::solve(first_field_.back(), matrix_.data(), pivots_.data(), fields_.data());
  for (int i = 0; i < stations_; ++i) {
    std::fill_n(&driven_[at(i, 0)], packs_, ComplexPack{});
    for (int row = first_field_[i]; row < first_field_[i + 1]; ++row) {
      const Complex field{fields_[row].real(), fields_[row].imag()};
      for (int k = 0; k < own_packs_[i]; ++k) driven_[at(i, k)] += field * sources_[at(row, k)];
    }
  }
  sweep(driven_);
  for (int i = 0; i < stations_; ++i) {
    for (int k = 0; k < packs_; ++k) {
      const ComplexPack value = free_[at(i, k)] - driven_[at(i, k)];
      for (int lane = 0; lane < std::min(lanes, slots_ - k * lanes); ++lane) {
        *y++ = {value.re[lane], value.im[lane]};
      }
    }
  }
}

}  // namespace alfven::gyrokinetic
