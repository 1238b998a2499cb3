// Sparse features, stored list by list.
//
// Only differences inside a list matter, so a feature's column over a list's candidates is taken against its
// commonest value, and features whose columns are then equal form one *group*. Fifty parses have thousands of
// features that vary, but only hundreds of groups. A group's column is a sum of *terms*: one value, and a bit
// for each candidate that has it in one *block* of 64 candidates. A group's terms never overlap.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

#include "base/view.h"

namespace secondpass {

constexpr int64_t kBlockSize = 64;
constexpr uint32_t kEndsGroup = uint32_t{1} << 31;

inline int64_t count_blocks(int64_t n_candidates) { return (n_candidates + kBlockSize - 1) / kBlockSize; }

// Python's Store has the same fields in the same order.
template <template <class> class Run>
struct StoreOf {
  Run<int64_t> offsets;         // list -> candidates
  Run<int64_t> feature_starts;  // list -> features
  Run<int64_t> block_starts;    // list -> blocks
  Run<int64_t> term_starts;     // block -> terms
  Run<uint32_t> features;       // column numbers, group by group; a group's last one carries kEndsGroup
  Run<uint32_t> groups;         // per term: its group, counted within the list
  Run<uint64_t> masks;          // per term
  Run<double> values;           // per term
};

// A vector that grows by realloc, which moves a large block by remapping its pages. With std::vector the
// peak would be twice the matrix.
template <class T>
class Growing {
 public:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };

  T* data() const { return data_.get(); }
  int64_t size() const { return size_; }
  T& back() const { return data()[size_ - 1]; }
  T* release() { return data_.release(); }

  // Returns the n new values, which are not initialised.
  T* extend(int64_t n) {
    if (size_ + n > capacity_ || !data_) reallocate(size_ + n + size_ / 4 + 16);
    size_ += n;
    return data() + size_ - n;
  }
  void shrink(int64_t size) {
    size_ = size;
    reallocate(size + 1);  // for no bytes, realloc may return null
  }
  void push_back(T value) { *extend(1) = value; }
  void append(const Growing& other) { std::copy_n(other.data(), other.size(), extend(other.size())); }

 private:
  void reallocate(int64_t capacity) {
    T* moved = static_cast<T*>(std::realloc(data(), capacity * sizeof(T)));
    if (!moved) throw std::bad_alloc();
    release();
    data_.reset(moved);
    capacity_ = capacity;
  }

  std::unique_ptr<T, Free> data_;
  int64_t size_ = 0, capacity_ = 0;
};

template <class T>
using Borrowed = View<const T>;
using Store = StoreOf<Borrowed>;

struct StoreBuffer : StoreOf<Growing> {
  StoreBuffer() {
    for (auto* starts : {&offsets, &feature_starts, &block_starts, &term_starts}) starts->push_back(0);
  }

  void append(const StoreBuffer& other) {
    const auto join = [](Growing<int64_t>& starts, const Growing<int64_t>& more) {
      const int64_t shift = starts.back();
      for (int64_t i = 1; i < more.size(); ++i) starts.push_back(shift + more.data()[i]);
    };
    join(offsets, other.offsets);
    join(feature_starts, other.feature_starts);
    join(block_starts, other.block_starts);
    join(term_starts, other.term_starts);
    features.append(other.features);
    groups.append(other.groups);
    masks.append(other.masks);
    values.append(other.values);
  }
};

}  // namespace secondpass
