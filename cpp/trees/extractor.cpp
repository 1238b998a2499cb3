#include "trees/extractor.h"

#include "base/memory.h"
#include "base/team.h"
#include "trees/templates.h"

namespace secondpass {
namespace {

constexpr size_t kEntriesPerNode = 32;  // a generous guess

const TemplateGroup* const kPhraseGroups[] = {&kLocalTreeTemplates,   &kSubtreeTemplates,
                                              &kSpanTagTemplates,     &kSpanWordTemplates,
                                              &kSpanContentTemplates, &kAttachmentTemplates};

// Salts keep the signatures of different groups apart. That of a phrase group is its position above.
constexpr uint64_t kWordSalt = std::size(kPhraseGroups), kSentenceSalt = kWordSalt + 1;

// A hash of everything that any of the phrase groups reads.
uint64_t phrase_signature(const Tree& tree, const Node& phrase) {
  Key key;
  key << phrase.subtree << label_of(phrase.parent) << binned(tree.n_leaves() - phrase.end)
      << 8 * static_cast<uint64_t>(phrase.role) + 4 * phrase.is_embedded + 2 * phrase.is_head(kSemantic) +
             phrase.is_head(kSyntactic);
  for (const int32_t position : {phrase.start - 2, phrase.start - 1, phrase.end, phrase.end + 1}) {
    key << subtree_of(tree.leaf_at(position));
  }
  return key.value();
}

// A part is one group of templates at all the nodes that have one signature.
class TreeExtractor final : public SparseExtractor {
 public:
  TreeExtractor(Texts trees, std::shared_ptr<const HeadRules> rules)
      : trees_(trees), rules_(std::move(rules)), tree_(*rules_) {}

  void extract(int64_t first, int64_t last, ListFeatures& out) override {
    tree_.clear();
    parts_.clear();
    phrases_.clear();
    phrase_parts_.clear();
    runs_.clear();
    const auto n_candidates = static_cast<int32_t>(last - first);
    for (int32_t candidate = 0; candidate < n_candidates; ++candidate) {
      if (candidate % 256 == 255) poll_interrupt();
      tree_.read(trees_[first + candidate], first + candidate);
      // For a huge tree, growing step by step would cost more in page faults than the templates do.
      const size_t room = out.entries.size() + kEntriesPerNode * tree_.nodes().size();
      if (room > out.entries.capacity()) reserve_on_large_pages(out.entries, 2 * room);
      for (const Node& node : tree_.nodes()) {
        if (node.is_leaf()) {
          add_member(part_of(kWordTemplates, kWordSalt, node, out), candidate, out);
          continue;
        }
        for (const int32_t part : parts_of_phrase(node, out)) add_member(part, candidate, out);
        if (!node.parent) add_member(part_of(kSentenceTemplates, kSentenceSalt, node, out), candidate, out);
      }
    }
    drop_shared_parts(out.members, n_candidates);
    drop_shared_parts(out.entries, n_candidates);
  }

 private:
  using PhraseParts = std::array<int32_t, std::size(kPhraseGroups)>;

  int32_t part_of(const TemplateGroup& group, uint64_t salt, const Node& node, ListFeatures& out) {
    const int32_t part = parts_.id(group.signature(tree_, node) + salt * kGoldenRatio);
    if (part == out.n_parts) {
      FeatureSink sink(out, out.new_part());
      group.extract(tree_, node, sink);
      runs_.push_back(0);
    }
    return part;
  }

  // Most phrases recur in the same surroundings, and then cost one look-up instead of one for each group.
  const PhraseParts& parts_of_phrase(const Node& phrase, ListFeatures& out) {
    const auto number = static_cast<size_t>(phrases_.id(phrase_signature(tree_, phrase)));
    if (number == phrase_parts_.size()) {
      PhraseParts& parts = phrase_parts_.emplace_back();
      for (size_t i = 0; i < parts.size(); ++i) parts[i] = part_of(*kPhraseGroups[i], i, phrase, out);
    }
    return phrase_parts_[number];
  }

  void add_member(int32_t part, int32_t candidate, ListFeatures& out) {
    runs_[part] = runs_[part] == candidate ? candidate + 1 : -1;
    out.members.emplace_back() = {part, candidate};
  }

  template <class Item>
  void drop_shared_parts(std::vector<Item>& items, int32_t n_candidates) const {
    const auto is_shared = [&](const Item& item) { return runs_[item.part] == n_candidates; };
    items.erase(std::remove_if(items.begin(), items.end(), is_shared), items.end());
  }

  Texts trees_;
  std::shared_ptr<const HeadRules> rules_;
  Tree tree_;
  IdTable parts_, phrases_;
  std::vector<PhraseParts> phrase_parts_;
  // For each part, k if each of the first k candidates holds it once, and no other does; or -1.
  std::vector<int32_t> runs_;
};

}  // namespace

SparseSource tree_source(Texts trees, std::shared_ptr<const HeadRules> rules) {
  return {trees.size(), [trees, rules] { return std::make_unique<TreeExtractor>(trees, rules); }};
}

}  // namespace secondpass
