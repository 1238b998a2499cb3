// Templates that join a phrase's children to their head words and to the words at their ends.
#include "trees/templates.h"

namespace secondpass {
namespace {

// What a phrase headed by a function word, such as a preposition, is about; or null.
const Node* object_of(const Node& node) {
  const bool has_object = node.children.size() > 1 && node.head_word[kSemantic]->is_function_word;
  return has_object ? node.children[node.children.size() - 1]->head_word[kSemantic] : nullptr;
}

void add_attachment(const Node& phrase, const Node& child, FeatureSink& sink) {
  static constexpr Symbol kTags("Attach:tags"), kHeadWord("Attach:head-word"), kOwnWord("Attach:word"),
      kWords("Attach:words"), kClasses("Attach:classes"), kDistance("Attach:distance"),
      kMarker("Attach:marker"), kLeft("(left)"), kRight("(right)");
  const Node *head = phrase.head_word[kSemantic], *own = child.head_word[kSemantic];
  const bool on_left = child.start < head->start;
  const Symbol& side = on_left ? kLeft : kRight;
  const Symbol& distance = finely_binned(on_left ? head->start - child.end : child.start - head->end);
  const auto count = [&](const Symbol& name, const auto& first, const auto& second) {
    sink.count(name, phrase.label, phrase.head_child(kSemantic)->label, child.label, side, first, second);
  };
  count(kTags, head->label, own->label);
  count(kHeadWord, word_of(head), own->label);
  count(kOwnWord, head->label, word_of(own));
  count(kWords, word_of(head), word_of(own));
  count(kClasses, class_of(head), class_of(own));
  count(kDistance, distance, binned(child.length()));
  sink.count(kMarker, phrase.label, child.label, side, distance, word_of(child.head_word[kSyntactic]));

  static constexpr Symbol kObjectWord("Object:word"), kObjectClass("Object:class"),
      kObjectTags("Object:tags"), kObjectWords("Object:words");
  if (const Node* object = object_of(child)) {
    sink.count(kObjectWord, phrase.label, word_of(own), word_of(object));
    sink.count(kObjectClass, phrase.label, word_of(own), class_of(object));
    sink.count(kObjectTags, phrase.label, head->label, word_of(own), object->label);
    sink.count(kObjectWords, word_of(head), word_of(own), word_of(object));
  }
}

void add_split(const Tree& tree, const Node& left, const Node& right, FeatureSink& sink) {
  static constexpr Symbol kBefore("Split:before"), kAfter("Split:after"), kTags("Split:tags"),
      kTagAndWord("Split:tag+word"), kClasses("Split:classes"), kStarts("Split:starts"),
      kLengths("Split:lengths");
  const Node *before = tree.leaf_at(left.end - 1), *after = tree.leaf_at(right.start);
  const auto count = [&](const Symbol& name, const auto&... symbols) {
    sink.count(name, left.parent->label, left.label, right.label, symbols...);
  };
  count(kBefore, word_of(before));
  count(kAfter, word_of(after));
  count(kTags, before->label, after->label);
  count(kTagAndWord, before->label, word_of(after));
  count(kClasses, class_of(before), class_of(after));
  count(kStarts, class_of(tree.leaf_at(left.start)), class_of(after));
  count(kLengths, finely_binned(left.length()), finely_binned(right.length()));
}

void add_rule_edges(const Tree& tree, const Node& phrase, FeatureSink& sink) {
  static constexpr Symbol kBefore("RuleEdges:before"), kFirst("RuleEdges:first"), kLast("RuleEdges:last"),
      kAfter("RuleEdges:after"), kTags("RuleEdges:tags"), kLength("RuleEdges:length");
  const Node *before = tree.leaf_at(phrase.start - 1), *after = tree.leaf_at(phrase.end);
  const auto count = [&](const Symbol& name, const auto&... symbols) {
    sink.add(name, [&](auto& out) {
      (out << ... << symbols) << phrase.label << kArrow;
      for (const Node* child : phrase.children) out << child->label;
    });
  };
  count(kBefore, word_of(before));
  count(kFirst, word_of(tree.leaf_at(phrase.start)));
  count(kLast, word_of(tree.leaf_at(phrase.end - 1)));
  count(kAfter, word_of(after));
  count(kTags, label_of(before), label_of(after));
  count(kLength, finely_binned(phrase.length()));
}

uint64_t attachment_signature(const Tree& tree, const Node& phrase) {
  Key key;
  key << phrase.label << subtree_of(tree.leaf_at(phrase.start - 1)) << subtree_of(tree.leaf_at(phrase.end))
      << static_cast<uint64_t>(phrase.head_position[kSemantic])
      << static_cast<uint64_t>(phrase.head_word[kSemantic]->start - phrase.start);
  for (const Node* child : phrase.children) {
    key << child->label.hash + child->is_punctuation << static_cast<uint64_t>(child->length())
        << child->head_word[kSemantic]->subtree << child->head_word[kSyntactic]->word
        << subtree_of(object_of(*child)) << tree.leaf_at(child->start)->subtree
        << tree.leaf_at(child->end - 1)->subtree;
  }
  return key.value();
}

void extract_attachment(const Tree& tree, const Node& phrase, FeatureSink& sink) {
  const Node* previous = nullptr;
  for (const Node* child : phrase.children) {
    if (!child->is_head(kSemantic) && !child->is_punctuation) add_attachment(phrase, *child, sink);
    if (previous) add_split(tree, *previous, *child, sink);
    previous = child;
  }
  add_rule_edges(tree, phrase, sink);
}

}  // namespace

const TemplateGroup kAttachmentTemplates{attachment_signature, extract_attachment};

}  // namespace secondpass
