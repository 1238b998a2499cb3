// Holds extracted lists until it is known which of their features are frequent enough to keep.
#pragma once

#include "sparse/key_index.h"
#include "sparse/store.h"

namespace secondpass {

// A few lists, as in a store, but with keys where the column numbers will be.
class UnprunedLists {
 public:
  UnprunedLists() = default;

  // The features of `lists` are positions in `keys`.
  UnprunedLists(StoreBuffer lists, View<const uint64_t> keys);

  // Leaves out the features that the vocabulary lacks, and the groups that are then empty.
  StoreBuffer prune(const KeyIndex& vocabulary) const;

 private:
  StoreBuffer lists_;           // without its features
  std::vector<uint64_t> keys_;  // one for each of those
  std::vector<bool> ends_group_;
};

}  // namespace secondpass
