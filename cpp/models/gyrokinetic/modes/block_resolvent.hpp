// The resolvent when collisions or rotation couple the orbits. The matrix is block-tridiagonal
// along the line, and sparse beside its diagonal. So elimination takes one dense inverse for each
// block.
//
// A block is one station. A line that closes on itself is folded in the middle, two stations to a
// block.
#pragma once

#include "core/array.hpp"
#include "models/gyrokinetic/modes/equations.hpp"

namespace alfven::gyrokinetic {

// More entries of K, from slot columns[i] of the station so many places on to slot rows[i]. The
// fields count as further slots.
struct Coupling {
  int offset;
  std::vector<int> rows, columns;
  const Number* values;  // [station][i]
};

// K += i sign w w^T on a station, for each sign and w.
struct LowRank {
  std::vector<double> signs;
  const double* weights;  // [station][sign][slot]
};

class BlockResolvent : public Resolvent {
 public:
  BlockResolvent(const Equations& equations, const std::vector<Coupling>& couplings,
                 const LowRank& low_rank, bool closed);
  ~BlockResolvent() override;

  void factorise(Number shift) override;
  void solve(Packed& values) override;

 private:
  // Within the blocks of its row and its column.
  struct Entry {
    int row, column;
    Complex value;
  };

  struct Block {
    int order = 0;
    Index first = 0, first_entry = 0;  // the packs among all unknowns, and in `inverses_`
    std::vector<int> stations;
    std::vector<Entry> lower, own, upper;  // for the block before, itself and the one after
  };

  struct Station {
    int block, first;            // within that block, at the start of a pack
    std::vector<Pack> low_rank;  // [sign][pack]
  };

  Square inverse_of(const Block& block) { return {&inverses_[block.first_entry], block.order}; }
  void add(int station, int slot, int offset, int other_slot, Complex value);
  void fill_station(Square matrix, int i, Complex shift) const;
  void subtract_fill(int b);

  std::vector<double> signs_;
  std::vector<Station> stations_;
  std::vector<Block> blocks_;
  Array<ComplexPack> inverses_;
  Packed x_, work_, change_;
};

}  // namespace alfven::gyrokinetic
