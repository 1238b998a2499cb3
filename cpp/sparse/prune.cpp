#include "sparse/prune.h"

#include "base/memory.h"

namespace secondpass {

void prune(StoreBuffer& store, View<const int32_t> columns) {
  constexpr int64_t kAhead = 32;
  const View<int64_t> feature_starts(store.feature_starts), block_starts(store.block_starts),
      term_starts(store.term_starts);
  const View<uint32_t> features(store.features), groups(store.groups);
  const View<uint64_t> masks(store.masks);
  const View<double> values(store.values);

  int64_t feature = 0, n_features = 0, term = 0, n_terms = 0;  // how many were read, and how many kept
  std::vector<int32_t> new_groups;  // for each group of a list, its number among those kept, or -1
  for (int64_t list = 0; list + 1 < feature_starts.size(); ++list) {
    new_groups.clear();
    int32_t n_groups = 0;
    for (int64_t group_start = n_features; feature < feature_starts[list + 1]; ++feature) {
      if (feature + kAhead < features.size()) prefetch(&columns[features[feature + kAhead] & ~kEndsGroup]);
      const uint32_t old = features[feature];
      const int32_t column = columns[old & ~kEndsGroup];
      features[n_features] = column;
      n_features += column >= 0;
      if (!(old & kEndsGroup)) continue;
      const bool is_kept = n_features > group_start;
      if (is_kept) features[n_features - 1] |= kEndsGroup;
      new_groups.push_back(is_kept ? n_groups++ : -1);
      group_start = n_features;
    }
    feature_starts[list + 1] = n_features;

    for (int64_t block = block_starts[list]; block < block_starts[list + 1]; ++block) {
      for (; term < term_starts[block + 1]; ++term) {
        const int32_t group = new_groups[groups[term]];
        if (group < 0) continue;
        groups[n_terms] = group;
        masks[n_terms] = masks[term];
        values[n_terms++] = values[term];
      }
      term_starts[block + 1] = n_terms;
    }
  }
  store.features.shrink(n_features);
  store.groups.shrink(n_terms);
  store.masks.shrink(n_terms);
  store.values.shrink(n_terms);
}

}  // namespace secondpass
