#include "models/gyrokinetic/modes/orbit_resolvent.hpp"

#include <algorithm>

#include "core/array.hpp"

namespace alfven::gyrokinetic {

OrbitResolvent::OrbitResolvent(const Equations& equations)
    : Resolvent(equations),
      first_field_{0},
      inverse_pivot_(equations.size()),
      backwards_(equations.size()),
      work_(equations.size()) {
  for (int i = 0; i < equations.stations(); ++i) {
    first_field_.push_back(first_field_.back() + equations.fields[i]);
    const int next = i + 1 < equations.stations() ? equations.packs(i + 1) : 0;
    shared_.push_back(std::min(equations.packs(i), next));
  }
  matrix_.resize(Square::packs_of(first_field_.back()));
  moments_.resize(matrix().packs());
  fields_.resize(matrix().packs());
}

// R
ALFVEN_INLINE ComplexPack OrbitResolvent::source(int field, Index k) const {
  const Pack u = equations_.felt[field][k];
  return {(shift_.re - equations_.drive[k]) * u, shift_.im * u};
}

// A column of T^-1 falls from its diagonal by a factor at each station, which is the same for all
// columns: `onwards` below the diagonal, and `backwards` above it.
void OrbitResolvent::factorise(Number shift) {
  [[maybe_unused]] const FlushToZero flush;
  const Equations& own = equations_;
  shift_ = parts(shift);
  for (int i = 0; i < own.stations(); ++i) {
    for (int p = 0; p < own.packs(i); ++p) {
      const Index k = own.first_pack[i] + p;
      ComplexPack pivot = own.diagonal[k] - shift_;
      if (i > 0 && p < shared_[i - 1])
        pivot += own.lower[k] * backwards_[own.first_pack[i - 1] + p];
      store(inverse_pivot_[k], inverse(pivot));
      store(backwards_[k], -1.0 * (own.upper[k] * inverse_pivot_[k]));
    }
  }
  Packed &onwards = work_, response(packs_for(own.slots));
  std::ranges::fill(matrix_, ComplexPack{});
  for (int i = own.stations() - 1; i >= 0; --i) {
    for (int p = 0; p < own.packs(i); ++p) {
      const Index k = own.first_pack[i] + p;
      ComplexPack fill{};
      if (p < shared_[i]) fill = own.upper[k] * onwards[own.first_pack[i + 1] + p];
      store(onwards[k], -1.0 * (own.lower[k] * inverse(own.diagonal[k] - shift_ + fill)));
      store(response[p], inverse_pivot_[k] * inverse(Complex{1, 0} + fill * inverse_pivot_[k]));
    }
    if (own.fields[i] == 1) add_columns<1>(i, response.data(), onwards);
    if (own.fields[i] == 2) add_columns<2>(i, response.data(), onwards);
    for (int field = 0; field < own.fields[i]; ++field) {
      matrix().add(first_field_[i] + field, first_field_[i] + field, {own.screening[i][field], 0});
    }
  }
  invert(matrix());
}

// The columns of U^T T^-1 R that belong to one station. `response` is T^-1 on its diagonal.
template <int Columns>
void OrbitResolvent::add_columns(int station, const ComplexPack* response, const Packed& onwards) {
  const Equations& own = equations_;
  auto* __restrict y =
      thread_scratch<std::array<ComplexPack, Columns>, OrbitResolvent>(own.packs(station));
  const auto add_rows = [&](int i, int packs) {
    for (int field = 0; field < own.fields[i]; ++field) {
      const Pack* felt = &own.felt[field][own.first_pack[i]];
      std::array<ComplexPack, Columns> sums{};
      for (int k = 0; k < packs; ++k)
        unrolled<Columns>([&](int c) { sums[c] += felt[k] * y[k][c]; });
      unrolled<Columns>([&](int c) {
        set_entry(matrix().column(first_field_[station] + c), first_field_[i] + field,
                  sum(sums[c]));
      });
    }
  };
  for (const int side : {1, -1}) {
    // An orbit that a station lacks goes no further.
    int packs = own.packs(station);
    for (int k = 0; k < packs; ++k) {
      unrolled<Columns>(
          [&](int c) { store(y[k][c], response[k] * source(c, own.first_pack[station] + k)); });
    }
    if (side > 0) add_rows(station, packs);
    for (int i = station + side; i >= 0 && i < own.stations(); i += side) {
      packs = std::min(packs, own.packs(i));
      const ComplexPack* factor = &(side > 0 ? onwards : backwards_)[own.first_pack[i]];
      for (int k = 0; k < packs; ++k) {
        unrolled<Columns>([&](int c) { store(y[k][c], factor[k] * y[k][c]); });
      }
      add_rows(i, packs);
    }
  }
}

// values = T^-1 values
void OrbitResolvent::sweep(Packed& values) const {
  const std::vector<Index>& first = equations_.first_pack;
  for (int i = 0; i < equations_.stations(); ++i) {
    for (int p = 0; i > 0 && p < shared_[i - 1]; ++p) {
      values[first[i] + p] -= equations_.lower[first[i] + p] * values[first[i - 1] + p];
    }
    for (Index k = first[i]; k < first[i + 1]; ++k) store(values[k], inverse_pivot_[k] * values[k]);
  }
  for (int i = equations_.stations() - 2; i >= 0; --i) {
    for (int p = 0; p < shared_[i]; ++p) {
      values[first[i] + p] += backwards_[first[i] + p] * values[first[i + 1] + p];
    }
  }
}

void OrbitResolvent::solve(Packed& values) {
  [[maybe_unused]] const FlushToZero flush;
  const Equations& own = equations_;
  work_ = values;
  sweep(work_);
  for (int i = 0; i < own.stations(); ++i) {
    for (int field = 0; field < own.fields[i]; ++field) {
      set_entry(moments_.data(), first_field_[i] + field, own.moment(i, field, work_.data()));
    }
  }
  multiply(matrix(), moments_.data(), fields_.data());
  for (int i = 0; i < own.stations(); ++i) {
    for (int field = 0; field < own.fields[i]; ++field) {
      const Complex f = entry(fields_.data(), first_field_[i] + field);
      for (Index k = own.first_pack[i]; k < own.first_pack[i + 1]; ++k) {
        values[k] -= f * source(field, k);
      }
    }
  }
  sweep(values);
}

}  // namespace alfven::gyrokinetic
