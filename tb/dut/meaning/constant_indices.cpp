// Verilator warns of an index outside its range only if that is a literal, a genvar alone or the end of a part. Any
// other is cut to the bits that the range needs before it is folded, so that `taps[N]` becomes `taps[0]` and the tree
// has no trace of it. Each index is therefore worked out again from its text, with the parameters and the genvars that
// it has in that place of the tree.
#include "tb/dut/meaning/constant_indices.hpp"

#include <array>

namespace bitexact::meaning {
namespace {

using Number = std::optional<Wide>;

struct Constant {
  Number value;
  const SyntaxNode* parameter = nullptr;
  friend bool operator==(const Constant&, const Constant&) = default;
};
using Values = std::map<std::string, Constant, std::less<>>;

// The values of the names that are in sight.
struct Constants {
  std::vector<Values> scopes;  // The innermost last.
  std::map<std::string, Values, std::less<>> packages;
  Values everywhere;  // Those of all packages and enums. A name that has two values has none here.

  void add_everywhere(const std::string& name, const Constant& constant) {
    Constant& known = everywhere.try_emplace(name, constant).first->second;
    if (known != constant) known = {};
  }

  // What the name at that token stands for. It may follow the name of a package.
  [[nodiscard]] Constant at(const SourceText& text, int index) const {
    const std::string_view name = text[index].text;
    if (text[index - 1].is("::")) {
      const auto package = packages.find(text[index - 2].text);
      if (package != packages.end() && package->second.contains(name)) return package->second.find(name)->second;
    } else {
      for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
        if (const auto found = scope->find(name); found != scope->end()) return found->second;
      }
    }
    return everywhere.contains(name) ? everywhere.find(name)->second : Constant{};
  }
};

Number literal(std::string_view spelling) {
  const std::string text = lower_case(replace_all(std::string(spelling), "_", ""));
  const std::size_t tick = text.find('\'');
  if (tick == std::string::npos) return Wide::parse(text);
  const std::string digits = text.substr(std::min(tick + 2, text.size()));
  if (text[tick + 1] == 'd') return Wide::parse(digits);
  return text[tick + 1] == 'h' ? Wide::parse("0x" + digits) : std::nullopt;
}

Number applied(const Token& sign, const Wide& left, const Wide& right) {
  constexpr int most_shift = 64;
  if (sign.is("+")) return left + right;
  if (sign.is("-")) return left - right;
  if (sign.is("*")) return left * right;
  if (sign.is("&")) return left & right;
  if (sign.is("^")) return left ^ right;
  if (sign.is("|")) return left | right;
  if (sign.is("/", "%")) return right == 0 ? Number() : sign.is("/") ? left / right : left % right;
  if (left < 0 || right < 0 || right > most_shift) return std::nullopt;
  if (sign.is("**")) return left == 2 ? power_of_two(static_cast<int>(right)) : Number();
  return sign.is("<<", "<<<") ? left << static_cast<int>(right) : left >> static_cast<int>(right);
}

// 0 for a token that is no operator which is known here.
int precedence_of(const Token& sign) {
  const std::array levels{sign.is("|"),      sign.is("^"),           sign.is("&"), sign.is("<<", ">>", "<<<", ">>>"),
                          sign.is("+", "-"), sign.is("*", "/", "%"), sign.is("**")};
  const auto* const level = std::ranges::find(levels, true);
  return level == levels.end() ? 0 : static_cast<int>(level - levels.begin()) + 1;
}

// Reads the arithmetic that is usual in an index.
class IndexReader {
 public:
  IndexReader(const SourceText& text, const Constants& constants) : text_(text), constants_(constants) {}

  Number between_brackets(int open) {
    next_ = open + 1;
    const Number value = expression(1);
    return next_++ == text_.partner(open) ? value : std::nullopt;
  }

 private:
  Number expression(int least_precedence) {
    Number left = operand();
    while (left && precedence_of(text_[next_]) >= least_precedence) {
      const Token& sign = text_[next_++];
      const Number right = expression(precedence_of(sign) + 1);
      left = right ? applied(sign, *left, *right) : std::nullopt;
    }
    return left;
  }

  Number operand() {
    const Token& token = text_[next_++];
    if (token.is("(")) return between_brackets(next_ - 1);
    if (token.kind == Token::Kind::number) return literal(token.text);
    if (token.is("-", "$clog2")) {
      const Number value = operand();
      if (!value) return std::nullopt;
      return token.is("-") ? -*value : Wide(*value > 1 ? bit_length(*value - 1) : 0);
    }
    if (text_[next_].is("::")) next_ += 2;
    return constants_.at(text_, next_ - 1).value;
  }

  const SourceText& text_;
  const Constants& constants_;
  int next_ = 0;
};

bool is_part(const SourceText& text, int bracket) {
  const auto parts_ends = [](const Token& token) { return token.is(":", "+:", "-:", "?"); };
  return text[text.find_on_level(bracket + 1, parts_ends)].is(":", "+:", "-:");
}

// Whether the tree still has a name of the index, and so has not folded it.
bool varies(const SourceText& text, int bracket, const SyntaxNode& selects) {
  for (int index = bracket + 1; index < text.partner(bracket); ++index) {
    const auto is_that_name = [&](const SyntaxNode& node) {
      return (node.is_reference() || node.is("funcref")) && &node != &base_of(selects) && text[index].is(node.name);
    };
    if (text[index].kind == Token::Kind::name && selects.contains(is_that_name)) return true;
  }
  return false;
}

class OverrunFinder {
 public:
  OverrunFinder(const SyntaxTree& tree, TreeText& text) : tree_(tree), text_(text) {}

  Overruns find() && {
    tree_.root.for_each([&](const SyntaxNode& node) {
      if (node.is("enumitem") && !node.children.empty())
        constants_.add_everywhere(node.name, {.value = value_of(node)});
      has_parameters_ |= node.is_parameter;
      if (!node.is("package")) return;
      constants_.packages[node.name] = declared_in(node);
      for (const auto& [name, value] : constants_.packages[node.name]) constants_.add_everywhere(name, value);
    });
    visit(tree_.root);
    return std::move(overruns_);
  }

 private:
  [[nodiscard]] Number value_of(const SyntaxNode& declaration) const {
    return constant_of(declaration.children.back(), tree_.type_of(declaration).is_signed);
  }

  [[nodiscard]] Values declared_in(const SyntaxNode& scope) const {
    Values values;
    for (const SyntaxNode& node : scope.children) {
      if (!node.is("var")) continue;
      const bool has_value = node.is_parameter && !node.children.empty();
      values[node.name] = has_value ? Constant{.value = value_of(node), .parameter = &node} : Constant{};
    }
    return values;
  }

  void visit(const SyntaxNode& node) {
    if (node.is_assignment() || node.is_parameter || node.is("if", "case", "instance")) visit_parameters_in(node);
    if (&base_of(node) != &node) return visit_selects(node);
    const bool is_scope = node.is("module", "iface", "package", "begin", "func", "task");
    if (is_scope) constants_.scopes.push_back(declared_in(node));
    const SyntaxNode* loop = nullptr;
    for (const SyntaxNode& child : node.children) {
      const Number round = round_of(loop, child);
      if (round) constants_.scopes.push_back({{text_.genvar_of(*loop), {.value = round}}});
      visit(child);
      if (round) constants_.scopes.pop_back();
      if (!round && child.is("begin")) loop = &child;
    }
    if (is_scope) constants_.scopes.pop_back();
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
      const SyntaxNode* parameter = constants_.at(text, name).parameter;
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
      if (!is_part(text, link) && !varies(text, link, selects)) {
        const Number index = IndexReader(text, constants_).between_brackets(link);
        if (!index || type->kind == DataType::Kind::unsupported) {
          found = Overrun{};
        } else if (*index < std::min(type->left, type->right) || *index > std::max(type->left, type->right)) {
          return Overrun{.index = index, .left = type->left, .right = type->right};
        }
      }
      type = &tree_.types[type->element];
    }
    return found;
  }

  const SyntaxTree& tree_;
  TreeText& text_;
  Constants constants_;
  bool has_parameters_ = false;
  Overruns overruns_;
};

}  // namespace

Overruns find_overruns(const SyntaxTree& tree, TreeText& text) { return OverrunFinder(tree, text).find(); }

}  // namespace bitexact::meaning
