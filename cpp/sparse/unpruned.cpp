#include "sparse/unpruned.h"

#include <utility>

namespace secondpass {

UnprunedLists::UnprunedLists(StoreBuffer lists, View<const uint64_t> keys) : lists_(std::move(lists)) {
  const Growing<uint32_t> features = std::exchange(lists_.features, {});
  keys_.resize(features.size());
  ends_group_.resize(features.size());
  for (int64_t i = 0; i < features.size(); ++i) {
    keys_[i] = keys[features.data()[i] & ~kEndsGroup];
    if (features.data()[i] & kEndsGroup) ends_group_[i] = true;
  }
}

StoreBuffer UnprunedLists::prune(const KeyIndex& vocabulary) const {
  std::vector<int32_t> columns;
  vocabulary.find(keys_, columns);
  const View<const int64_t> offsets(lists_.offsets), feature_starts(lists_.feature_starts),
      block_starts(lists_.block_starts), term_starts(lists_.term_starts);

  StoreBuffer store;
  std::vector<int32_t> new_groups;  // for each group of a list, its number among those kept, or -1
  for (int64_t list = 0; list + 1 < offsets.size(); ++list) {
    new_groups.clear();
    int32_t n_groups = 0;
    for (int64_t i = feature_starts[list], group_start = store.features.size(); i < feature_starts[list + 1];
         ++i) {
      if (columns[i] >= 0) store.features.push_back(columns[i]);
      if (!ends_group_[i]) continue;
      const bool is_kept = store.features.size() > group_start;
      if (is_kept) store.features.back() |= kEndsGroup;
      new_groups.push_back(is_kept ? n_groups++ : -1);
      group_start = store.features.size();
    }
    for (int64_t block = block_starts[list]; block < block_starts[list + 1]; ++block) {
      for (int64_t term = term_starts[block]; term < term_starts[block + 1]; ++term) {
        const int32_t group = new_groups[lists_.groups.data()[term]];
        if (group >= 0) store.add_term(group, lists_.masks.data()[term], lists_.values.data()[term]);
      }
      store.end_block();
    }
    store.end_list(offsets[list + 1] - offsets[list]);
  }
  return store;
}

}  // namespace secondpass
