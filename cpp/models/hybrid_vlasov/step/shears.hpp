// An affine map of velocity space as three conservative one-dimensional remaps: SLICE-3D of
// Zerroukat and Allen, Q. J. R. Meteorol. Soc. 138, 1640 (2012). It all happens in a thread's
// cache.
#pragma once

#include "models/hybrid_vlasov/setup.hpp"
#include "models/hybrid_vlasov/step/distribution.hpp"

namespace alfven::hybrid_vlasov {

// Rows of (M | c) for v' = M v + c, in cells from the low corner of the grid.
using AffineMap = std::array<std::array<double, 4>, 3>;

class Shears {
 public:
  // The calling thread's, loaded with f, which must stay as it is until `finish`.
  static Shears& begin(const Population& population, const Distribution& f, bool linear);

  // M must be near a rotation by 45 degrees at most.
  void apply(AffineMap map);

  // Returns how many blocks were swept. The budget is in units of a stored value.
  long finish(Distribution& f, Budget& budget);

 private:
  // Keys and blocks are [p][q][r], where r is the axis to sweep next. A sweep leaves [r][p][q], so
  // three of them end where they began, and each needs only a counting sort.
  struct Entry {
    Key key;
    int block;
  };

  // r' = stretch r + by_p p + by_q q + shift, on an axis of so many blocks.
  struct Shear {
    double stretch, by_p, by_q, shift;
    int blocks;
  };

  template <class Profile>
  void sweep(const Shear& shear);
  template <class Profile>
  void remap_column(const Shear& shear, std::span<const Entry> column);
  void emit(const Shear& shear, Key column, int first_block, int count);
  void sort_by_slowest();

  const Population* population_ = nullptr;
  bool linear_ = false;
  const Block* blocks_ = nullptr;
  std::vector<Entry> entries_, emitted_;
  std::array<std::vector<Block>, 2> pools_;
  int pool_ = 0;
  std::vector<Block> source_, target_;  // one column
  WideSum deleted_, beyond_wall_;
  long swept_ = 0;
};

}  // namespace alfven::hybrid_vlasov
