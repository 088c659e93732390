// One text may be elaborated with many parameters, so a guard holds no numbers: it asks for the range with $low and
// $high, which Verilator folds.
#include "tb/dut/meaning/guards.hpp"

namespace bitexact {
namespace {

using Kind = Token::Kind;

// As wide as the expression. It is signed so that the expression alone decides the sign of a choice between the two.
std::string unknown_like(const std::string& expression) {
  return fmt::format("$signed({{$bits({}){{1'bx}}}})", expression);
}

// A guard evaluates its operands once more.
bool has_side_effect(const SourceText& text, int first, int last) {
  for (int index = first; index <= last; ++index) {
    if (text[index].is("++", "--", "=", "+=", "-=", "$random", "$urandom", "$urandom_range")) return true;
  }
  return false;
}

int next_semicolon(const SourceText& text, int first) {
  return text.find_on_level(first, [](const Token& token) { return token.is(";"); });
}

// One pair of brackets: `array[INDEX]`, `array[INDEX +: COUNT]`, `array[INDEX -: COUNT]` or `array[LEFT:RIGHT]`.
class Select {
 public:
  Select(const SourceText& text, int head, int bracket) : bracket_(bracket), array_(text.between(head, bracket - 1)) {
    const int close = text.partner(bracket);
    int choices = 0;
    const int split = text.find_on_level(bracket + 1, [&](const Token& token) {
      choices += token.is("?") ? 1 : 0;
      return token.is("+:", "-:") || (token.is(":") && choices-- == 0);
    });
    // The inner cast keeps the index to its own width, as the brackets do.
    const auto integer = [&](int first, int last) {
      return fmt::format("int'(($bits({0}))'({0}))", text.between(first, last));
    };
    index_ = text.between(bracket + 1, split - 1);
    first_ = integer(bracket + 1, split - 1);
    if (split == close) return;
    const std::string second = integer(split + 1, close - 1);
    has_fixed_ends_ = text[split].is(":");
    count_ = has_fixed_ends_ ? fmt::format("({0} < {1} ? {1} - {0} + 1 : {0} - {1} + 1)", first_, second) : second;
    if (has_fixed_ends_) first_ = fmt::format("({0} < {1} ? {0} : {1})", first_, second);
    if (text[split].is("-:")) first_ = fmt::format("({} - {} + 1)", first_, count_);
  }

  [[nodiscard]] bool is_part() const { return !count_.empty(); }

  [[nodiscard]] std::string is_outside() const {
    const std::string is_past_int =
        fmt::format("$bits({0}) > 32 && ($bits({0}))'({0}) != int'(($bits({0}))'({0}))", index_);
    if (is_part())
      return fmt::format("{3} || {0} < $low({1}) - {2} + 1 || {0} > $high({1})", first_, array_, count_, is_past_int);
    // `can_get_outside` is a constant, so the guard folds away where the index is unsigned and too narrow to get
    // outside.
    const std::string is_signed = fmt::format("(1'b1 ? 1'sb1 : ({})) < 0", index_);
    const std::string can_get_outside = fmt::format(
        "{0} || $bits({1}) > 30 || (1 << $bits({1})) - 1 > $high({2}) || $low({2}) > 0", is_signed, index_, array_);
    return fmt::format("{0} || ({1}) && ({2} < $low({3}) || {2} > $high({3}))", is_past_int, can_get_outside, first_,
                       array_);
  }

  [[nodiscard]] std::string overhangs() const {
    return fmt::format("{0} < $low({1}) || {0} > $high({1}) - {2} + 1", first_, array_, count_);
  }

  // The value of a part that hangs over an end of the array. A window of the array at that end gets an x as wide as
  // the part on either side, and the part is shifted out of the three.
  [[nodiscard]] std::string overhanging(const std::string& part) const {
    const std::string low = fmt::format("$low({})", array_), high = fmt::format("$high({})", array_);
    const std::string start =
        has_fixed_ends_ ? low : fmt::format("({0} < {1} ? {1} : {2} - {3} + 1)", first_, low, high, count_);
    const std::string window = has_fixed_ends_ ? array_ : fmt::format("{}[{} +: {}]", array_, start, count_);
    const std::string end = has_fixed_ends_ ? high : fmt::format("({} + {} - 1)", start, count_);
    const std::string elements =
        fmt::format("($increment({0}) > 0 ? {1} - {2} + {3} : {4} - {1} + 1)", array_, first_, start, count_, end);
    return fmt::format("($bits({0}))'({{{1}, {2}, {1}}} >> ({3} * ($bits({4}) / $size({4}))))", part,
                       unknown_like(part), window, elements, array_);
  }

  // Gives those elements of the part that are inside the array their share of `bitexact_value`.
  [[nodiscard]] std::string write_inside(std::string_view assign) const {
    const std::string index = fmt::format("{} + bitexact_at", first_);
    const std::string bits = fmt::format("($bits({0}) / $size({0}))", array_);
    const std::string place = fmt::format("($increment({}) > 0 ? bitexact_at : {} - 1 - bitexact_at)", array_, count_);
    return fmt::format(
        "for (int bitexact_at = 0; bitexact_at < {0}; bitexact_at++) if ({1} >= $low({2}) && {1} <= $high({2})) "
        "{2}[{1}] {3} bitexact_value[{4} * {5} +: {5}];",
        count_, index, array_, assign, place, bits);
  }

  // Where no x can stand for the element, it stands for the index.
  void scramble_index(SourceText& text) const {
    const int first = bracket_ + 1, last = text.partner(bracket_) - 1;
    if (is_part()) return;
    text.wrap(first, last, fmt::format("{} ? 32'sbx : int'(($bits({}))'(", is_outside(), text.between(first, last)),
              " ))");
  }

 private:
  int bracket_;
  std::string array_, index_, first_, count_;  // `first_` is the lowest index that is selected.
  bool has_fixed_ends_ = false;
};

// A name or a concatenation with all that follows it, such as `pkg::table[i].member[j +: 4]`.
struct Chain {
  int head = 0, last = 0;
  std::vector<int> links;  // Its names and its opening brackets.
};

Chain chain_at(const SourceText& text, int head) {
  Chain chain{.head = head, .last = text.partner(head), .links = {head}};
  while (true) {
    const int next = chain.last + 1;
    const bool has_name = text[next].is(".", "::") && text[next + 1].kind == Kind::name;
    if (!has_name && !text[next].is("[")) return chain;
    chain.links.push_back(has_name ? next + 1 : next);
    chain.last = has_name ? next + 1 : text.partner(next);
  }
}

// Those from the first marked token on. Before it there may be brackets that pick an instance.
std::vector<Select> selects_to_guard(const SourceText& text, const Chain& chain, const std::set<Spot>& marks,
                                     const std::set<Spot>& fitting) {
  std::vector<Select> selects;
  bool is_marked = false, all_fit = true;
  for (const int link : chain.links) {
    const Spot spot = text.spot_of(link);
    const bool has_mark = marks.contains(spot);
    is_marked |= has_mark;
    all_fit &= !has_mark || fitting.contains(spot);
    if (!is_marked || !text[link].is("[")) continue;
    selects.emplace_back(text, chain.head, link);
    const bool is_alone = text.partner(link) == link + 2;
    all_fit &= is_alone && (has_mark || text[link + 1].kind == Kind::number);
  }
  if (all_fit || has_side_effect(text, chain.head, chain.last)) selects.clear();
  return selects;
}

std::string any_is_outside(const std::vector<Select>& selects) {
  std::vector<std::string> conditions;
  conditions.reserve(selects.size());
  for (const Select& select : selects) conditions.push_back(select.is_outside());
  return join(conditions, " || ");
}

void guard_read(SourceText& text, const Chain& chain, const std::vector<Select>& selects) {
  if (text[chain.last + 1].is("(")) return;  // A method's call.
  const std::string whole = text.between(chain.head, chain.last);
  std::string before = fmt::format("({} ? {} : ", any_is_outside(selects), unknown_like(whole));
  if (selects.back().is_part())
    before += fmt::format("{} ? {} : ", selects.back().overhangs(), selects.back().overhanging(whole));
  text.wrap(chain.head, chain.last, before, " )");
}

// A block that works out the value of an assignment, as wide as its target, and then does `writes` with it.
std::string through_variable(const SourceText& text, int head, int assign, int end, const std::string& writes) {
  const int value = text[assign + 1].is("#") ? text.partner(assign + 2) + 1 : assign + 1;
  return fmt::format("begin : bitexact_{} logic [$bits({})-1:0] bitexact_value; bitexact_value = {} {} end", head,
                     text.between(head, assign - 1), text.between(value, end), writes);
}

void guard_write(SourceText& text, const Hazards& hazards, const Chain& chain, const std::vector<Select>& selects) {
  const int end = next_semicolon(text, chain.head);
  if (!text[end].is(";") || text[chain.head - 1].is("(", ",", "++", "--", "assign", "force")) return;
  std::string before = fmt::format("begin if (!({})) ", any_is_outside(selects));
  const int assign = chain.last + 1;
  const auto underhangs = [&](int link) { return hazards.underhanging_selects.contains(text.spot_of(link)); };
  if (selects.back().is_part() && text[chain.last].is("]") && text[assign].is("=", "<=") &&
      std::ranges::any_of(chain.links, underhangs) && !has_side_effect(text, assign + 1, end)) {
    const std::string writes = selects.back().write_inside(text[assign].text);
    before += fmt::format("if ({}) {} else ", selects.back().overhangs(),
                          through_variable(text, chain.head, assign, end, writes));
  }
  text.wrap(chain.head, end, before, " end");
}

// `{a[i], b} = VALUE;`. If a part is outside its array, the value goes through a variable to each of the others.
void guard_concatenated_write(SourceText& text, const Hazards& hazards, int brace) {
  const int assign = text.partner(brace) + 1;
  const int end = next_semicolon(text, assign);
  if (!text[end].is(";") || text[brace - 1].is("(", ",", "assign", "force") || has_side_effect(text, assign + 1, end))
    return;
  std::vector<Select> all;
  std::string writes;
  for (int head = brace + 1; head < assign; ++head) {
    if (text[head].kind != Kind::name) continue;
    const Chain chain = chain_at(text, head);
    const std::vector<Select> selects = selects_to_guard(text, chain, hazards.written_selects, hazards.fitting_selects);
    all.insert(all.end(), selects.begin(), selects.end());
    writes += fmt::format(
        "if (!({0})) {1} {2} bitexact_value[$high(bitexact_value) -: $bits({1})]; bitexact_value = bitexact_value << "
        "$bits({1}); ",
        selects.empty() ? "0" : any_is_outside(selects), text.between(head, chain.last), text[assign].text);
    head = chain.last;
  }
  if (all.empty()) return;
  text.wrap(
      brace, end,
      fmt::format("begin if ({}) {} else ", any_is_outside(all), through_variable(text, brace, assign, end, writes)),
      " end");
}

bool reads_unpacked_record(const SourceText& text, const Hazards& hazards, const Chain& chain) {
  return std::ranges::any_of(chain.links, [&](int link) {
    const auto record = hazards.records.find(text.spot_of(link));
    return record != hazards.records.end() && text.is_unpacked(record->second);
  });
}

// All the lines of a macro have one number, so a mark may be meant for another token: the text has the last word.
void guard_chain(SourceText& text, const Hazards& hazards, const Chain& chain) {
  const auto marked = [&](const std::set<Spot>& marks) {
    return selects_to_guard(text, chain, marks, hazards.fitting_selects);
  };
  const Token& next = text[chain.last + 1];
  if (next.kind == Kind::name && !next.is("inside")) return;  // A type in a declaration.
  const bool is_written =
      next.is("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "<<<=", ">>>=", "++", "--");
  if (is_written || next.is("<=")) {
    const std::vector<Select> written = marked(hazards.written_selects);
    if (!written.empty()) return guard_write(text, hazards, chain, written);
    if (is_written || text[chain.head - 1].is(";", ")", "begin", "end", "else")) return;
  }
  std::vector<Select> selects = marked(hazards.read_selects);
  if (!selects.empty() && !reads_unpacked_record(text, hazards, chain)) return guard_read(text, chain, selects);
  if (selects.empty()) selects = marked(hazards.unpacked_selects);
  for (const Select& select : selects) select.scramble_index(text);
}

bool is_operand(const Token& token) {
  return (token.kind != Kind::symbol && !token.is("return", "inside", "begin", "end", "else", "default")) ||
         token.is("'", ".", "::");
}

bool is_unary(const Token& token) { return token.is("+", "-", "!", "~", "&", "|", "^", "~&", "~|", "~^", "^~"); }

// A delay, and the head of a case, stand right before an expression and are no part of it.
bool ends_operand(const SourceText& text, int index) {
  return (is_operand(text[index]) || text[index].closes()) &&
         !text[text.partner(index) - 1].is("#", "case", "casez", "casex");
}

// The left operand reaches back over all that binds at least as tightly as a division, or a power, does.
int start_of_left_operand(const SourceText& text, int sign) {
  int first = sign;
  while (true) {
    const Token& before = text[first - 1];
    const bool is_sign = is_unary(before) && !ends_operand(text, first - 2);
    const bool binds = before.is("**") || (before.is("*", "/", "%") && !text[sign].is("**"));
    if (!ends_operand(text, first - 1) && !binds && !is_sign) return first;
    first = text.partner(first - 1);
  }
}

int end_of_right_operand(const SourceText& text, int sign) {
  int last = sign;
  while (true) {
    const Token& next = text[last + 1];
    const bool starts_operand = !is_operand(text[last]) && !text[last].closes();
    const bool binds = next.is("**") && !text[sign].is("**");
    if (!is_operand(next) && !next.opens() && !binds && !(is_unary(next) && starts_operand)) return last;
    last = text.partner(last + 1);
  }
}

// `TARGET /= DIVISOR;`
void guard_dividing_assignment(SourceText& text, int slash, int width) {
  int head = text.partner(slash - 1);
  while (text[head].is("[", ".", "::") || text[head - 1].is(".", "::")) head = text.partner(head - 1);
  const int end = next_semicolon(text, slash);
  if (!text[end].is(";") || has_side_effect(text, head, end)) return;
  text.wrap(head, end,
            fmt::format("begin if ({}'({}) == 0) {} = 'x; else ", width, text.between(slash + 1, end - 1),
                        text.between(head, slash - 1)),
            " end");
}

// A division gives an x if its right operand is 0, and a power if its left one is 0 and its right one negative.
void guard_operator(SourceText& text, int sign, int width) {
  const int first = start_of_left_operand(text, sign);
  const int last = end_of_right_operand(text, sign);
  if (has_side_effect(text, first, last)) return;
  const std::string left = text.between(first, sign - 1);
  const std::string right = text.between(sign + 1, last);
  const std::string is_unknown = text[sign].is("**")
                                     ? fmt::format("{0}'({1}) == 0 && ($bits({2}))'({2}) < 0", width, left, right)
                                     : fmt::format("{}'({}) == 0", width, right);
  text.wrap(first, last, fmt::format("({} ? {} : ", is_unknown, unknown_like(text.between(first, last))), " )");
}

}  // namespace

void guard_selects(SourceText& text, const Hazards& hazards) {
  for (int index = 0; index < text.size(); ++index) {
    if (text[index].is("{") && text[text.partner(index) + 1].is("=", "<="))
      guard_concatenated_write(text, hazards, index);
    if ((text[index].kind != Kind::name && !text[index].is("{")) || text[index - 1].is(".", "::")) continue;
    const Chain chain = chain_at(text, index);
    if (chain.links.size() > 1) guard_chain(text, hazards, chain);
  }
}

void guard_divisions(SourceText& text, const Hazards& hazards) {
  for (int sign = 0; sign < text.size(); ++sign) {
    if (!text[sign].is("/", "%", "/=", "%=", "**")) continue;
    const std::map<Spot, int>& widths = text[sign].is("**") ? hazards.reciprocals : hazards.divisions;
    const auto width = widths.find(text.spot_of(sign));
    if (width == widths.end()) continue;
    if (text[sign].is("/=", "%=")) {
      guard_dividing_assignment(text, sign, width->second);
    } else {
      guard_operator(text, sign, width->second);
    }
  }
}

}  // namespace bitexact
