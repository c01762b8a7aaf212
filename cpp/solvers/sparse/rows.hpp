// Compressed sparse rows, and the interface of any layout that can multiply a range of rows.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/threads.hpp"

namespace alfven::sparse {

// A view. Columns ascend within a row. A complex value takes two doubles, and `width` is then 2.
struct Csr {
  std::span<const long> starts;
  std::span<const std::int32_t> columns;
  std::span<const double> values;
  int width;

  Index rows() const { return std::ssize(starts) - 1; }
};

class Layout {
 public:
  virtual ~Layout() = default;

  // y = A x in rows begin to end. A row's result does not depend on the range.
  virtual void multiply(Index begin, Index end, const double* x, double* y) const = 0;

  virtual const char* name() const = 0;
  virtual Index bytes() const = 0;
};

// A copy of the rows as they are.
std::unique_ptr<Layout> as_rows(const Csr& matrix);

}  // namespace alfven::sparse
