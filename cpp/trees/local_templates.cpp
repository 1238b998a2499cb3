// Templates on a phrase and its children.
#include "trees/templates.h"

namespace secondpass {
namespace {

enum Annotation : unsigned {
  kParent = 1,
  kEmbedding = 2,
  kRole = 4,
  kHeadWord = 8,
  kFunctionWords = 16,
};

struct Variant {
  Symbol name;
  unsigned annotations;
  int32_t width = 0;  // of an NGram
};

constexpr Variant kRules[] = {
    {Symbol("Rule"), 0},
    {Symbol("Rule:parent"), kParent},
    {Symbol("Rule:embedding"), kEmbedding},
    {Symbol("Rule:role"), kRole},
    {Symbol("Rule:head"), kHeadWord},
    {Symbol("Rule:function"), kFunctionWords},
    {Symbol("Rule:head+function"), kHeadWord | kFunctionWords},
};

constexpr Variant kNGrams[] = {
    {Symbol("NGram:1"), kParent | kRole, 1},
    {Symbol("NGram:2"), kParent | kEmbedding | kRole, 2},
    {Symbol("NGram:3"), kParent | kEmbedding | kRole, 3},
    {Symbol("NGram:2+head"), kParent | kHeadWord, 2},
    {Symbol("NGram:2+function"), kParent | kFunctionWords, 2},
};

constexpr Symbol kEmbedded("(embedded)"), kMain("(main)"), kEnd("(end)");
constexpr Symbol kBeforeHead("(before-head)"), kAfterHead("(after-head)");
constexpr Symbol kRoles[] = {Symbol("(plain)"), Symbol("(conjunct)"), Symbol("(last-conjunct)"),
                             Symbol("(adjunct)"), Symbol("(last-adjunct)")};

template <class Out>
void spell_phrase(Out& out, const Node& phrase, unsigned annotations) {
  if (annotations & kParent) out << label_of(phrase.parent);
  if (annotations & kEmbedding) out << (phrase.is_embedded ? kEmbedded : kMain);
  if (annotations & kRole) out << kRoles[static_cast<int>(phrase.role)];
  out << phrase.label << kArrow;
}

template <class Out>
void spell_child(Out& out, const Node& child, unsigned annotations) {
  out << child.label;
  const Node* word = child.head_word[kSyntactic];
  if ((annotations & kHeadWord && child.is_head(kSyntactic)) ||
      (annotations & kFunctionWords && word->is_function_word)) {
    out << kOpen << word_of(word) << kClose;
  }
}

uint64_t local_tree_signature(const Tree&, const Node& phrase) {
  Key key;
  spell_phrase(key, phrase, kParent | kEmbedding | kRole);
  for (const Node* child : phrase.children) {
    const Node* word = child->head_word[kSyntactic];
    key << child->label.hash + word->is_function_word;
    if (word->is_function_word) key << word->word;
  }
  key << phrase.head_word[kSyntactic]->word << static_cast<uint64_t>(phrase.head_position[kSyntactic]);
  return key.value();
}

void extract_local_tree(const Tree&, const Node& phrase, FeatureSink& sink) {
  for (const Variant& rule : kRules) {
    sink.add(rule.name, [&](auto& out) {
      spell_phrase(out, phrase, rule.annotations);
      for (const Node* child : phrase.children) spell_child(out, *child, rule.annotations);
    });
  }

  // Positions -1 and n_children hold end markers.
  const int64_t n_children = phrase.children.size(), head = phrase.head_position[kSyntactic];
  for (const Variant& ngram : kNGrams) {
    const int64_t margin = ngram.width > 1;
    for (int64_t first = -margin, last = first + ngram.width; last <= n_children + margin; ++first, ++last) {
      sink.add(ngram.name, [&](auto& out) {
        spell_phrase(out, phrase, ngram.annotations);
        for (int64_t i = first; i < last; ++i) {
          if (i == head) out << kHead;
          if (i < 0 || i == n_children) {
            out << kEnd;
          } else {
            spell_child(out, *phrase.children[i], ngram.annotations);
          }
        }
        if (last <= head) out << kBeforeHead;
        if (first > head) out << kAfterHead;
      });
    }
  }
}

}  // namespace

const TemplateGroup kLocalTreeTemplates{local_tree_signature, extract_local_tree};

}  // namespace secondpass
