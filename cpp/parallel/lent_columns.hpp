// A transposition of large blocks that copies nothing. Each rank owns some rows of a matrix of
// blocks, and borrows the rest of a few columns to work on, one column at a time.
#pragma once

#include <vector>

#include "core/array.hpp"
#include "core/simd.hpp"
#include "parallel/exchange.hpp"
#include "parallel/process_grid.hpp"

namespace alfven {

class LentColumns {
 public:
  // This rank's part of column c is contiguous, and begins at own + c * column_stride. Sizes count
  // vectors. The caller keeps `own` and the communicator alive.
  LentColumns(const Communicator& comm, int rows, int columns, Pack* own, Index block,
              Index column_stride, bool overlap);

  const Extent& columns() const { return columns_; }

  // Each of these calls work(column, blocks) for this rank's columns, with the address of each
  // row's block. The first fetches the other ranks' blocks, and the second gives them back.
  template <class Work>
  void borrow(const Work& work) {
    for (Exchange& round : out_) round.start();
    if (!overlap_) finish(out_);
    for (int round = 0; round < columns_.count; ++round) {
      out_[round].finish();
      work(columns_.first + round, blocks_[round].data());
    }
    finish(out_);
  }

  template <class Work>
  void give_back(const Work& work) {
    int started = 0;
    for (int round = 0; round < columns_.count; ++round) {
      work(columns_.first + round, blocks_[round].data());
      if (overlap_) back_[started++].start();
    }
    for (Exchange& round : std::span(back_).subspan(started)) round.start();
    finish(back_);
  }

 private:
  static void finish(std::vector<Exchange>& rounds) {
    for (Exchange& round : rounds) round.finish();
  }

  Extent columns_;
  bool overlap_;
  Array<Pack> borrowed_;
  std::vector<std::vector<Pack*>> blocks_;
  std::vector<Exchange> out_, back_;  // round k moves the k-th column of every rank
};

}  // namespace alfven
