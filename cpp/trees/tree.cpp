#include "trees/tree.h"

#include <algorithm>

namespace secondpass {
namespace {

constexpr Symbol kRoot("ROOT"), kCc("CC"), kConjp("CONJP"), kNp("NP"), kVp("VP"), kS("S"), kSbar("SBAR");

template <size_t kSize>
bool is_one_of(const Symbol& tag, const Symbol (&tags)[kSize]) {
  bool found = false;
  for (const Symbol& other : tags) found |= tag == other;
  return found;
}

// Besides those that EVALB drops.
constexpr Symbol kPunctuationTags[] = {Symbol("-LRB-"), Symbol("-RRB-"), Symbol("HYPH")};

constexpr Symbol kFunctionTags[] = {Symbol("CC"),  Symbol("DT"),  Symbol("EX"),   Symbol("IN"), Symbol("MD"),
                                    Symbol("POS"), Symbol("PRP"), Symbol("PRP$"), Symbol("RP"), Symbol("TO"),
                                    Symbol("WDT"), Symbol("WP"),  Symbol("WP$"),  Symbol("WRB")};

constexpr Symbol kLeftBracket("-LRB-"), kRightBracket("-RRB-"), kComma(",");
constexpr Symbol kFiniteTags[] = {Symbol("MD"), Symbol("VBD"), Symbol("VBP"), Symbol("VBZ")};

Symbol classify(const Node& leaf) {
  static constexpr Symbol kNumber("(number)"), kCode("(code)"), kCapitals("(capitals)"),
      kCapitalised("(capitalised)");
  if (leaf.is_function_word || leaf.is_punctuation) return leaf.word;
  const std::string_view word = leaf.word.text;
  bool digit = false;
  int capitals = 0, letters = 0;
  for (const char c : word) {
    digit |= c >= '0' && c <= '9';
    capitals += c != ascii_lower(c);
    letters += ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
  }
  const bool starts_with_capital = word[0] != ascii_lower(word[0]);
  if (digit) return letters ? kCode : kNumber;
  if (capitals > static_cast<int>(starts_with_capital)) return kCapitals;
  if (starts_with_capital && leaf.start > 0) return kCapitalised;
  size_t ending = word.size();  // the last two UTF-8 characters
  for (int n = 0; n < 2 && ending > 0;) n += (word[--ending] & 0xc0) != 0x80;
  return Symbol(word.substr(ending), true);
}

// All that does not point to other nodes.
Node leaf_node(const Leaf& leaf, int32_t position) {
  Node node{};
  node.label = leaf.tag;
  node.word = Symbol(leaf.word, true);
  node.start = position;
  node.height = 1;
  node.is_punctuation = leaf.kind == TagKind::punctuation || is_one_of(leaf.tag, kPunctuationTags);
  node.is_function_word = is_one_of(leaf.tag, kFunctionTags);
  node.is_conjunction = leaf.tag == kCc;
  node.word_class = classify(node);
  node.subtree = mix(chain(chain(node.label.hash, node.word.hash), node.word_class.hash));
  return node;
}

void assign_roles(const Node& phrase) {
  bool adjunction = true;
  for (const Node* child : phrase.children)
    adjunction &= child->is_punctuation || child->label == phrase.label;
  if (!adjunction && !phrase.is_coordination) return;
  Node* last = nullptr;
  for (Node* child : phrase.children) {
    if (child->is_punctuation || child->is_conjunction) continue;
    child->role = phrase.is_coordination ? Role::conjunct : Role::adjunct;
    last = child;
  }
  if (last) last->role = phrase.is_coordination ? Role::last_conjunct : Role::last_adjunct;
}

// Fills in what comes from above. Every conjunct of a coordination has the coordination's governor.
void inherit(Node& node) {
  node.projection = node.is_head(kSemantic) ? node.parent->projection : &node;
  if (!node.parent) return;
  const Node& parent = *node.parent;
  for (const HeadKind kind : {kSyntactic, kSemantic}) {
    node.governor[kind] =
        node.is_head(kind) || node.is_conjunct() ? parent.governor[kind] : parent.head_word[kind];
  }
  node.is_embedded = parent.is_embedded || parent.label == kNp || parent.label == kSbar ||
                     (parent.label == kS && parent.parent->label == kVp);
}

}  // namespace

void Tree::clear() {
  reader_.clear();
  subtrees_.clear();
  head_positions_.clear();
  known_leaves_.clear();
}

void Tree::read(std::string_view text, int64_t item) {
  nodes_.clear();
  children_.clear();
  leaves_.clear();
  waiting_.clear();
  open_.clear();
  tallies_.assign(1, Tally{});
  // Nodes point at each other, so these two must never move. Each node but the root closes a bracket.
  const auto most_nodes = static_cast<size_t>(std::count(text.begin(), text.end(), ')')) + 2;
  nodes_.reserve(most_nodes);
  children_.reserve(most_nodes);

  open(kRoot);
  reader_.read(text, item, *this);
  close();
  std::for_each(nodes_.rbegin(), nodes_.rend(), inherit);
}

Tally Tree::tally(const Node& node) const {
  const Tally &a = tallies_[node.start], &b = tallies_[node.end];
  return {b.open_brackets - a.open_brackets, b.commas - a.commas, b.conjunctions - a.conjunctions,
          b.finite_verbs - a.finite_verbs};
}

// A word's class depends on whether it is the first, so a first word is always made anew.
const Node& Tree::known_leaf(const Leaf& leaf) {
  if (leaf.piece >= static_cast<int64_t>(known_leaves_.size())) known_leaves_.resize(leaf.piece + 1);
  Node& node = known_leaves_[leaf.piece];
  if (node.start == 0 || n_leaves() == 0) node = leaf_node(leaf, n_leaves());
  return node;
}

void Tree::leaf(const Leaf& leaf) {
  if (leaf.kind == TagKind::trace) return;
  Node& node = nodes_.emplace_back(known_leaf(leaf));
  node.start = n_leaves();
  node.end = node.start + 1;
  node.head_word[kSyntactic] = node.head_word[kSemantic] = &node;

  Tally tally = tallies_.back();
  tally.open_brackets += (leaf.tag == kLeftBracket) - (leaf.tag == kRightBracket);
  tally.commas += leaf.tag == kComma;
  tally.conjunctions += node.is_conjunction;
  tally.finite_verbs += is_one_of(leaf.tag, kFiniteTags);
  tallies_.push_back(tally);
  leaves_.push_back(&node);
  waiting_.push_back(&node);
}

void Tree::close() {
  const auto [label, first_child] = open_.back();
  open_.pop_back();
  const auto n_children = static_cast<int64_t>(waiting_.size() - first_child);
  if (n_children == 0) return;

  Node& node = nodes_.emplace_back();
  node.label = label;
  node.children = {children_.data() + children_.size(), n_children};
  uint64_t subtree = label.hash;
  for (int64_t i = 0; i < n_children; ++i) {
    Node* child = children_.emplace_back(waiting_[first_child + i]);
    child->parent = &node;
    node.height = std::max(node.height, child->height + 1);
    subtree = chain(subtree, child->subtree);
    node.is_coordination |= child->is_conjunction && i > 0 && i + 1 < n_children;
  }
  node.subtree = mix(subtree);
  node.start = node.children[0]->start;
  node.end = n_leaves();
  node.is_conjunction = label == kConjp;
  assign_roles(node);
  waiting_.resize(first_child);
  waiting_.push_back(&node);

  const auto number = static_cast<size_t>(subtrees_.id(node.subtree));
  if (number == head_positions_.size()) {
    head_positions_.push_back(
        {rules_.find(kSyntactic, label, node.children), rules_.find(kSemantic, label, node.children)});
  }
  for (const HeadKind kind : {kSyntactic, kSemantic}) {
    node.head_position[kind] = head_positions_[number][kind];
    node.head_word[kind] = node.head_child(kind)->head_word[kind];
  }
}

}  // namespace secondpass
