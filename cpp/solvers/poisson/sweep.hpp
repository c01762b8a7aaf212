// Loops over the rows of a grid. Their results depend on neither the threads nor the ranks.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "solvers/poisson/layout.hpp"

namespace alfven::poisson {

// How many tasks share the rows, if each needs `least` of them. Small grids stay on one thread.
inline int bands_of(const Layout& layout, Rows rows, int least) {
  constexpr Index least_nodes = 8192;
  const int threads = omp_get_max_threads();
  const Index most = std::min(layout.size() / least_nodes, Index{rows.last - rows.first} / least);
  return static_cast<int>(std::clamp(most, Index{1}, Index{threads == 1 ? 1 : 8 * threads}));
}

inline int band_start(Rows rows, Index band, int bands) {
  return rows.first + static_cast<int>((rows.last - rows.first) * band / bands);
}

template <class Task>
void for_each_row(const Layout& layout, Rows rows, const Task& task) {
  const int bands = bands_of(layout, rows, 1);
  parallel_for(bands, [&](Index band) {
    const int last = band_start(rows, band + 1, bands);
    for (int y = band_start(rows, band, bands); y < last; ++y) task(y);
  });
}

// Calls stage(k, y) for each stage and row, in one pass over memory: each stage follows one row
// behind the last. A stage may read what earlier ones left in rows y - 1 to y + 1, except the
// first. Bands of rows narrow by a row with each stage. The seams between them come afterwards,
// and then those between ranks, where share(k) must fill the ghost rows that stage k reads.
template <class Stage, class Share>
void sweep(const Layout& layout, int stages, const Stage& stage, const Share& share) {
  const Rows rows = layout.rows();
  const int bands = bands_of(layout, rows, 4 * stages);
  parallel_for(bands, [&](Index band) {
    const int first = band_start(rows, band, bands), last = band_start(rows, band + 1, bands);
    for (int front = first; front < last; ++front) {
      for (int k = 0; k < stages && front - k >= first + k; ++k) stage(k, front - k);
    }
  });
  parallel_for(bands - 1, [&](Index seam) {
    const int middle = band_start(rows, seam + 1, bands);
    for (int k = 1; k < stages; ++k) {
      for (int y = middle - k; y < middle + k; ++y) stage(k, y);
    }
  });
  [[maybe_unused]] const FlushToZero flush;
  for (int k = 1; k < stages; ++k) {
    share(k);
    const int low = std::min(rows.first + k, rows.last);
    for (int y = rows.first; y < low; ++y) stage(k, y);
    for (int y = std::max(rows.last - k, low); y < rows.last; ++y) stage(k, y);
  }
}

// A sum over the finest grid, to which each row gives one term.
class RowSums {
 public:
  RowSums(const Communicator& comm, Rows rows)
      : comm_(comm), first_(rows.first), terms_(rows.last - rows.first) {}

  double& operator[](int y) { return terms_[y - first_]; }

  double total() const {
    double sum = std::accumulate(terms_.begin(), terms_.end(), 0.0);
    comm_.sum({&sum, 1});
    return sum;
  }

 private:
  const Communicator& comm_;
  int first_;
  std::vector<double> terms_;
};

}  // namespace alfven::poisson
