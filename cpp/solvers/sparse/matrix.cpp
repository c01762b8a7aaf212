#include "solvers/sparse/matrix.hpp"

#include <algorithm>
#include <numeric>

#include "solvers/sparse/diagonals.hpp"
#include "solvers/vectors.hpp"

namespace alfven::sparse {
namespace {

// Waking threads costs more than a product of fewer bytes.
constexpr Index least_threaded_bytes = 1 << 17;

}  // namespace

Matrix::Matrix(Communicator comm, const Csr& own, const Csr& other, const Ghosts& ghosts)
    : comm_(std::move(comm)),
      rows_(own.rows()),
      width_(own.width),
      block_rows_(block_doubles / width_),
      own_(as_diagonals(own)),
      sent_rows_(ghosts.sent_rows.begin(), ghosts.sent_rows.end()),
      dots_((rows_ + block_rows_ - 1) / block_rows_),
      sent_(ghosts.sent_starts.back() * width_),
      received_(ghosts.received_starts.back() * width_) {
  if (!own_) own_ = as_rows(own);
  std::vector<long> starts{0};
  for (Index row = 0; row < rows_; ++row) {
    if (row % block_rows_ == 0) border_of_block_.push_back(std::ssize(border_));
    if (other.starts[row + 1] == other.starts[row]) continue;
    border_.push_back(row);
    starts.push_back(other.starts[row + 1]);
  }
  border_of_block_.push_back(std::ssize(border_));
  other_ = as_rows({starts, other.columns, other.values, width_});
  border_product_ = Array<double>(std::ssize(border_) * width_);

  Pattern pattern{"halo"};
  for (int peer = 0; peer < comm_.size(); ++peer) {
    const auto part = [&](int field, std::span<const long> first) {
      return alfven::Strip{field, first[peer] * width_, (first[peer + 1] - first[peer]) * width_};
    };
    pattern.send(peer, 0, part(0, ghosts.sent_starts));
    pattern.receive(peer, 0, part(1, ghosts.received_starts));
  }
  exchange_ = Exchange(comm_, pattern, {sent_.data(), received_.data()});
  share_out({0, rows_}, false);
}

Index Matrix::padded_doubles() const { return (doubles() / lanes + 1) * lanes; }

void Matrix::share_out(std::vector<long> bounds, bool messenger) {
  bounds_ = std::move(bounds);
  messenger_ = messenger;
  late_blocks_.clear();
  for (Index block = 0; block < std::ssize(dots_); ++block) {
    const long next_bound = *std::ranges::upper_bound(bounds_, block * block_rows_);
    const bool shared = next_bound < std::min(rows_, (block + 1) * block_rows_);
    if (shared || border_of_block_[block + 1] > border_of_block_[block]) {
      late_blocks_.push_back(block);
    }
  }
}

void Matrix::start_exchange(const double* x) {
  for (Index k = 0; k < std::ssize(sent_rows_); ++k) {
    std::copy_n(x + sent_rows_[k] * width_, width_, &sent_[k * width_]);
  }
  exchange_.start();
}

void Matrix::multiply_own(Index begin, Index end, const double* x, double* y, bool dot) {
  while (begin < end) {
    const Index block = begin / block_rows_, last = std::min(end, (block + 1) * block_rows_);
    own_->multiply(begin, last, x, y);
    if (dot && !std::ranges::binary_search(late_blocks_, block)) form_dot(block, x, y);
    begin = last;
  }
}

void Matrix::add_others(Index block, double* y) {
  const Index begin = border_of_block_[block], end = border_of_block_[block + 1];
  other_->multiply(begin, end, received_.data(), border_product_.data());
  for (Index k = begin * width_; k < end * width_; k += width_) {
    double* row = y + border_[k / width_] * width_;
    for (int part = 0; part < width_; ++part) row[part] += border_product_[k + part];
  }
}

void Matrix::form_dot(Index block, const double* x, const double* y) {
  const auto *a = reinterpret_cast<const Pack*>(x), *b = reinterpret_cast<const Pack*>(y);
  const Index end = std::min(padded_doubles() / lanes, (block + 1) * block_packs);
  dots_[block] = sum_over(block * block_packs, end, [&](Index i) { return a[i] * b[i]; });
}

double Matrix::multiply(const double* x, double* y, bool dot) {
  const int workers = static_cast<int>(bounds_.size()) - 1, first_worker = messenger_ ? 1 : 0;
  const int tasks = first_worker + workers;
  if (!messenger_) start_exchange(x);
#pragma omp parallel num_threads(tasks) if (messenger_ || own_ -> bytes() >= least_threaded_bytes)
  {
    [[maybe_unused]] const FlushToZero flush;
    for (int task = omp_get_thread_num(); task < tasks; task += omp_get_num_threads()) {
      if (task < first_worker) {
        start_exchange(x);
        exchange_.finish();
      } else {
        multiply_own(bounds_[task - first_worker], bounds_[task - first_worker + 1], x, y, dot);
      }
    }
    if (!messenger_ && on_master_thread()) exchange_.finish();
#pragma omp barrier
#pragma omp for schedule(dynamic) nowait
    for (const Index block : late_blocks_) {
      add_others(block, y);
      if (dot) form_dot(block, x, y);
    }
  }
  return dot ? std::accumulate(dots_.begin(), dots_.end(), 0.0) : 0;
}

}  // namespace alfven::sparse
