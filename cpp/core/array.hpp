// Large arrays of plain numbers: aligned for vectors, zeroed, first touched by the threads.
#pragma once

#include <sys/mman.h>
#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <type_traits>

#include "core/threads.hpp"

namespace alfven {

template <class T>
  requires std::is_trivially_copyable_v<T>
class Array {
 public:
  Array() = default;

  explicit Array(Index size) : size_(size) {
    const Index bytes = size * Index{sizeof(T)};
    const Index alignment = bytes >= 2 * huge_page ? huge_page : 128;
    const Index rounded = (bytes / alignment + 1) * alignment;
    void* memory = std::aligned_alloc(alignment, rounded);
    if (memory == nullptr) throw std::bad_alloc();
#if defined(__SANITIZE_ADDRESS__)
    ASAN_POISON_MEMORY_REGION(static_cast<char*>(memory) + bytes, rounded - bytes);
#endif
    data_.reset(static_cast<T*>(memory));
#if defined(MADV_HUGEPAGE)
    if (alignment == huge_page) madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
    clear();
  }

  void clear() {
    const Index bytes = size_ * Index{sizeof(T)};
    const Index share = bytes >= 2 * huge_page ? huge_page : huge_page / 8;
    parallel_for((bytes + share - 1) / share, [&](Index task) {
      const Index first = task * share;
      std::memset(reinterpret_cast<char*>(data()) + first, 0, std::min(share, bytes - first));
    });
  }

  Index size() const { return size_; }
  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T& operator[](Index i) { return data()[i]; }
  const T& operator[](Index i) const { return data()[i]; }

  // The same memory as doubles, for messages.
  std::span<double> doubles() {
    return {reinterpret_cast<double*>(data()), size_ * sizeof(T) / sizeof(double)};
  }

 private:
  static constexpr Index huge_page = Index{2} << 20;
  struct Free {
    void operator()(T* memory) const { std::free(static_cast<void*>(memory)); }
  };
  std::unique_ptr<T, Free> data_;
  Index size_ = 0;
};

// Work space of this thread, one for each `Tag`, with undefined contents. It only ever grows, so a
// warm time step allocates nothing.
template <class T, class Tag>
T* thread_scratch(Index size) {
  thread_local Array<T> scratch;
  if (scratch.size() < size) scratch = Array<T>(size);
  return scratch.data();
}

}  // namespace alfven
