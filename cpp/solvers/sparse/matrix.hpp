// A rank's consecutive rows of a square matrix, and the hybrid products of Lange et al., LNCS 7905,
// 97 (2013). A product starts the exchange of ghosts, multiplies the block of the rank's own
// columns, waits, and adds the block of the other ranks' columns.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "parallel/exchange.hpp"
#include "solvers/sparse/rows.hpp"

namespace alfven::sparse {

// The entries of x that travel, for each rank in turn.
struct Ghosts {
  std::span<const long> sent_rows, sent_starts, received_starts;
};

class Matrix {
 public:
  // `other` has the same rows as `own`, and the ghosts as its columns. Both are copied.
  Matrix(Communicator comm, const Csr& own, const Csr& other, const Ghosts& ghosts);

  // Worker w takes rows bounds[w] to bounds[w + 1]. With `messenger` the master thread is no
  // worker: it stays in MPI until the ghosts have come. The product is the same, bit for bit.
  void share_out(std::vector<long> bounds, bool messenger);

  // y = A x. With `dot` it returns this rank's part of x . y, and needs aligned vectors that are
  // padded with zeros to `padded_doubles`. Collective.
  double multiply(const double* x, double* y, bool dot = false);

  const Communicator& comm() const { return comm_; }
  const Layout& layout() const { return *own_; }
  int width() const { return width_; }
  Index doubles() const { return rows_ * width_; }
  Index padded_doubles() const;

 private:
  void start_exchange(const double* x);
  void multiply_own(Index begin, Index end, const double* x, double* y, bool dot);
  void add_others(Index block, double* y);
  void form_dot(Index block, const double* x, const double* y);

  Communicator comm_;
  Index rows_;
  int width_;
  Index block_rows_;
  std::unique_ptr<Layout> own_, other_;  // the second has only the border's rows
  std::vector<long> border_, sent_rows_, bounds_;
  std::vector<Index> border_of_block_;  // where each block of rows begins in `border_`
  std::vector<Index> late_blocks_;      // those that need ghosts, or that two workers share
  std::vector<double> dots_;
  Array<double> sent_, received_, border_product_;
  Exchange exchange_;
  bool messenger_ = false;
};

}  // namespace alfven::sparse
