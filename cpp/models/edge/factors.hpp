// A copy of the factors that SuperLU found. SciPy's own substitution takes the GIL several times,
// so that threads gain nothing on systems as small as one charge state's.
#pragma once

#include "core/array.hpp"
#include "models/edge/mesh.hpp"

namespace alfven::edge {

// Compressed columns, whose entries may come in any order.
struct Columns {
  std::span<const int> starts, rows;
  ConstValues values;
};

class Factors {
 public:
  // Cell c has equation `rows[c]` and unknown `columns[c]` of the factors' product.
  void adopt(const Columns& lower, const Columns& upper, std::span<const int> rows,
             std::span<const int> columns) {
    lower_.adopt(lower);
    upper_.adopt(upper);
    rows_.assign(rows.begin(), rows.end());
    columns_.assign(columns.begin(), columns.end());
  }

  // `source(c)` is the right-hand side.
  template <class Source>
  void solve(const Source& source, Values solution) const {
    const int size = static_cast<int>(rows_.size());
    double* x = thread_scratch<double, Factors>(size);
    for (int c = 0; c < size; ++c) x[rows_[c]] = source(c);
    for (int j = 0; j < size; ++j) lower_.eliminate(j, x);
    for (int j = size - 1; j >= 0; --j) upper_.eliminate(j, x);
    for (int c = 0; c < size; ++c) solution[c] = x[columns_[c]];
  }

 private:
  struct Triangle {
    std::vector<int> ends, rows;  // of the entries off the diagonal
    std::vector<double> values, inverse_diagonal;

    void adopt(const Columns& given) {
      const int size = static_cast<int>(given.starts.size()) - 1;
      ends.resize(size + 1);
      inverse_diagonal.resize(size);
      rows.resize(given.rows.size());
      values.resize(given.rows.size());
      for (int j = 0, kept = 0; j < size; ++j) {
        for (int k = given.starts[j]; k < given.starts[j + 1]; ++k) {
          if (given.rows[k] == j) {
            inverse_diagonal[j] = 1 / given.values[k];
          } else {
            rows[kept] = given.rows[k];
            values[kept++] = given.values[k];
          }
        }
        ends[j + 1] = kept;
      }
    }

    void eliminate(int j, double* x) const {
      const double known = x[j] *= inverse_diagonal[j];
      for (int k = ends[j]; k < ends[j + 1]; ++k) x[rows[k]] -= values[k] * known;
    }
  };

  Triangle lower_, upper_;
  std::vector<int> rows_, columns_;
};

}  // namespace alfven::edge
