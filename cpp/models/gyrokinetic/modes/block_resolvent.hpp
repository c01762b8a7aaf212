// The resolvent when collisions or rotation couple the orbits. The matrix is block-tridiagonal
// along the line, and sparse beside its diagonal. So elimination takes one dense inverse for each
// block.
//
// A block is one station. A line that closes on itself is folded in the middle, two stations to a
// block.
#pragma once

#include <span>

#include "core/array.hpp"
#include "models/gyrokinetic/modes/equations.hpp"

namespace alfven::gyrokinetic {

class BlockResolvent {
 public:
  // Throws if the shift is an eigenvalue of the line, or of a part of it.
  BlockResolvent(const Equations& equations, std::span<const Coupling> couplings, LowRank low_rank,
                 bool closed, Number shift);

  // Both are [station][slot].
  void solve(const Number* h, Number* y);

 private:
  // Within the blocks of its row and its column.
  struct Entry {
    int row, column;
    Number value;
  };

  struct Block {
    int size = 0;
    Index first = 0, first_entry = 0;  // among all unknowns, and in `inverses_`
    std::vector<Entry> lower, upper;   // for the blocks before and after
  };

  struct Station {
    int block, first;  // within that block
    int cells, fields;
  };

  void add(int station, int slot, int offset, int other_slot, Number value);
  void add_station(const Equations& equations, int i, Number shift);
  void add_low_rank(LowRank low_rank, int i);
  void eliminate(int b);

  int slots_;
  std::vector<Station> stations_;
  std::vector<Block> blocks_;
  Array<Number> inverses_;
  std::vector<Number> x_, work_;
};

}  // namespace alfven::gyrokinetic
