// Counts and numbers tens of millions of well-mixed keys, from many threads, in about twenty bytes each.
#pragma once

#include <array>
#include <mutex>

#include "base/view.h"

namespace secondpass {

class KeyCounts {
 public:
  static constexpr int64_t kMaxCount = 255;  // counts stop here

  // One thread's scratch space: its keys and their positions, by shard, so that each lock is taken once for
  // many.
  using Batch = std::array<std::vector<std::pair<uint64_t, int32_t>>, 256>;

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
  // A key's top byte picks the shard, which leaves a byte beside the rest of it for the count.
#pragma pack(push, 4)
  struct Slot {
    uint64_t key_and_count;  // 0 if empty
    int32_t number;          // its low byte is the shard's
  };
#pragma pack(pop)

  // Shards grow one at a time, so the whole table is never held twice.
  struct Shard {
    std::mutex mutex;
    std::vector<Slot> slots;
    size_t used = 0;

    size_t home(uint64_t key_and_count) const;
    Slot& locate(uint64_t key_and_count);
    void make_room(size_t more);
  };

  std::array<Shard, 256> shards_;
};

}  // namespace secondpass
