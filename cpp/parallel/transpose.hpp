#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "parallel/exchange.hpp"
#include "parallel/process_grid.hpp"

namespace alfven {

// The points of an axis, dealt to the ranks in whole units of `unit` points.
struct Dealt {
  int units, unit = 1;

  Extent share(int ranks, int rank) const {
    const Extent whole = Extent::share(units, ranks, rank);
    return {unit * units, unit * whole.first, unit * whole.count};
  }
};

enum class Towards : bool { columns, rows };

// Moves a batch of matrices from whole rows on each rank to whole columns, or back, as a
// distributed 2-D Fourier transform needs. It owns both buffers; the communicator must outlive it.
template <class T>
class Transpose {
 public:
  Transpose(const Communicator& comm, int tag, Towards towards, Dealt rows, Dealt columns,
            int batch)
      : batch_(batch),
        rows_(rows.share(comm.size(), comm.rank())),
        columns_(columns.share(comm.size(), comm.rank())),
        by_columns_(rows_.total * row_stride()),
        by_rows_(Index{rows_.count} * batch * (columns_.total - columns_.count)) {
    T* unused = by_rows_.data();
    for (int peer = 0; peer < comm.size(); ++peer) {
      const Extent their_rows = rows.share(comm.size(), peer);
      const Extent their_columns = columns.share(comm.size(), peer);
      T* const in_my_columns = by_columns_.data() + their_rows.first * row_stride();
      if (peer == comm.rank()) {
        blocks_.push_back({their_columns, in_my_columns});
        continue;
      }
      blocks_.push_back({their_columns, unused});
      const Index size = Index{rows_.count} * batch * their_columns.count;
      const auto row_side = doubles(unused, size);
      const auto column_side = doubles(in_my_columns, their_rows.count * row_stride());
      exchange_.add_receive(comm, peer, tag, towards == Towards::columns ? column_side : row_side);
      exchange_.add_send(comm, peer, tag, towards == Towards::columns ? row_side : column_side,
                         "transpose");
      unused += size;
    }
  }

  void start() { exchange_.start(); }
  void finish() { exchange_.finish(); }

  // Rows count from this rank's first.
  void put_row(int matrix, int row, const T* values) {
    for (const Block& block : blocks_) {
      std::copy_n(values + block.columns.first, block.columns.count, segment(block, matrix, row));
    }
  }

  void get_row(int matrix, int row, T* values) const {
    for (const Block& block : blocks_) {
      std::copy_n(segment(block, matrix, row), block.columns.count, values + block.columns.first);
    }
  }

  // This rank's columns: element (row, c) is columns(matrix)[row * row_stride() + c].
  T* columns(int matrix) { return by_columns_.data() + Index{matrix} * columns_.count; }
  Index row_stride() const { return Index{batch_} * columns_.count; }
  int column_count() const { return columns_.count; }

 private:
  // This rank's rows in one rank's columns: [row][matrix][column].
  struct Block {
    Extent columns;
    T* data;
  };

  T* segment(const Block& block, int matrix, int row) const {
    return block.data + (Index{row} * batch_ + matrix) * block.columns.count;
  }

  static std::span<double> doubles(T* values, Index count) {
    return {reinterpret_cast<double*>(values), count * sizeof(T) / sizeof(double)};
  }

  int batch_;
  Extent rows_, columns_;
  Array<T> by_columns_, by_rows_;
  std::vector<Block> blocks_;
  Exchange exchange_;
};

}  // namespace alfven
