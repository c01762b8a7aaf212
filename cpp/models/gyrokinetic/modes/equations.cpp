#include "models/gyrokinetic/modes/equations.hpp"

#include <algorithm>

#include "core/transposition.hpp"

namespace alfven::gyrokinetic {
namespace {

// The first `count` of these numbers, and then zeros.
Pack some(const double* from, int count) {
  if (count >= lanes) return load(from);
  Pack values{};
  for (int lane = 0; lane < count; ++lane) values[lane] = from[lane];
  return values;
}

}  // namespace

Equations::Equations(const Tables& tables)
    : slots(tables.slots), cells(tables.cells), fields(tables.fields), first_pack{0} {
  for (int i = 0; i < stations(); ++i) {
    first_pack.push_back(first_pack.back() + packs(i));
    const double* own = tables.screening + Index{most_fields} * i;
    screening.push_back({own[0], own[1]});
  }
  const auto reals = [&](const double* table, Index stride) {
    std::vector<Pack> all;
    all.reserve(size());
    for (int i = 0; i < stations(); ++i) {
      for (int slot = 0; slot < cells[i]; slot += lanes) {
        all.push_back(some(table + i * stride + slot, cells[i] - slot));
      }
    }
    return all;
  };
  diagonal = packed(tables.diagonal), upper = packed(tables.upper), lower = packed(tables.lower);
  drive = reals(tables.drive, slots);
  for (int field = 0; field < std::ranges::max(fields); ++field) {
    felt[field] = reals(tables.felt + Index{field} * slots, Index{most_fields} * slots);
  }
}

Packed Equations::packed(const Number* table) const {
  Packed all;
  all.reserve(size());
  for (int i = 0; i < stations(); ++i) {
    for (int slot = 0; slot < cells[i]; slot += lanes) {
      const auto* from = reinterpret_cast<const double*>(table + Index{i} * slots + slot);
      const int count = 2 * (cells[i] - slot);
      std::array<Pack, 2> both{some(from, count),
                               count > lanes ? some(from + lanes, count - lanes) : Pack{}};
      deinterleave(both);
      all.push_back({both[0], both[1]});
    }
  }
  return all;
}

void Equations::unpack(const Packed& values, Number* table) const {
  for (int i = 0; i < stations(); ++i) {
    for (int slot = 0; slot < cells[i]; ++slot) {
      const Complex value = entry(&values[first_pack[i]], slot);
      *table++ = {value.re, value.im};
    }
    table = std::fill_n(table, slots - cells[i], Number{});
  }
}

Complex Equations::moment(int station, int field, const ComplexPack* y) const {
  ComplexPack total{};
  for (Index k = first_pack[station]; k < first_pack[station + 1]; ++k) {
    total += felt[field][k] * y[k];
  }
  return sum(total);
}

void Equations::add_felt(int station, int field, Complex f, ComplexPack* y) const {
  for (Index k = first_pack[station]; k < first_pack[station + 1]; ++k) y[k] += felt[field][k] * f;
}

}  // namespace alfven::gyrokinetic
