#include "tb/tests/random_logic.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "tb/support/text.hpp"

namespace bitexact::test {
namespace {

using Signal = RandomLogic::Signal;

// C++ does not order the arguments of a call, so each draw that goes into one format has a statement of its own.
class Writer {
 public:
  explicit Writer(Random& random) : random_(random) {}

  RandomLogic write() && {
    for (int count = random_.between(5, 8); count > 0; --count) {
      switch (random_.below(6)) {
        case 0: add_case(false); break;
        case 1: add_struct(); break;
        case 2: add_guarded_division(); break;
        default: known_.push_back(assign(expression(3)));
      }
    }
    for (int count = random_.between(2, 3); count > 0; --count) {
      if (random_.one_in(5)) {
        add_case(true);
      } else {
        assign(passed_on(maybe_unknown()));
      }
    }
    return std::move(logic_);
  }

 private:
  int any_width() {
    return random_.one_in(6) ? random_.pick({31, 32, 33, 64, 65}) : random_.pick({1, 3, 4, 5, 7, 8, 9, 12, 16});
  }

  Signal declare(int width) {
    Signal signal{.name = fmt::format("s{}", logic_.signals.size()), .width = width};
    logic_.text += fmt::format("  logic {}[{}:0] {};\n", random_.one_in(2) ? "signed " : "", width - 1, signal.name);
    logic_.signals.push_back(signal);
    return signal;
  }

  Signal assign(const std::string& value) {
    Signal signal = declare(any_width());
    logic_.text += fmt::format("  assign {} = {};\n", signal.name, value);
    return signal;
  }

  // A declaration that is not compared itself.
  std::string helper(const std::string& type, const std::string& value) {
    std::string name = fmt::format("h{}", helpers_++);
    logic_.text += fmt::format("  {0} {1};\n  assign {1} = {2};\n", type, name, value);
    return name;
  }

  std::string constant() {
    const int width = random_.between(1, 9);
    const std::uint64_t value = random_.below(1U << width);
    return fmt::format("{}'{}h{:x}", width, random_.one_in(2) ? "s" : "", value);
  }

  // So many bits of a known signal, or all that it has.
  std::string slice(int wanted) {
    const Signal from = random_.one_in(2) ? known_.front() : random_.pick(known_);
    const int width = std::min(wanted, from.width);
    const int low = random_.between(0, from.width - width);
    return fmt::format("{}[{}:{}]", from.name, low + width - 1, low);
  }

  std::string leaf() {
    switch (random_.below(6)) {
      case 0: return constant();
      case 1: return slice(random_.between(1, 6));
      case 2: return fmt::format("$signed({})", slice(random_.between(2, 6)));
      default: return random_.pick(known_).name;
    }
  }

  // Never x.
  std::string expression(int depth) {
    if (depth == 0 || random_.one_in(8)) return leaf();
    const std::string a = expression(depth - 1);
    const std::string b = expression(depth - 1);
    switch (random_.below(14)) {
      case 0: return fmt::format("({}{})", random_.pick({"-", "~", "-", "~", "^", "!"}), a);
      case 1: return fmt::format("{}({})", random_.pick({"$signed", "$unsigned"}), a);
      case 2: return fmt::format("({}'({}))", any_width(), a);
      case 3: return fmt::format("({} {} {})", a, random_.pick({"<", "<=", ">", ">=", "==", "!="}), b);
      case 4: return fmt::format("({} ? {} : {})", slice(1), a, b);
      case 5: return fmt::format("{{{}, {{2{{{}}}}}}}", a, b);
      case 6:
      case 7: {
        const char* shift = random_.pick({"<<", ">>", ">>>", ">>>"});
        return fmt::format("({} {} {})", a, shift, slice(random_.between(1, 6)));
      }
      default: return fmt::format("({} {} {})", a, random_.pick({"+", "+", "-", "-", "*", "*", "&", "|", "^"}), b);
    }
  }

  std::string divisor() {
    const char* type = random_.pick({"logic [2:0]", "logic signed [2:0]", "logic signed [4:0]", "logic [6:0]"});
    return helper(type, expression(1));
  }

  std::string division(const std::string& by) {
    const std::string dividend = expression(1);
    return fmt::format("({} {} {})", dividend, random_.pick({"/", "%"}), by);
  }

  void add_guarded_division() {
    const std::string by = divisor();
    const std::string otherwise = leaf();
    known_.push_back(assign(fmt::format("{}==0 ? {} : {}", by, otherwise, division(by))));
  }

  // Icarus 11 reads a signed member as unsigned, so members get their sign from $signed.
  void add_struct() {
    const int high = random_.between(2, 6);
    const int middle = random_.between(3, 9);
    const std::string type = fmt::format("struct{}_t", helpers_++);
    logic_.text += fmt::format("  typedef struct packed {{ logic [{}:0] a; logic [{}:0] b; logic [1:0] c; }} {};\n",
                               high - 1, middle - 1, type);
    const std::string name = helper(type, expression(2));
    const int low = random_.between(0, middle - 2);
    const char* operation = random_.pick({"+", "-", "*"});
    known_.push_back(
        assign(fmt::format("$signed({0}.a) {1} $signed({{{0}.c, {0}.b[{2}:{3}]}})", name, operation, low + 1, low)));
  }

  void add_case(bool may_be_unknown) {
    const std::string selector = helper("logic [2:0]", expression(1));
    const std::string form = random_.pick({"case", "casez", "casex", "unique case", "priority casez", "one-hot"});
    std::array<int, 8> codes{};
    std::iota(codes.begin(), codes.end(), 0);
    std::string items;
    for (int i = 0, count = random_.between(2, 7); i < count; ++i) {
      std::swap(codes.at(i), codes.at(random_.between(i, 7)));
      std::string label = fmt::format("{:03b}", codes.at(i));
      if ((form.ends_with('z') || form.ends_with('x')) && random_.one_in(2))
        label.at(random_.below(3)) = form.ends_with('x') ? 'x' : '?';
      label = form == "one-hot" ? fmt::format("{}==3'b{}", selector, label) : "3'b" + label;
      items += fmt::format("      {}: @ = {};\n", label, expression(1));
    }
    const std::string otherwise = may_be_unknown ? "'x" : leaf();
    const Signal signal = declare(any_width());
    logic_.text += fmt::format("  always_comb\n    {} ({})\n{}      default: {} = {};\n    endcase\n",
                               form == "one-hot" ? "case" : form, form == "one-hot" ? "1'b1" : selector,
                               replace_all(items, "@", signal.name), signal.name, otherwise);
    if (!may_be_unknown) known_.push_back(signal);
  }

  std::string index() {
    const std::string bits = slice(random_.between(2, 4));
    switch (random_.below(4)) {
      case 0: return fmt::format("{} + {}", bits, random_.between(1, 3));
      case 1: return helper("logic signed [4:0]", fmt::format("$signed({})", bits));
      default: return bits;
    }
  }

  std::string maybe_unknown() {
    const std::uint64_t kind = random_.below(5);
    if (kind == 0) return division(divisor());
    const int low = random_.pick({0, 0, 1, 4});
    const int high = low + random_.between(3, 13);
    const std::string at = index();
    if (kind == 1) {
      const std::string name = fmt::format("h{}", helpers_++);
      logic_.text += fmt::format("  wire [5:0] {} [{}:{}];\n", name, low, low + 4);
      for (int i = low; i <= low + 4; ++i)
        logic_.text += fmt::format("  assign {}[{}] = {};\n", name, i, expression(1));
      return fmt::format("{}[{}]", name, at);
    }
    const bool ascends = random_.one_in(4);
    const std::string name =
        helper(fmt::format("logic [{}:{}]", ascends ? low : high, ascends ? high : low), expression(2));
    if (kind == 2) return fmt::format("{}[{}]", name, at);
    return fmt::format("{}[({}) {}: {}]", name, at, kind == 3 ? "+" : "-", random_.between(2, 4));
  }

  std::string passed_on(const std::string& value) {
    const std::string other = expression(1);
    switch (random_.below(7)) {
      case 0: return fmt::format("{} {} {}", value, random_.pick({"&", "|", "^"}), other);
      case 1: return fmt::format("{} ? {} : {}", slice(1), value, other);
      case 2: return fmt::format("{{{}, {}}}", other, value);
      case 3: return fmt::format("$signed({})", value);
      case 4: return fmt::format("d=={} ? {} : {}", random_.below(256), value, other);
      default: return value;
    }
  }

  Random& random_;
  RandomLogic logic_;
  std::vector<Signal> known_{{.name = "d", .width = 8}};
  int helpers_ = 0;
};

}  // namespace

RandomLogic random_logic(Random& random) { return Writer(random).write(); }

std::string with_one_slip(std::string text, Random& random) {
  struct Slip {
    std::size_t at;
    std::string_view from, to;
  };
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 8> swaps{{{"$signed", "$unsigned"},
                                                                                       {" signed ", " "},
                                                                                       {" >>> ", " >> "},
                                                                                       {" < ", " <= "},
                                                                                       {" >= ", " > "},
                                                                                       {" + ", " - "},
                                                                                       {" / ", " % "},
                                                                                       {" | ", " ^ "}}};
  std::vector<Slip> slips;
  for (const auto& [from, to] : swaps) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + 1))
      slips.push_back({.at = at, .from = from, .to = to});
  }
  if (slips.empty()) return text;
  const Slip slip = random.pick(slips);
  return text.replace(slip.at, slip.from.size(), slip.to);
}

}  // namespace bitexact::test
