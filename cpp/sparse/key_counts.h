// Counts and numbers tens of millions of well-mixed keys, from many threads, in about eighteen bytes each.
#pragma once

#include <array>
#include <mutex>

#include "base/view.h"

namespace secondpass {

class KeyCounts {
 public:
  static constexpr int64_t kMaxCount = 255;  // counts stop here

  // One thread's scratch space: the positions of its keys by shard, so that each lock is taken once for many.
  using Batch = std::array<std::vector<int32_t>, 256>;

  // Counts the keys, and writes a number below 2^31 for each. A key keeps its number, but which one it gets
  // depends on the order of the threads.
  void add(View<const uint64_t> keys, Batch& batch, std::vector<int32_t>& numbers);

  struct Frequent {
    std::vector<uint64_t> keys;    // the commonest first, then ascending
    std::vector<int32_t> columns;  // for each number, its key's position there, or -1
  };

  // The keys counted at least min(min_count, kMaxCount) times.
  Frequent frequent(int64_t min_count) const;

 private:
  // A key's top byte picks the shard, which leaves a byte of its slot for the count. Shards grow one at a
  // time, so the whole table is never held twice.
  struct Shard {
    std::mutex mutex;
    std::vector<uint64_t> slots;   // 0 is empty
    std::vector<int32_t> numbers;  // for each slot; the low byte is the shard's
    size_t used = 0;

    size_t home(uint64_t slot) const;
    size_t locate(uint64_t slot) const;
    void make_room(size_t more);
  };

  std::array<Shard, 256> shards_;
};

}  // namespace secondpass
