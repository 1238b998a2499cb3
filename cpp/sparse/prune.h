// Dropping features from a store, in place.
#pragma once

#include "sparse/store.h"

namespace secondpass {

// Feature f becomes columns[f], or is dropped if that is -1. A group that is left empty goes with its terms.
void prune(StoreBuffer& store, View<const int32_t> columns);

}  // namespace secondpass
