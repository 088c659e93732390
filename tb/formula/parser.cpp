#include "tb/formula/parser.hpp"

#include "tb/formula/expr.hpp"
#include "tb/formula/scanner.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

constexpr std::size_t longest_text = 65536, most_nodes = 400, longest_name = 64, longest_excerpt = 48;
constexpr int deepest = 64, widest_type = widest_value;

struct Function {
  std::string_view name, arguments;  // As in a Signature. The letter c is a recipe.
  std::optional<OpKind> kind{};      // None for one that stands for other operators.
};

// Those of one name, such as min(a, b) and min(x), differ only in how many values they take.
std::vector<Function> all_functions() {
  std::vector<Function> all{{.name = "rescale", .arguments = "vvvc"},
                            {.name = "saturate", .arguments = "vt"},
                            {.name = "saturate_symmetric", .arguments = "vt"},
                            {.name = "past", .arguments = "v"}};
  for (const Operator* op : all_operators()) {
    const Signature& signature = op->signature;
    if (!signature.name.empty())
      all.push_back({.name = signature.name, .arguments = signature.arguments, .kind = signature.kind});
  }
  return all;
}

// A line is bound on an output only, so it may have the name of a key that only inputs take.
std::string objection_to_line_name(std::string_view name) {
  constexpr std::array of_outputs{"valid", "ready", "first", "last", "name", "latency", "waits_for_ready", "terms"};
  if (!is_name(name)) return "a name has letters, digits and _, and starts with no digit";
  if (name.size() > longest_name) return fmt::format("it is longer than the limit of {} characters", longest_name);
  return std::ranges::count(of_outputs, name) > 0 ? "it is a key of a channel" : "";
}

// Recursive descent, with one function for each level of C's precedence.
class Parser : FormulaScanner {
 public:
  Parser(std::string_view text, const Contract& inputs, const Parameters& parameters)
      : FormulaScanner(text, parameters), formula_(inputs) {
    if (text.size() > longest_text)
      refuse(0, 1, fmt::format("the formula is longer than the limit of {} characters", longest_text),
             "put tables in [contract.inputs]");
  }

  Formula lines() && {
    for (skip_space(true); at_ < text_.size(); skip_space(true)) line();
    if (formula_.lines.empty())
      refuse(0, 1, "the formula has no lines", "write one such as: out = saturate(a + b, int8)");
    const Line* raw = formula_.find(Result::raw);
    for (Line& one : formula_.lines) one.is_raw_stage = raw != nullptr && &one <= raw;
    return std::move(formula_);
  }

  Wide number() && {
    const Expr value = expression();
    skip_space(true);
    if (at_ < text_.size() || !value.node().span.constant()) refuse_token("the end");
    return value.range().min;
  }

 private:
  // Adds a node for the text from `from` to here.
  Expr make(std::size_t from, OpKind kind, const std::vector<Expr>& operands, Node draft = {},
            std::string_view part = {}) {
    draft.op = operator_of(kind);
    for (const Expr& operand : operands) draft.operands.push_back(operand.id);
    const std::string written = excerpt(from);
    if (draft.text.empty())
      draft.text =
          std::string(part) + (written.size() > longest_excerpt ? written.substr(0, longest_excerpt) + "..." : written);
    if (const std::string objection = draft.op->objection(formula_, draft); !objection.empty())
      refuse(from, end_, "this has no meaning: " + objection,
             "narrow the inputs, or put clamp() around the part that is out of range");
    const Expr made{&formula_, formula_.add(std::move(draft))};
    if (made.range().signed_bits() > widest_node)
      refuse(from, end_, fmt::format("this is wider than the limit of {} bits", widest_node),
             "round, saturate or wrap an earlier step");
    if (formula_.nodes.size() > most_nodes)
      refuse(from, end_, fmt::format("the formula has more than the limit of {} operations", most_nodes),
             "check the design in parts");
    return made;
  }

  Expr constant(const Wide& value) { return {&formula_, formula_.constant(value)}; }

  void line() {
    const std::size_t from = start();
    const std::string name = word();
    if (!is_name(name)) {
      at_ = from;
      refuse_token("the name of a line");
    }
    const Contract& contract = formula_.contract;
    const std::string objection = formula_.find(name) != nullptr ? "an earlier line has it"
                                  : contract.input_named(name)   ? "an input has it"
                                                                 : objection_to_line_name(name);
    if (!objection.empty())
      refuse(from, end_, fmt::format("a line cannot be named '{}': {}", name, objection), "choose another name");
    expect("=");
    skip_space(true);
    const std::size_t body = at_;
    const Expr value = expression();
    if (start() < text_.size() && text_[at_] != '\n') refuse_token("the end of the line");
    const std::size_t number = formula_.lines.size();
    const Expr named = make(from, OpKind::line, {value}, {.number = number, .text = name});
    const Axes axes = contract.has_keys() ? Axes{.row = true, .col = true} : named.node().axes;
    formula_.lines.push_back(
        {.name = name, .text = excerpt(body), .node = named.id, .result = result_of(name, number), .axes = axes});
  }

  // Only with keys is `saturated` known to be a flag.
  [[nodiscard]] Result result_of(std::string_view name, std::size_t number) const {
    for (const Result result : all_results) {
      if (name == name_of(result) && (result != Result::saturated || formula_.contract.has_keys())) return result;
    }
    return static_cast<Result>(all_results.size() + number);
  }

  Expr expression() {
    const std::size_t from = start();
    descend(from);
    Expr value = equality();
    if (accept("?")) {
      const Expr then = expression();
      skip_space(true);
      expect(":");
      const Expr otherwise = expression();
      value = make(from, OpKind::select, {value, then, otherwise});
    }
    --depth_;
    return value;
  }

  void descend(std::size_t from) {
    if (++depth_ > deepest)
      refuse(from, from + 1, fmt::format("this is nested deeper than the limit of {}", deepest),
             "give its parts lines of their own");
  }

  Expr negation(std::size_t from, Expr truth) { return make(from, OpKind::subtract, {constant(1), truth}); }

  Expr equality() {
    const std::size_t from = start();
    for (Expr left = relation();;) {
      const bool equal = accept("==");
      if (!equal && !accept("!=")) return left;
      left = make(from, OpKind::equal, {left, relation()});
      if (!equal) left = negation(from, left);
    }
  }

  Expr relation() {
    const std::size_t from = start();
    for (Expr left = shifted();;) {
      if (accept("<=")) {
        left = negation(from, make(from, OpKind::less, {shifted(), left}));
      } else if (accept(">=")) {
        left = negation(from, make(from, OpKind::less, {left, shifted()}));
      } else if (accept("<")) {
        left = make(from, OpKind::less, {left, shifted()});
      } else if (accept(">")) {
        left = make(from, OpKind::less, {shifted(), left});
      } else {
        return left;
      }
    }
  }

  Expr shifted() {
    const std::size_t from = start();
    Expr left = sum();
    while (accept("<<")) left = make(from, OpKind::shift_left, {left, sum()});
    return left;
  }

  Expr sum() {
    const std::size_t from = start();
    for (Expr left = product();;) {
      const bool adds = accept("+");
      if (!adds && !accept("-")) return left;
      left = make(from, adds ? OpKind::add : OpKind::subtract, {left, product()});
    }
  }

  Expr product() {
    const std::size_t from = start();
    Expr left = unary();
    while (accept("*")) left = make(from, OpKind::multiply, {left, unary()});
    return left;
  }

  Expr unary() {
    skip_space(true);  // A line that ends with an operator goes on.
    const std::size_t from = at_;
    if (!accept("-")) return primary();
    descend(from);
    const Expr value = unary();
    --depth_;
    return make(from, OpKind::subtract, {constant(0), value});
  }

  Expr bracketed(std::string_view closing) {
    ++brackets_;
    const Expr value = expression();
    expect(closing);
    --brackets_;
    return value;
  }

  Expr primary() {
    const std::size_t from = start();
    if (accept("(")) return bracketed(")");
    const std::string name = word();
    if (name.empty()) refuse_token("a value");
    if (!is_name(name)) {
      const std::optional<Wide> value = Wide::parse(name);
      if (!value || bit_length(*value) >= widest_node)
        refuse(from, end_, "this is not a number that a formula can hold",
               fmt::format("write an integer of under {} bits, such as 255 or 0xff", widest_node));
      return constant(*value);
    }
    const std::size_t name_end = end_;
    if (accept("(")) return call(from, name_end, name);
    const Contract& contract = formula_.contract;
    const std::optional<InputId> input = contract.input_named(name);
    if (input && *input >= first_named_input && !contract.has(*input)) {
      if (!accept("["))
        refuse(from, name_end, fmt::format("'{}' is a table", name), fmt::format("take one entry, as in {}[i]", name));
      const auto table = std::make_shared<const std::vector<Wide>>(contract.domains[*input].fixed);
      return make(from, OpKind::lookup, {bracketed("]")}, {.input = *input, .table = table});
    }
    const Line* earlier = formula_.find(name);
    if (!input && earlier == nullptr) refuse_name(from, name_end, name);
    const Expr value{&formula_, input ? formula_.input(*input) : earlier->node};
    return accept("[") ? make(from, OpKind::index, {value, bracketed("]")}) : value;
  }

  [[noreturn]] void refuse_name(std::size_t from, std::size_t to, const std::string& name) const {
    std::vector<std::string> known{"terms"};
    for (InputId input = first_named_input; input < formula_.contract.domains.size(); ++input)
      known.emplace_back(formula_.contract.name(input));
    for (const Line& earlier : formula_.lines) known.push_back(earlier.name);
    refuse(from, to, fmt::format("'{}' is neither an input nor an earlier line", name),
           fmt::format("the nearest is '{}'; inputs go in [contract.inputs]", nearest(name, known)));
  }

  std::size_t one_of(std::span<const std::string_view> words, std::string_view what) {
    const std::size_t from = start();
    const std::string given = lower_case(word());
    const auto found = std::ranges::find(words, given);
    if (given.empty()) refuse_token(fmt::format("a {}", what));
    if (found == words.end())
      refuse(from, end_, fmt::format("'{}' is not a {}", given, what), "the choices are " + join(words));
    return found - words.begin();
  }

  Format type() {
    const std::size_t from = start();
    const std::optional<Format> format = Format::parse(lower_case(word()));
    if (!format || format->bits > widest_type)
      refuse(from, at_, "this is not a type",
             fmt::format("write intN or uintN, such as int8, with N up to {}", widest_type));
    return *format;
  }

  Expr call(std::size_t from, std::size_t name_end, const std::string& name) {
    std::vector<Function> all = all_functions();
    std::vector<std::string> names;
    for (const Function& one : all) names.emplace_back(one.name);
    std::erase_if(all, [&](const Function& one) { return one.name != name; });
    if (all.empty())
      refuse(from, name_end, fmt::format("there is no function '{}'", name),
             fmt::format("the nearest is '{}'", nearest(name, names)));
    const auto length = [](const Function& one) { return one.arguments.size(); };
    const std::string_view kinds = std::ranges::max(all, {}, length).arguments;

    std::vector<Expr> values;
    Node draft;
    Recipe recipe = Recipe::single;
    std::size_t count = 0;
    ++brackets_;
    do {
      const std::size_t argument = start();
      if (kinds[count] == 'v') values.push_back(expression());
      if (kinds[count] == 'r') draft.rounding = static_cast<Rounding>(one_of(rounding_names, "rounding"));
      if (kinds[count] == 'c') recipe = static_cast<Recipe>(1 + one_of(std::span(recipe_names).subspan(1), "recipe"));
      if (kinds[count] == 't') draft.type = type();
      if (kinds[count] == 'n') {
        const Range number = expression().range();
        if (!number.constant()) refuse(argument, end_, "this must be a constant", "write a number");
        draft.number = number.min;
      }
    } while (++count < kinds.size() && accept(","));
    const auto called = std::ranges::find(all, count, length);
    const bool goes_on = accept(",");
    if (!goes_on) expect(")");
    if (goes_on || called == all.end())
      refuse(from, end_, fmt::format("{}() takes {}", name, counted(kinds.size(), "argument")),
             "docs/formulas.md lists the functions");
    --brackets_;

    if (called->kind) return make(from, *called->kind, values, draft);
    if (name == "rescale") return rescale(from, values, recipe);
    if (name == "past") return past(from, values.front());
    const Range limits = draft.type.range();
    const Wide lowest = name == "saturate" ? limits.min : std::max(limits.min, -limits.max);
    return make(from, OpKind::clamp, {values.front(), constant(lowest), constant(limits.max)});
  }

  Expr past(std::size_t from, Expr value) {
    const bool is_input = is_a(value.node(), OpKind::input) && value.node().input != terms_input;
    if (!is_input || value.node().axes.k || !formula_.contract.domains[value.node().input].fixed.empty())
      refuse(from, end_, "past() takes an input that varies and has no axis k",
             "take past() of the input, and compute from that");
    return make(from, OpKind::past, {}, {.input = value.node().input});
  }

  Expr rescale(std::size_t from, const std::vector<Expr>& arguments, Recipe recipe) {
    const Expr value = arguments[0], multiplier = arguments[1], shift = arguments[2];
    const auto round = [&](Expr number, Expr places, Rounding rounding, std::string_view part) {
      return make(from, OpKind::round, {number, places}, {.rounding = rounding}, part);
    };
    if (recipe == Recipe::float32) {
      const auto digits = [&](Expr number) {
        return bit_length(number.range().largest_magnitude()) <= float32_digits ? number
                                                                                : make(from, OpKind::float32, {number});
      };
      const Expr product = make(from, OpKind::multiply, {digits(value), digits(multiplier)}, {}, "the product in ");
      return round(digits(product), shift, Rounding::half_even, {});
    }
    const Expr product = make(from, OpKind::multiply, {value, multiplier}, {}, "the product in ");
    const Range shifts = shift.range();
    if (recipe == Recipe::single || shifts.max <= first_rounding_shift || shifts.min < 0)
      return round(product, shift, Rounding::half_up, {});
    const Expr most = constant(first_rounding_shift);
    Expr first = most, second = make(from, OpKind::subtract, {shift, most}, {}, "the second shift in ");
    if (shifts.min < first_rounding_shift) {
      first = make(from, OpKind::min, {shift, most}, {}, "the first shift in ");
      second = make(from, OpKind::max, {second, constant(0)}, {}, "the second shift in ");
    }
    const Expr high = round(product, first, Rounding::half_up, "the first rounding in ");
    return round(high, second, recipe == Recipe::double_away ? Rounding::half_away : Rounding::half_up, {});
  }

  Formula formula_;
  int depth_ = 0;
};

}  // namespace

Formula parse_formula(std::string_view text, const Contract& inputs, const Parameters& parameters) {
  return Parser(text, inputs, parameters).lines();
}

Wide parse_number(std::string_view text) { return Parser(text, Contract(), {}).number(); }

std::string objection_to_name(std::string_view name) {
  constexpr std::array of_inputs{"after", "overlap", "pad", "hold", "idle", "interval", "gap", "stalls", "index"};
  return std::ranges::count(of_inputs, name) > 0 ? "it is a key of a channel" : objection_to_line_name(name);
}

}  // namespace bitexact
