// Transposes of a matrix that is split over one axis of the process grid: each rank has some whole
// rows on one side, and some whole columns on the other. The communicator must outlive them.
#pragma once

#include <algorithm>
#include <vector>

#include "core/array.hpp"
#include "core/simd.hpp"
#include "parallel/exchange.hpp"
#include "parallel/process_grid.hpp"

namespace alfven {

// Which rows and columns each rank has, and the patterns from rows to columns. Sizes count doubles.
struct TransposeLayout {
  // Rows or columns, which ranks share in whole groups of `unit`.
  struct Axis {
    int groups, unit = 1;

    Extent share(int ranks, int rank) const {
      const Extent whole = Extent::share(groups, ranks, rank);
      return {unit * groups, unit * whole.first, unit * whole.count};
    }
  };

  Pattern named;  // without messages
  RankLine ranks;
  Axis all_rows, all_columns;
  Index element;                                                                    // of the matrix
  Extent rows = rows_of(ranks.coordinate), columns = columns_of(ranks.coordinate);  // this rank's

  Extent rows_of(int part) const { return all_rows.share(ranks.size, part); }
  Extent columns_of(int part) const { return all_columns.share(ranks.size, part); }
  int most_columns() const { return columns_of(ranks.size - 1).count; }

  // One message for each peer. Field 0 holds this rank's rows in each other rank's columns in turn,
  // and field 1 all rows of this rank's columns.
  Pattern packed(int tag) const {
    Pattern pattern = named;
    const Index row = columns.count * element, column = rows.count * element;
    for (int part = 0, sent = 0; part < ranks.size; ++part) {
      if (part == ranks.coordinate) continue;
      const int peer = ranks.rank_at(part);
      pattern.send(peer, tag, {0, sent * column, columns_of(part).count * column});
      pattern.receive(peer, tag, {1, rows_of(part).first * row, rows_of(part).count * row});
      sent += columns_of(part).count;
    }
    return pattern;
  }

  // The k-th column of every rank. Field 0 holds this rank's rows of each column, `stride` apart,
  // and field 1 the other ranks' rows of this rank's columns.
  Pattern in_place(int k, Index stride) const {
    Pattern pattern = named;
    Index received = Index{k} * (rows.total - rows.count) * element;
    for (int part = 0; part < ranks.size; ++part) {
      if (part == ranks.coordinate) continue;
      const int peer = ranks.rank_at(part);
      if (const Extent theirs = columns_of(part); k < theirs.count) {
        pattern.send(peer, 0, {0, (theirs.first + k) * stride, rows.count * element});
      }
      if (k < columns.count) pattern.receive(peer, 0, {1, received, rows_of(part).count * element});
      received += rows_of(part).count * element;
    }
    return pattern;
  }
};

// Moves a batch of matrices of T between the two buffers that it owns, as a distributed 2-D Fourier
// transform needs. `pattern` is that of TransposeLayout::packed, or its reverse.
template <class T>
class Transpose {
 public:
  Transpose(const Communicator& comm, const TransposeLayout& layout, const Pattern& pattern)
      : batch_(static_cast<int>(layout.element * sizeof(double) / sizeof(T))),
        columns_(layout.columns),
        by_rows_(Index{layout.rows.count} * batch_ * (columns_.total - columns_.count)),
        by_columns_(layout.rows.total * row_stride()),
        exchange_(comm, pattern, {by_rows_.doubles().data(), by_columns_.doubles().data()}) {
    T* unused = by_rows_.data();
    for (int part = 0; part < layout.ranks.size; ++part) {
      const Extent columns = layout.columns_of(part);
      const bool own = part == layout.ranks.coordinate;
      blocks_.push_back({columns, own ? &by_columns_[layout.rows.first * row_stride()] : unused});
      if (!own) unused += Index{layout.rows.count} * batch_ * columns.count;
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

  int batch_;
  Extent columns_;
  Array<T> by_rows_, by_columns_;
  std::vector<Block> blocks_;
  Exchange exchange_;
};

// Transposes large elements without copying them, one column at a time, so that a rank works on one
// column while the next travels. The caller keeps `own`, which is field 0 of the patterns.
class InPlaceTranspose {
 public:
  InPlaceTranspose(const Communicator& comm, const TransposeLayout& layout, Pack* own,
                   Index column_stride, bool overlap)
      : columns_(layout.columns), overlap_(overlap), elements_(columns_.count) {
    const Extent rows = layout.rows;
    const Index packs = layout.element / lanes;
    other_rows_ = Array<Pack>(Index{columns_.count} * (rows.total - rows.count) * packs);
    const auto fields = {reinterpret_cast<double*>(own), other_rows_.doubles().data()};
    for (int k = 0; k < layout.most_columns(); ++k) {
      const Pattern round = layout.in_place(k, column_stride * lanes);
      out_.emplace_back(comm, round, fields);
      back_.emplace_back(comm, round.reversed(), fields);
    }
    Pack* unused = other_rows_.data();
    for (int k = 0; k < columns_.count; ++k) {
      for (int row = -rows.first; row < rows.total - rows.first; ++row) {
        elements_[k].push_back(row >= 0 && row < rows.count
                                   ? own + (columns_.first + k) * column_stride + row * packs
                                   : std::exchange(unused, unused + packs));
      }
    }
  }

  const Extent& columns() const { return columns_; }

  // These call work(column, elements) for this rank's columns, with the address of each row's
  // element. The first fetches the other ranks' rows beforehand, and the second returns them after.
  template <class Work>
  void to_columns(const Work& work) {
    for (Exchange& round : out_) round.start();
    if (!overlap_) finish(out_);
    for (int k = 0; k < columns_.count; ++k) {
      out_[k].finish();
      work(columns_.first + k, elements_[k].data());
    }
    finish(out_);
  }

  template <class Work>
  void to_rows(const Work& work) {
    int started = 0;
    for (int k = 0; k < columns_.count; ++k) {
      work(columns_.first + k, elements_[k].data());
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
  Array<Pack> other_rows_;
  std::vector<std::vector<Pack*>> elements_;  // [column][row]
  std::vector<Exchange> out_, back_;          // round k moves the k-th column of every rank
};

}  // namespace alfven
