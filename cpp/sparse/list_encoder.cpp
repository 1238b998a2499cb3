#include "sparse/list_encoder.h"

#include <numeric>

#include "base/errors.h"
#include "base/math.h"

namespace secondpass {
namespace {

// Counts stand for themselves, so that 1 + 1 signs like 2. Any other value is a symbol of its own, which can
// keep equal columns apart but never joins different ones.
uint64_t multiplier(double value) {
  if (value == 1) return 1;
  if (std::abs(value) < 65536 && value == static_cast<int32_t>(value)) return static_cast<int32_t>(value);
  uint64_t bits;
  std::memcpy(&bits, &value, 8);
  return mix(bits) | 1;
}

}  // namespace

void ListEncoder::sign_parts(int32_t n_parts) {
  Random random(0, 0);
  candidate_numbers_.assign(n_candidates_, 0);
  for (int64_t i = 1; i < n_candidates_; ++i) candidate_numbers_[0] -= candidate_numbers_[i] = random.bits();
  part_signatures_.assign(n_parts, 0);
  for (const auto [part, candidate] : members_) part_signatures_[part] += candidate_numbers_[candidate];
}

template <class Entry>
View<const uint64_t> ListEncoder::read(int64_t n_candidates, int32_t n_parts,
                                       View<const ListFeatures::Member> members, View<const Entry> entries) {
  require(std::max(members.size(), entries.size()) < INT32_MAX, "a list has too many sparse features");
  n_candidates_ = n_candidates;
  members_ = members;
  sign_parts(n_parts);

  keys_.reset(std::min<int64_t>(entries.size(), 8192));
  features_.clear();
  if (static_cast<int64_t>(links_.size()) < entries.size()) {
    links_.clear();
    reserve_on_large_pages(links_, entries.size());
    reserve_on_large_pages(features_, entries.size());
    links_.resize(entries.size());
  }
  for (int32_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    const size_t number = keys_.insert(entry.key);
    if (number == features_.size()) features_.emplace_back();
    Feature& feature = features_[number];
    feature.signature += multiplier(entry.value) * part_signatures_[entry.part];
    links_[i] = {entry.value, entry.part, feature.last_link};
    feature.last_link = i;
  }

  size_t n_varying = 0;
  varying_keys_.resize(features_.size());
  for (size_t i = 0; i < features_.size(); ++i) {
    varying_keys_[n_varying] = keys_.keys()[i];
    features_[n_varying] = features_[i];
    n_varying += features_[i].signature != 0;
  }
  varying_keys_.resize(n_varying);
  return varying_keys_;
}

template View<const uint64_t> ListEncoder::read(int64_t, int32_t, View<const ListFeatures::Member>,
                                                View<const ListFeatures::Entry>);
template View<const uint64_t> ListEncoder::read(int64_t, int32_t, View<const ListFeatures::Member>,
                                                View<const ExactEntry>);

void ListEncoder::index_members() {
  member_starts_.assign(part_signatures_.size() + 1, 0);
  for (const auto& member : members_) ++member_starts_[member.part];
  std::partial_sum(member_starts_.begin(), member_starts_.end(), member_starts_.begin());
  holders_.resize(members_.size());
  for (const auto [part, candidate] : members_) holders_[--member_starts_[part]] = candidate;
}

void ListEncoder::gather_column(const Feature& feature) {
  touched_blocks_.clear();
  for (int32_t link = feature.last_link; link >= 0; link = links_[link].previous) {
    const auto [value, part, previous] = links_[link];
    for (int32_t i = member_starts_[part]; i < member_starts_[part + 1]; ++i) {
      const uint32_t candidate = holders_[i], block = candidate / kBlockSize;
      if (!touched_[block]) touched_blocks_.push_back(block);
      touched_[block] |= uint64_t{1} << (candidate % kBlockSize);
      column_[candidate] += value;
    }
  }
}

// The value that most candidates have, if there is one (Boyer and Moore's vote). Any value would be correct;
// this one needs the fewest terms.
double ListEncoder::commonest_value() const {
  int64_t n_touched = 0;
  for (const int32_t block : touched_blocks_) n_touched += popcount(touched_[block]);
  if (2 * n_touched < n_candidates_) return 0;
  double leader = 0;
  for (int64_t i = 0, lead = 0; i < n_candidates_; ++i) {
    if (lead == 0) leader = column_[i];
    lead += column_[i] == leader ? 1 : -1;
  }
  return leader;
}

// Returns whether there were any.
bool ListEncoder::emit_terms(uint32_t group) {
  const double commonest = commonest_value();
  if (commonest != 0) {
    touched_blocks_.resize(touched_.size());
    std::iota(touched_blocks_.begin(), touched_blocks_.end(), 0);
    std::fill(touched_.begin(), touched_.end(), ~uint64_t{0});
    touched_.back() >>= -n_candidates_ & (kBlockSize - 1);
  }
  bool any = false;
  for (const int32_t block : touched_blocks_) {
    double* values = &column_[block * kBlockSize];
    for (uint64_t left = touched_[block]; left;) {
      const double value = values[lowest_bit(left)];
      uint64_t mask = left & (0 - left);
      for (uint64_t rest = left ^ mask; rest; rest &= rest - 1) {
        mask |= uint64_t{values[lowest_bit(rest)] == value} << lowest_bit(rest);
      }
      left ^= mask;
      if (value == commonest) continue;
      terms_[block].push_back({mask, value - commonest, group});
      any = true;
    }
    std::fill_n(values, kBlockSize, 0.0);
    touched_[block] = 0;
  }
  return any;
}

void ListEncoder::write(View<const int32_t> columns, StoreBuffer& store) {
  signatures_.reset(std::min<int64_t>(columns.size(), 2048));
  group_of_.resize(columns.size());
  group_starts_.clear();
  group_examples_.clear();
  group_order_.clear();
  for (int32_t i = 0; i < columns.size(); ++i) {
    if (columns[i] < 0) continue;
    const int32_t group = group_of_[i] = signatures_.insert(features_[i].signature);
    if (group == static_cast<int32_t>(group_starts_.size())) {
      group_starts_.push_back(0);
      group_examples_.push_back(i);
      group_order_.emplace_back(features_[i].signature, group);
    }
    ++group_starts_[group];
  }
  // In this order, a score rounds alike whether other features are left out or have weight 0.
  std::sort(group_order_.begin(), group_order_.end());

  const int64_t n_blocks = count_blocks(n_candidates_);
  index_members();
  column_.resize(n_blocks * kBlockSize);
  touched_.resize(n_blocks);
  terms_.resize(n_blocks);
  int32_t n_features = 0, n_groups = 0;
  for (const auto& [signature, group] : group_order_) {
    gather_column(features_[group_examples_[group]]);
    const int32_t size = group_starts_[group];
    const bool varies = emit_terms(n_groups);
    group_starts_[group] = varies ? n_features : -1;
    if (varies) n_features += size, ++n_groups;
  }

  uint32_t* features = store.features.extend(n_features);
  for (int32_t i = 0; i < columns.size(); ++i) {
    if (columns[i] >= 0 && group_starts_[group_of_[i]] >= 0)
      features[group_starts_[group_of_[i]]++] = columns[i];
  }
  for (const int32_t end : group_starts_) {
    if (end > 0) features[end - 1] |= kEndsGroup;
  }
  for (auto& terms : terms_) {
    for (const Term& term : terms) {
      store.groups.push_back(term.group);
      store.masks.push_back(term.mask);
      store.values.push_back(term.value);
    }
    terms.clear();
    store.term_starts.push_back(store.masks.size());
  }
  store.offsets.push_back(store.offsets.back() + n_candidates_);
  store.feature_starts.push_back(store.features.size());
  store.block_starts.push_back(store.term_starts.size() - 1);
}

}  // namespace secondpass
