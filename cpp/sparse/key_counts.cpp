#include "sparse/key_counts.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "base/memory.h"

namespace secondpass {

size_t KeyCounts::Shard::home(uint64_t slot) const { return ((slot >> 32) * slots.size()) >> 32; }

size_t KeyCounts::Shard::locate(uint64_t slot) const {
  size_t i = home(slot);
  while (slots[i] && (slots[i] ^ slot) > kMaxCount) i = i + 1 == slots.size() ? 0 : i + 1;
  return i;
}

void KeyCounts::Shard::make_room(size_t more) {
  require(used + more < (size_t{1} << 23), "there are too many sparse features");
  if ((used + more) * 5 < slots.size() * 4) return;
  const size_t size = (used + more) * 7 / 4 + 8;
  const auto old_slots = std::exchange(slots, std::vector<uint64_t>(size));
  const auto old_numbers = std::exchange(numbers, std::vector<int32_t>(size));
  for (size_t i = 0; i < old_slots.size(); ++i) {
    if (!old_slots[i]) continue;
    const size_t at = locate(old_slots[i]);
    slots[at] = old_slots[i];
    numbers[at] = old_numbers[i];
  }
}

void KeyCounts::add(View<const uint64_t> keys, Batch& batch, std::vector<int32_t>& numbers) {
  constexpr size_t kAhead = 16;
  numbers.resize(keys.size());
  for (int32_t i = 0; i < keys.size(); ++i) batch[keys[i] >> 56].push_back(i);
  for (size_t top_byte = 0; top_byte < shards_.size(); ++top_byte) {
    auto& positions = batch[top_byte];
    if (positions.empty()) continue;
    Shard& shard = shards_[top_byte];
    std::lock_guard lock(shard.mutex);
    shard.make_room(positions.size());
    for (size_t i = 0; i < positions.size() + kAhead; ++i) {
      if (i < positions.size()) {
        const size_t home = shard.home(keys[positions[i]] << 8);
        prefetch(&shard.slots[home]);
        prefetch(&shard.numbers[home]);
      }
      if (i < kAhead) continue;
      const int32_t position = positions[i - kAhead];
      const uint64_t rest = keys[position] << 8;
      const size_t at = shard.locate(rest);
      uint64_t& slot = shard.slots[at];
      if (slot == 0) shard.numbers[at] = static_cast<int32_t>(shard.used++ << 8 | top_byte);
      slot = (slot | rest) + ((slot & kMaxCount) != kMaxCount);
      numbers[position] = shard.numbers[at];
    }
    positions.clear();
  }
}

KeyCounts::Frequent KeyCounts::frequent(int64_t min_count) const {
  std::vector<std::vector<std::pair<uint64_t, int32_t>>> by_count(kMaxCount + 1);
  size_t most_used = 0;
  for (uint64_t top_byte = 0; top_byte < shards_.size(); ++top_byte) {
    const Shard& shard = shards_[top_byte];
    most_used = std::max(most_used, shard.used);
    for (size_t i = 0; i < shard.slots.size(); ++i) {
      const int64_t count = shard.slots[i] & kMaxCount;
      if (count < std::clamp<int64_t>(min_count, 1, kMaxCount)) continue;
      by_count[count].emplace_back(top_byte << 56 | shard.slots[i] >> 8, shard.numbers[i]);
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
