// An expression is as wide as its widest operand, and signed only if all of them are. Each step is done in that format,
// so `(g - 1) % N` is N - 1 in the first round if N is unsigned. The format is known only when the last operand has
// been read, and so the reader makes terms that are given it afterwards.
#include "tb/dut/meaning/constant_text.hpp"

#include <array>

namespace bitexact::meaning {
namespace {

using Number = std::optional<Wide>;

constexpr int most_bits = 64;

struct Term {
  Format format;
  std::function<Number(const Format&)> in;  // Its value, as a part of an expression of that format.

  [[nodiscard]] Number alone() const { return in(format); }
};
using Read = std::optional<Term>;  // None if not even its format is known.

Term fixed(const Number& value, const Format& format) {
  const auto in = [=](const Format& whole) {
    return value ? Number(Format{.bits = format.bits, .is_signed = whole.is_signed}.wrap(*value)) : std::nullopt;
  };
  return {.format = format, .in = in};
}

Term truth(std::optional<bool> holds) {
  return fixed(holds ? Number(*holds ? 1 : 0) : std::nullopt, {.bits = 1, .is_signed = false});
}

std::optional<bool> is_true(const Term& term) {
  const Number value = term.alone();
  return value ? std::optional(*value != 0) : std::nullopt;
}

Format common(const Term& one, const Term& other) {
  return {.bits = std::max(one.format.bits, other.format.bits),
          .is_signed = one.format.is_signed && other.format.is_signed};
}

Read literal(std::string_view spelling) {
  const std::string text = lower_case(replace_all(replace_all(std::string(spelling), "_", ""), " ", ""));
  const std::size_t tick = text.find('\'');
  if (tick == std::string::npos) return Wide::parse(text) ? Read(fixed(Wide::parse(text), int_format)) : std::nullopt;
  const Number bits = tick == 0 ? int_format.bits : Wide::parse(text.substr(0, tick));
  const bool is_signed = text[tick + 1] == 's';
  const std::size_t base = tick + (is_signed ? 2 : 1);
  if (!bits || *bits < 1 || *bits > most_bits || base + 1 >= text.size()) return std::nullopt;
  const int radix = text[base] == 'b' ? 2 : text[base] == 'o' ? 8 : text[base] == 'd' ? 10 : 16;
  Wide value = 0;
  for (const char letter : text.substr(base + 1)) {
    const std::size_t digit = std::string_view("0123456789abcdef").find(letter);
    if (digit == std::string_view::npos || bit_length(value) > most_bits) return std::nullopt;
    value = value * radix + static_cast<int>(digit);
  }
  return fixed(value, {.bits = static_cast<int>(*bits), .is_signed = is_signed});
}

bool is_shift(const Token& sign) { return sign.is("<<", ">>", "<<<", ">>>"); }

Number arithmetic(const Token& sign, const Wide& left, const Wide& right) {
  if (sign.is("+")) return left + right;
  if (sign.is("-")) return left - right;
  if (sign.is("*")) return left * right;
  if (sign.is("&")) return left & right;
  if (sign.is("^")) return left ^ right;
  if (sign.is("|")) return left | right;
  if (sign.is("/", "%")) return right == 0 ? Number() : sign.is("/") ? left / right : left % right;
  if (left < 0 || right < 0 || right > most_bits) return std::nullopt;
  if (sign.is("**")) return left == 2 ? power_of_two(static_cast<int>(right)) : Number();
  return sign.is("<<", "<<<") ? left << static_cast<int>(right) : left >> static_cast<int>(right);
}

std::optional<bool> comparison(const Token& sign, const Number& left, const Number& right) {
  if (!left || !right) return std::nullopt;
  if (*left == *right) return sign.is("==", "<=", ">=");
  return *left < *right ? sign.is("!=", "<", "<=") : sign.is("!=", ">", ">=");
}

Term applied(const Token& sign, const Term& left, const Term& right) {
  if (sign.is("&&", "||")) {
    const std::optional<bool> first = is_true(left);
    return truth(!first || *first == sign.is("||") ? first : is_true(right));
  }
  const Format both = common(left, right);
  if (sign.is("==", "!=", "<", "<=", ">", ">=")) return truth(comparison(sign, left.in(both), right.in(both)));
  const bool counts = is_shift(sign) || sign.is("**");  // Such a right operand keeps its own format.
  const auto in = [=](const Format& whole) {
    const Number one = left.in(whole);
    const Number other = counts ? right.alone() : right.in(whole);
    const Number value = one && other ? arithmetic(sign, *one, *other) : std::nullopt;
    return value ? Number(whole.wrap(*value)) : std::nullopt;
  };
  return {.format = counts ? left.format : both, .in = in};
}

// 0 for a token that is no operator which is known here.
int precedence_of(const Token& sign) {
  const std::array levels{sign.is("||"),
                          sign.is("&&"),
                          sign.is("|"),
                          sign.is("^"),
                          sign.is("&"),
                          sign.is("==", "!="),
                          sign.is("<", "<=", ">", ">="),
                          is_shift(sign),
                          sign.is("+", "-"),
                          sign.is("*", "/", "%"),
                          sign.is("**")};
  const auto* const level = std::ranges::find(levels, true);
  return level == levels.end() ? 0 : static_cast<int>(level - levels.begin()) + 1;
}

// The dump lists an array's items from its lowest index up. Null if it does not list each.
const SyntaxNode* item_of(const SyntaxNode& array, const DataType& type, int index) {
  if (std::ssize(array.children) != type.size()) return nullptr;
  const SyntaxNode& item = array.children[index - std::min(type.left, type.right)];
  return item.is("inititem") && !item.children.empty() ? &item.children[0] : nullptr;
}

// Reads the arithmetic that is usual in an index, from one token on.
class Reader {
 public:
  Reader(const SyntaxTree& tree, const SourceText& text, const Constants& constants, int first, ResultOf result_of = {})
      : tree_(tree), text_(text), constants_(constants), result_of_(std::move(result_of)), next_(first) {}

  Read up_to(int end) {
    const Read term = choice();
    return next_ == end ? term : std::nullopt;
  }

 private:
  Read choice() {
    Read condition = expression(1);
    if (!condition || !text_[next_].is("?")) return condition;
    ++next_;
    const Read one = choice();
    const Read other = one && text_[next_++].is(":") ? choice() : std::nullopt;
    const std::optional<bool> holds = is_true(*condition);
    if (!one || !other || !holds) return std::nullopt;
    return Term{.format = common(*one, *other), .in = *holds ? one->in : other->in};
  }

  Read expression(int least_precedence) {
    Read left = operand();
    while (left && precedence_of(text_[next_]) >= least_precedence) {
      const Token& sign = text_[next_++];
      const Read right = expression(precedence_of(sign) + 1);
      left = right ? Read(applied(sign, *left, *right)) : std::nullopt;
    }
    return left;
  }

  Read operand() {
    const Token& token = text_[next_++];
    if (token.is("(")) {
      Read term = up_to(text_.partner(next_ - 1));
      ++next_;
      return term;
    }
    if (token.kind == Token::Kind::number) return literal(token.text);
    if (token.is("-", "$clog2")) {
      const Read term = operand();
      if (!term) return std::nullopt;
      if (token.is("-")) return applied(token, fixed(0, term->format), *term);
      const Number value = term->alone();
      return fixed(value && *value >= 0 ? Number(*value > 1 ? bit_length(*value - 1) : 0) : std::nullopt, int_format);
    }
    if (text_[next_].is("::")) next_ += 2;
    const bool is_call = result_of_ && text_[next_].is("(");
    const Constant constant = is_call ? result_of_(next_ - 1) : constants_.at(next_ - 1);
    if (is_call) next_ = text_.partner(next_) + 1;
    if (constant.parameter != nullptr && text_[next_].is("[")) return element_of(*constant.parameter);
    return constant.value ? Read(fixed(constant.value, constant.format)) : std::nullopt;
  }

  // Of an unpacked array.
  Read element_of(const SyntaxNode& table) {
    const DataType* type = &tree_.type_of(table);
    const SyntaxNode* item = &table.children.back();
    for (; text_[next_].is("["); next_ = text_.partner(next_) + 1) {
      if (type->kind != DataType::Kind::unpacked_array) return std::nullopt;
      const Number index = constants_.index_at(next_, result_of_);
      const bool is_inside = index && is_in_range(*index, *type);
      item = item != nullptr && is_inside ? item_of(*item, *type, static_cast<int>(*index)) : nullptr;
      type = &tree_.types[type->element];
    }
    return fixed(item != nullptr ? constant_of(*item, type->is_signed) : std::nullopt,
                 {.bits = type->bits, .is_signed = type->is_signed});
  }

  const SyntaxTree& tree_;
  const SourceText& text_;
  const Constants& constants_;
  ResultOf result_of_;
  int next_;
};

void merge(Constants::Values& values, const std::string& name, const Constant& constant) {
  Constant& known = values.try_emplace(name, constant).first->second;
  if (known == constant) return;
  const bool agrees = known.value == constant.value && known.format == constant.format;
  known = agrees ? Constant{.value = known.value, .format = known.format} : Constant{};
}

Constant declared_constant(const SyntaxTree& tree, const SyntaxNode& declaration) {
  const DataType& type = tree.type_of(declaration);
  return {.value = type.bits > 0 ? constant_of(declaration.children.back(), type.is_signed) : std::nullopt,
          .format = {.bits = type.bits, .is_signed = type.is_signed},
          .parameter = declaration.is_parameter ? &declaration : nullptr};
}

}  // namespace

bool is_in_range(const Wide& index, const DataType& type) {
  return index >= std::min(type.left, type.right) && index <= std::max(type.left, type.right);
}

Constants::Constants(const SyntaxTree& tree, const SourceText& text) : tree_(tree), text_(text) {
  tree.root.for_each([&](const SyntaxNode& node) {
    if (node.is("enumitem") && !node.children.empty()) merge(everywhere_, node.name, declared_constant(tree, node));
    if (!node.is("package")) return;
    packages_[node.name] = declared_in(node);
    for (const auto& [name, constant] : packages_[node.name]) merge(everywhere_, name, constant);
  });
  read_dropped_packages();
}

Constant Constants::at(int name) const {
  const std::string_view spelling = text_[name].text;
  if (text_[name - 1].is("::")) {
    const auto package = packages_.find(text_[name - 2].text);
    if (package == packages_.end()) return {};
    if (const auto found = package->second.find(spelling); found != package->second.end()) return found->second;
  } else {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(spelling); found != scope->end()) return found->second;
    }
  }
  return everywhere_.contains(spelling) ? everywhere_.find(spelling)->second : Constant{};
}

// Tools take an index of 32 bits for an `int`, even an unsigned one.
std::optional<Wide> Constants::index_at(int bracket, const ResultOf& result_of) const {
  const Read term = Reader(tree_, text_, *this, bracket + 1, result_of).up_to(text_.partner(bracket));
  if (!term) return std::nullopt;
  const Number index = term->alone();
  return index && term->format.bits == int_format.bits ? int_format.wrap(*index) : index;
}

Constants::Values Constants::declared_in(const SyntaxNode& scope) const {
  Values values;
  for (const SyntaxNode& node : scope.children) {
    if (!node.is("var")) continue;
    values[node.name] = node.is_parameter && !node.children.empty() ? declared_constant(tree_, node) : Constant{};
  }
  return values;
}

// Older Verilators drop a package once its constants are folded. Even those that cannot be worked out are listed, or
// they would be taken for a namesake elsewhere.
void Constants::read_dropped_packages() {
  for (int index = 0; index < text_.size(); ++index) {
    if (!text_[index].is("package")) continue;
    const std::string package(text_[index + (text_[index + 1].is("automatic", "static") ? 2 : 1)].text);
    if (packages_.contains(package)) continue;
    scopes_.emplace_back();
    for (; index < text_.size() && !text_[index].is("endpackage"); ++index) {
      if (text_[index].is("parameter", "localparam")) read_parameters(index);
      if (text_[index].is("enum")) read_enum(index);
    }
    packages_[package] = std::move(scopes_.back());
    scopes_.pop_back();
  }
}

// Only those without a type, and integers, get a value.
void Constants::read_parameters(int keyword) {
  const auto ends_it = [](const Token& token) { return token.is(",", ";"); };
  const bool is_int = text_[keyword + 1].is("int", "integer");
  const bool is_unsigned = is_int && text_[keyword + 2].is("unsigned");
  const bool is_plain = text_[keyword + (is_unsigned ? 4 : is_int ? 3 : 2)].is("=");
  for (int end = keyword; end == keyword || text_[end].is(",");) {
    const int equals = text_.find_on_level(end + 1, [](const Token& token) { return token.is("=", ",", ";"); });
    end = text_.find_on_level(equals, ends_it);
    int name = equals - 1;
    while (text_[name].is("]")) name = text_.partner(name) - 1;
    const Read term = is_plain ? Reader(tree_, text_, *this, equals + 1).up_to(end) : std::nullopt;
    Constant constant;
    if (term) {
      constant.format = is_int ? Format{.bits = int_format.bits, .is_signed = !is_unsigned} : term->format;
      const int bits = std::max(constant.format.bits, term->format.bits);
      const Number value = term->in({.bits = bits, .is_signed = term->format.is_signed});
      if (value) constant.value = constant.format.wrap(*value);
    }
    add_dropped(name, constant);
  }
}

void Constants::read_enum(int keyword) {
  const int brace = text_.find_on_level(keyword, [](const Token& token) { return token.is("{", ";"); });
  for (int name = brace + 1; name < text_.partner(brace); name = text_.partner(name) + 1) {
    if (text_[name - 1].is("{", ",")) add_dropped(name, {});
  }
}

void Constants::add_dropped(int name, const Constant& constant) {
  merge(scopes_.back(), std::string(text_[name].text), constant);
  merge(everywhere_, std::string(text_[name].text), constant);
}

}  // namespace bitexact::meaning
