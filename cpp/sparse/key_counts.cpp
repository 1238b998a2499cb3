#include "sparse/key_counts.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "base/memory.h"

namespace secondpass {

size_t KeyCounts::Shard::home(uint64_t key_and_count) const {
  return ((key_and_count >> 32) * slots.size()) >> 32;
}

KeyCounts::Slot& KeyCounts::Shard::locate(uint64_t key_and_count) {
  size_t i = home(key_and_count);
  while (slots[i].key_and_count && (slots[i].key_and_count ^ key_and_count) > kMaxCount)
    i = i + 1 == slots.size() ? 0 : i + 1;
  return slots[i];
}

void KeyCounts::Shard::make_room(size_t more) {
  require(used + more < (size_t{1} << 23), "there are too many sparse features");
  if ((used + more) * 4 < slots.size() * 3) return;
  for (const Slot& slot : std::exchange(slots, std::vector<Slot>((used + more) * 2 + 8))) {
    if (slot.key_and_count) locate(slot.key_and_count) = slot;
  }
}

void KeyCounts::add(View<const uint64_t> keys, Batch& batch, std::vector<int32_t>& numbers) {
  constexpr size_t kAhead = 16;
  numbers.resize(keys.size());
  for (int32_t i = 0; i < keys.size(); ++i) batch[keys[i] >> 56].emplace_back(keys[i] << 8, i);
  for (size_t top_byte = 0; top_byte < shards_.size(); ++top_byte) {
    auto& own = batch[top_byte];
    if (own.empty()) continue;
    Shard& shard = shards_[top_byte];
    std::lock_guard lock(shard.mutex);
    shard.make_room(own.size());
    for (size_t i = 0; i < own.size() + kAhead; ++i) {
      if (i < own.size()) prefetch(&shard.slots[shard.home(own[i].first)]);
      if (i < kAhead) continue;
      const auto [rest, position] = own[i - kAhead];
      Slot& slot = shard.locate(rest);
      if (!slot.key_and_count) slot = {rest, static_cast<int32_t>(shard.used++ << 8 | top_byte)};
      slot.key_and_count += (slot.key_and_count & kMaxCount) != kMaxCount;
      numbers[position] = slot.number;
    }
    own.clear();
  }
}

KeyCounts::Frequent KeyCounts::frequent(int64_t min_count) const {
  std::vector<std::vector<std::pair<uint64_t, int32_t>>> by_count(kMaxCount + 1);
  size_t most_used = 0;
  for (uint64_t top_byte = 0; top_byte < shards_.size(); ++top_byte) {
    const Shard& shard = shards_[top_byte];
    most_used = std::max(most_used, shard.used);
    for (const Slot& slot : shard.slots) {
      const int64_t count = slot.key_and_count & kMaxCount;
      if (count < std::clamp<int64_t>(min_count, 1, kMaxCount)) continue;
      by_count[count].emplace_back(top_byte << 56 | slot.key_and_count >> 8, slot.number);
    }
  }
  Frequent found{{}, std::vector<int32_t>(most_used << 8, -1)};
  for (auto same = by_count.rbegin(); same != by_count.rend(); ++same) {
    std::sort(same->begin(), same->end());
    for (const auto& [key, number] : *same) {
      found.columns[number] = static_cast<int32_t>(found.keys.size());
      found.keys.push_back(key);
    }
  }
  return found;
}

}  // namespace secondpass
