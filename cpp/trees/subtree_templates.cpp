// Templates that look deep under a phrase. Each node is visited a bounded number of times per tree.
#include "trees/templates.h"

namespace secondpass {
namespace {

enum class KeptWords { none, function, all };

struct NGramTree {
  Symbol name;
  int32_t width;
  KeptWords words;
};

constexpr NGramTree kNGramTrees[] = {
    {Symbol("NGramTree:2"), 2, KeptWords::none},
    {Symbol("NGramTree:2+words"), 2, KeptWords::all},
    {Symbol("NGramTree:3+function"), 3, KeptWords::function},
};

// The part of `node` that lies above the leaves [first, last), given that it holds one of them.
template <class Out>
void spell_fragment(Out& out, const Node& node, int32_t first, int32_t last, KeptWords words) {
  out << kOpen << node.label;
  if (node.is_leaf() &&
      (words == KeptWords::all || (words == KeptWords::function && node.is_function_word))) {
    out << word_of(&node);
  }
  auto child = std::partition_point(node.children.begin(), node.children.end(),
                                    [&](const Node* other) { return other->end <= first; });
  for (; child != node.children.end() && (*child)->start < last; ++child) {
    spell_fragment(out, **child, first, last, words);
  }
  out << kClose;
}

// The runs of leaves whose lowest common ancestor is `phrase`: those that start in one child and leave it.
void add_ngram_trees(const Node& phrase, FeatureSink& sink) {
  for (const NGramTree& variant : kNGramTrees) {
    for (const Node* child : phrase.children) {
      int32_t first = std::max(child->start, child->end - variant.width + 1);
      for (; first < child->end && first + variant.width <= phrase.end; ++first) {
        sink.add(variant.name, [&](auto& out) {
          spell_fragment(out, phrase, first, first + variant.width, variant.words);
        });
      }
    }
  }
}

struct HeadTree {
  Symbol name;
  HeadKind kind;
  bool with_word;
};

constexpr HeadTree kHeadTrees[] = {
    {Symbol("HeadTree:syntactic"), kSyntactic, false},
    {Symbol("HeadTree:semantic"), kSemantic, false},
    {Symbol("HeadTree:semantic+word"), kSemantic, true},
};

uint64_t subtree_signature(const Tree&, const Node& phrase) {
  return mix(phrase.subtree + phrase.is_head(kSyntactic) + 2 * phrase.is_head(kSemantic));
}

void extract_subtree(const Tree& tree, const Node& phrase, FeatureSink& sink) {
  add_ngram_trees(phrase, sink);
  add_head_trees(phrase, sink);
  add_parallelism(tree, phrase, sink);
}

}  // namespace

// From the top down, each step names the siblings on either side of the head child, and that child.
void add_head_trees(const Node& node, FeatureSink& sink) {
  for (const HeadTree& variant : kHeadTrees) {
    if (node.is_head(variant.kind)) continue;
    sink.add(variant.name, [&](auto& out) {
      out << node.label;
      for (const Node* above = &node; !above->is_leaf(); above = above->head_child(variant.kind)) {
        const int32_t head = above->head_position[variant.kind];
        out << kOpen << (head > 0 ? above->children[head - 1]->label : kNothing)
            << above->children[head]->label
            << (head + 1 < above->children.size() ? above->children[head + 1]->label : kNothing) << kClose;
      }
      if (variant.with_word) out << word_of(node.head_word[variant.kind]);
    });
  }
}

const TemplateGroup kSubtreeTemplates{subtree_signature, extract_subtree};

}  // namespace secondpass
