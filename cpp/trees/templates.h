// The feature templates of Charniak and Johnson (2005) and a few more, grouped by what they look at.
// docs/trees.md describes each.
#pragma once

#include "trees/keys.h"

namespace secondpass {

// Templates that are applied at a node, and a hash of everything that they read there. Nodes with the same
// signature, in any candidates of a list, have the same features, so these are extracted once.
struct TemplateGroup {
  uint64_t (*signature)(const Tree& tree, const Node& node);
  void (*extract)(const Tree& tree, const Node& node, FeatureSink& sink);
};

// Applied at each phrase. Whatever one of these reads must also be in phrase_signature(), in extractor.cpp.
extern const TemplateGroup kLocalTreeTemplates;    // Rule, NGram
extern const TemplateGroup kSubtreeTemplates;      // NGramTree, HeadTree, CoPar, CoLenPar, CoWords
extern const TemplateGroup kAttachmentTemplates;   // Attach, Object, Split, RuleEdges
extern const TemplateGroup kSpanTagTemplates;      // Edges
extern const TemplateGroup kSpanWordTemplates;     // WordEdges, Heavy
extern const TemplateGroup kSpanContentTemplates;  // ClassEdges, Inside, Yield

// Applied at each leaf.
extern const TemplateGroup kWordTemplates;  // Word, WProj, Heads, and HeadTree for a word that heads nothing

// Applied at the root.
extern const TemplateGroup kSentenceTemplates;  // RightBranch

// CoPar, CoLenPar and CoWords, for the neighbouring conjuncts and appositives among a phrase's children.
void add_parallelism(const Tree& tree, const Node& phrase, FeatureSink& sink);

// HeadTree, for the word whose maximal projection is `node`, if there is one.
void add_head_trees(const Node& node, FeatureSink& sink);

}  // namespace secondpass
