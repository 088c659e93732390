// Verilator warns of an index outside its range only if that is a literal, a genvar alone or the end of a part. Any
// other is cut to the bits that the range needs before it is folded, so that `taps[N]` becomes `taps[0]` and the tree
// has no trace of it. Each index is therefore worked out again from its text, with the parameters and the genvars that
// it has in that place of the tree.
#include "tb/dut/meaning/constant_indices.hpp"

#include "tb/dut/meaning/constant_text.hpp"
#include "tb/dut/meaning/unroller.hpp"

namespace bitexact::meaning {
namespace {

using Number = std::optional<Wide>;

constexpr int rounds_of_calls = 1 << 17;  // For all the functions in a design's indices.

bool is_part(const SourceText& text, int bracket) {
  const auto parts_ends = [](const Token& token) { return token.is(":", "+:", "-:", "?"); };
  return text[text.find_on_level(bracket + 1, parts_ends)].is(":", "+:", "-:");
}

// The references and the calls of an index that the tree has not folded.
std::vector<const SyntaxNode*> unfolded_in(const SourceText& text, int bracket, const SyntaxNode& selects) {
  std::vector<const SyntaxNode*> unfolded;
  selects.for_each([&](const SyntaxNode& node) {
    if ((!node.is_reference() && !node.is("funcref")) || &node == &base_of(selects)) return;
    int index = bracket + 1;
    while (index < text.partner(bracket) && !text[index].is(node.name)) ++index;
    if (index < text.partner(bracket)) unfolded.push_back(&node);
  });
  return unfolded;
}

bool is_signal(const SyntaxNode* node) {
  return node->is_reference() && (node->target == nullptr || !node->target->is_parameter);
}

class OverrunFinder {
 public:
  OverrunFinder(const SyntaxTree& tree, TreeText& text)
      : tree_(tree),
        text_(text),
        hierarchy_(tree),
        routines_(tree, hierarchy_, text),
        constants_(tree, text.tokens()),
        has_parameters_(tree.root.contains([](const SyntaxNode& node) { return node.is_parameter; })) {}

  Overruns find() && {
    visit(tree_.root);
    return std::move(overruns_);
  }

 private:
  void visit(const SyntaxNode& node) {
    if (node.is_assignment() || node.is_parameter || node.is("if", "case", "instance")) visit_parameters_in(node);
    if (&base_of(node) != &node) return visit_selects(node);
    const bool is_scope = node.is("module", "iface", "package", "begin", "func", "task");
    if (is_scope) constants_.enter(node);
    const SyntaxNode* outer = scope_;
    if (node.is("module", "iface", "package") || (node.is("begin") && routines_.scope_around(node) != nullptr))
      scope_ = &node;
    const SyntaxNode* loop = nullptr;
    for (const SyntaxNode& child : node.children) {
      const Number round = round_of(loop, child);
      if (round) constants_.enter_round(text_.genvar_of(*loop), *round);
      visit(child);
      if (round) constants_.leave();
      if (!round && child.is("begin")) loop = &child;
    }
    scope_ = outer;
    if (is_scope) constants_.leave();
  }

  void visit_selects(const SyntaxNode& selects) {
    const SyntaxNode* select = &selects;
    for (; select != &base_of(selects); select = &select->children.front()) {
      if (select->is_select()) visit(select->children[1]);
    }
    if (!select->is_reference()) return visit(*select);
    const std::optional<int> name = text_.token_of(*select);
    const std::optional<Overrun> overrun = name ? overrun_at(*name, tree_.type_of(*select), selects) : Overrun{};
    if (overrun) overruns_.of_references[select] = *overrun;
  }

  // From the statement's token to its semicolon. The parameters of an instance stand before its name.
  void visit_parameters_in(const SyntaxNode& statement) {
    if (!has_parameters_) return;
    const std::optional<int> token = text_.token_of(statement);
    if (!token) return;
    const SourceText& text = text_.tokens();
    const auto ends_it = [&](const Token& next) {
      return next.is(";", "begin") || (statement.is_parameter && next.is(","));
    };
    const int end = text.find_on_level(*token, ends_it);
    for (int name = statement.is("instance") ? text.partner(*token - 1) : *token; name < end; ++name) {
      if (!text[name + 1].is("[") || text[name - 1].is(".")) continue;
      const SyntaxNode* parameter = constants_.at(name).parameter;
      if (parameter == nullptr || parameter == &statement) continue;
      const std::optional<Overrun> overrun = overrun_at(name, tree_.type_of(*parameter), *parameter);
      if (overrun && overrun->index) overruns_.of_parameters.insert(text.spot_of(name));
    }
  }

  // Follows a type along the members and the brackets after a name. `selects` is what the tree has made of them.
  std::optional<Overrun> overrun_at(int name, const DataType& whole, const SyntaxNode& selects) {
    const SourceText& text = text_.tokens();
    const DataType* type = &whole;
    std::optional<Overrun> found;
    for (int link = name + 1; text[link].is("[", "."); link = text[link].is(".") ? link + 2 : text.partner(link) + 1) {
      if (text[link].is(".")) {
        const auto member = std::ranges::find(type->members, text[link + 1].text, &DataType::Member::name);
        type = &tree_.types[member == type->members.end() ? 0 : member->type];
        continue;
      }
      const std::vector<const SyntaxNode*> unfolded = unfolded_in(text, link, selects);
      if (!is_part(text, link) && std::ranges::none_of(unfolded, is_signal)) {
        const Number index = constants_.index_at(link, [&](int call) { return result_of(call, unfolded); });
        const bool is_known = index && type->kind != DataType::Kind::unsupported;
        if (is_known && !is_in_range(*index, *type))
          return Overrun{.index = index, .left = type->left, .right = type->right};
        if (!is_known && unfolded.empty()) found = Overrun{};
      }
      type = &tree_.types[type->element];
    }
    return found;
  }

  Constant result_of(int name, const std::vector<const SyntaxNode*>& unfolded) {
    const auto is_that_call = [&](const SyntaxNode* node) {
      return node->is("funcref") && text_.token_of(*node) == name;
    };
    const auto call = std::ranges::find_if(unfolded, is_that_call);
    if (call == unfolded.end() || scope_ == nullptr) return {};
    const DataType& type = tree_.type_of(**call);
    return {.value = Unroller(tree_, routines_, *scope_, rounds_).constant_bits(**call),
            .format = {.bits = type.bits, .is_signed = type.is_signed}};
  }

  const SyntaxTree& tree_;
  TreeText& text_;
  Hierarchy hierarchy_;
  Routines routines_;
  const SyntaxNode* scope_ = nullptr;  // The module, the package or the generate block that is being visited.
  int rounds_ = rounds_of_calls;
  Constants constants_;
  bool has_parameters_;
  Overruns overruns_;
};

}  // namespace

Overruns find_overruns(const SyntaxTree& tree, TreeText& text) { return OverrunFinder(tree, text).find(); }

}  // namespace bitexact::meaning
