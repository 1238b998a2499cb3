// A template spells a feature as a run of symbols. The same run gives its key and, on request, its name.
#pragma once

#include <algorithm>

#include "sparse/list_features.h"
#include "trees/tree.h"

namespace secondpass {

// No label, tag or word holds a bracket, so a marker in brackets can never be mistaken for one.
inline constexpr Symbol kNothing("(none)"), kOpen("("), kClose(")"), kHead("(head)"), kArrow("->");

// A node's label, word or word class, or a marker if there is no such node.
struct Lowered {
  const Symbol& symbol;
};
inline const Symbol& label_of(const Node* node) { return node ? node->label : kNothing; }
inline Lowered word_of(const Node* leaf) { return {leaf ? leaf->word : kNothing}; }
inline Lowered class_of(const Node* leaf) { return {leaf ? leaf->word_class : kNothing}; }
inline uint64_t subtree_of(const Node* node) { return node ? node->subtree : 0; }

inline const Symbol& sameness(bool same) {
  static constexpr Symbol kSame("(same)"), kDifferent("(different)");
  return same ? kSame : kDifferent;
}

// A length or a distance, as 0, 1, 2, 3-4 or 5+.
inline const Symbol& binned(int32_t n) {
  static constexpr Symbol kBins[] = {Symbol("0"),   Symbol("1"),   Symbol("2"),
                                     Symbol("3-4"), Symbol("3-4"), Symbol("5+")};
  return kBins[std::min(n, 5)];
}

inline const Symbol& finely_binned(int32_t n) {
  static constexpr Symbol kBins[] = {Symbol("0"),    Symbol("1"),     Symbol("2"),
                                     Symbol("3"),    Symbol("4"),     Symbol("5-6"),
                                     Symbol("7-10"), Symbol("11-20"), Symbol("21+")};
  return kBins[std::min(n, 5) + (n > 6) + (n > 10) + (n > 20)];
}

class Key {
 public:
  Key& operator<<(uint64_t value) {
    hash_ = chain(hash_, value);
    return *this;
  }
  Key& operator<<(const Symbol& symbol) { return *this << symbol.hash; }
  Key& operator<<(Lowered word) { return *this << word.symbol; }

  uint64_t value() const { return mix(hash_); }

 private:
  uint64_t hash_ = 0;
};

class Name {
 public:
  explicit Name(std::string& text) : text_(text) {}

  Name& operator<<(const Symbol& symbol);
  Name& operator<<(Lowered word);

 private:
  std::string& text_;
};

// Where templates put the features of one part.
class FeatureSink {
 public:
  FeatureSink(ListFeatures& out, int32_t part) : out_(out), part_(part) {}

  // `spell` takes a Key or a Name, and feeds it the symbols that follow the template's own.
  template <class Spell>
  void add(const Symbol& template_name, Spell spell, float value = 1) {
    Key key;
    spell(key << template_name);
    out_.entries.emplace_back() = {key.value(), part_, value};  // push_back would build it on the stack first
    if (!out_.name_slot) return;
    if (std::string* slot = out_.name_slot(key.value())) spell(Name(*slot) << template_name);
  }

  // For a feature that is a fixed run of symbols.
  template <class... Symbols>
  void count(const Symbol& template_name, const Symbols&... symbols) {
    add(template_name, [&](auto& out) { (out << ... << symbols); });
  }

 private:
  ListFeatures& out_;
  int32_t part_;
};

}  // namespace secondpass
