// Turns one list's parts and entries into the groups and terms of a store.
#pragma once

#include "sparse/key_index.h"
#include "sparse/list_features.h"
#include "sparse/store.h"

namespace secondpass {

// An entry of a user's own matrix, whose values must not be rounded.
struct ExactEntry {
  uint64_t key;
  int32_t part;
  double value;
};

// Each candidate gets a random number, such that they add up to 0. A feature's *signature* is the sum of
// value * number, modulo 2^64. It is linear, so it costs one step per entry however many candidates hold the
// part; it is 0 if the feature does not vary, and equal for columns that differ by a constant.
class ListEncoder {
 public:
  // Returns the keys that vary among the candidates. `members` must last until `write` has run.
  template <class Entry>
  View<const uint64_t> read(int64_t n_candidates, int32_t n_parts, View<const ListFeatures::Member> members,
                            View<const Entry> entries);

  // Appends the list that was read. `columns` has a number for each varying key, or -1 to leave it out.
  void write(View<const int32_t> columns, StoreBuffer& store);

 private:
  struct Feature {
    uint64_t signature = 0;
    int32_t last_link = -1;
  };
  struct Link {  // chains the entries of one feature
    double value;
    int32_t part, previous;
  };
  struct Term {
    uint64_t mask;
    double value;
    uint32_t group;
  };

  void sign_parts(int32_t n_parts);
  void index_members();
  void gather_column(const Feature& feature);
  double commonest_value() const;
  bool emit_terms(uint32_t group);

  int64_t n_candidates_ = 0;
  View<const ListFeatures::Member> members_;
  std::vector<uint64_t> candidate_numbers_, part_signatures_;
  KeyIndex keys_, signatures_;
  std::vector<Feature> features_;  // after `read`, only those that vary
  std::vector<uint64_t> varying_keys_;
  std::vector<Link> links_;

  std::vector<int32_t> member_starts_, holders_;  // part -> candidates
  std::vector<int32_t> group_of_, group_starts_, group_examples_;
  std::vector<std::pair<uint64_t, int32_t>> group_order_;
  std::vector<double> column_;     // all zero between groups
  std::vector<uint64_t> touched_;  // per block; all zero between groups
  std::vector<int32_t> touched_blocks_;
  std::vector<std::vector<Term>> terms_;  // per block
};

}  // namespace secondpass
