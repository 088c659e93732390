// Formulas drawn at random, each with RTL that is written from its tree and shares nothing with the reference.
// BITEXACT_FORMULAS=500 draws that many in place of a few.
#include "tb/formula/parser.hpp"
#include "tb/formula/satisfy.hpp"
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

constexpr int terms = 3, usual_draws = 8, draws_in_a_design = 100, widest = 60;

struct Tree {
  std::string op;      // A leaf's is its name or number.
  std::string detail;  // A rounding or a type.
  std::vector<Tree> parts;
};

const std::vector<std::string> binary{"+", "-", "*", "min", "max"}, relations{"<", "<=", ">", ">=", "==", "!="};
const std::vector<std::string> limits{"saturate", "saturate_symmetric", "wrap"}, reductions{"sum", "least", "greatest"};

bool is_among(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::count(words, word) > 0;
}

Tree any_tree(Random& random, int depth, bool in_terms) {
  if (depth == 0) {
    if (random.one_in(6)) return {std::to_string(random.between(2, 40))};
    return {in_terms ? random.pick({"x", "w", "x", "w", "a"}) : random.pick({"a", "b", "c"})};
  }
  const auto part = [&] { return any_tree(random, random.between(std::max(depth - 2, 0), depth - 1), in_terms); };
  const std::string rounding(random.pick(rounding_names));
  const Tree shift{random.one_in(3) ? "s" : std::to_string(random.between(1, 7))};
  switch (random.below(12)) {
    case 0:
    case 1: return {"round", rounding, {part(), shift}};
    case 2: return {"divide", rounding, {part(), {random.one_in(2) ? "d" : std::to_string(random.between(3, 12))}}};
    case 3:
    case 4: return {random.pick(limits), fmt::format("int{}", random.between(4, 12)), {part()}};
    case 5: return {"?", "", {{random.pick(relations), "", {part(), part()}}, part(), part()}};
    case 6: return random.one_in(2) ? Tree{"abs", "", {part()}} : Tree{"<<", "", {part(), shift}};
    case 7:
      if (in_terms) break;
      return {random.pick({"sum", "sum", "least", "greatest"}),
              "",
              {{random.pick(binary), "", {{"x"}, any_tree(random, depth - 1, true)}}}};
    default: break;
  }
  return {random.pick(binary), "", {part(), part()}};
}

// Gives one node another operator, rule or number.
void change_a_node(Tree& root, Random& random) {
  std::vector<Tree*> nodes{&root};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (Tree& part : nodes[i]->parts) nodes.push_back(&part);
  }
  std::erase_if(nodes, [](const Tree* node) { return node->parts.empty() && is_name(node->op); });
  Tree& node = *random.pick(nodes);
  const auto change = [&](std::string& word, const auto& words) {
    for (const std::string old = word; word == old;) word = random.pick(words);
  };
  if (node.parts.empty()) {
    node.op = std::to_string(std::stoi(node.op) + 1);
  } else if (node.op == "round" || node.op == "divide") {
    change(node.detail, rounding_names);
  } else if (node.op == "?") {
    std::swap(node.parts[1], node.parts[2]);
  } else if (node.op == "abs" || node.op == "<<") {
    node = Tree(node.parts[0]);
  } else {
    for (const auto* family : {&binary, &relations, &limits, &reductions}) {
      if (is_among(*family, node.op)) change(node.op, *family);
    }
  }
}

// In a formula, min and max over the terms have the same names as those of two values.
std::string function_name(const std::string& op) {
  if (op == "least") return "min";
  return op == "greatest" ? "max" : op;
}

std::string formula_text(const Tree& tree) {
  std::vector<std::string> parts;
  for (const Tree& part : tree.parts) parts.push_back(formula_text(part));
  if (parts.empty()) return tree.op;
  if (tree.op == "?") return fmt::format("({} ? {} : {})", parts[0], parts[1], parts[2]);
  if (!is_name(tree.op)) return fmt::format("({} {} {})", parts[0], tree.op, parts[1]);
  if (!tree.detail.empty()) parts.push_back(tree.detail);
  return fmt::format("{}({})", function_name(tree.op), join(parts));
}

std::string rtl_text(const Tree& tree, int k = 0) {
  if (tree.op == "x" || tree.op == "w") return fmt::format("longint'($signed({}[{}+:6]))", tree.op, 6 * k);
  if (tree.parts.empty()) return fmt::format("longint'({})", tree.op);
  if (is_among(reductions, tree.op)) {
    const std::string step = tree.op == "sum" ? "add" : function_name(tree.op);
    std::string all = rtl_text(tree.parts[0], 0);
    for (int term = 1; term < terms; ++term)
      all = fmt::format("f_{}({}, {})", step, all, rtl_text(tree.parts[0], term));
    return all;
  }
  std::vector<std::string> parts;
  for (const Tree& part : tree.parts) parts.push_back(rtl_text(part, k));
  if (tree.op == "?") return fmt::format("({} != 0 ? {} : {})", parts[0], parts[1], parts[2]);
  if (is_among(relations, tree.op)) return fmt::format("({} {} {} ? 64'sd1 : 64'sd0)", parts[0], tree.op, parts[1]);
  if (!is_name(tree.op)) return fmt::format("({} {} {})", parts[0], tree.op, parts[1]);
  if (tree.op == "round") parts[1] = "64'sd1 << " + parts[1];
  if (is_among(limits, tree.op)) parts.push_back("64'sd1 << " + std::to_string(Format::parse(tree.detail)->bits - 1));
  if (tree.op != "round" && tree.op != "divide") return fmt::format("f_{}({})", tree.op, join(parts));
  return fmt::format("f_divide({}, {})", join(parts),
                     std::ranges::find(rounding_names, tree.detail) - rounding_names.begin());
}

// Division works on sign and magnitude, as the reference does not.
constexpr const char* module_start = R"(module drawn (
  input logic [7:0] which, input logic signed [7:0] a, input logic [5:0] b, input logic signed [13:0] c,
  input logic [2:0] s, input logic [3:0] d, input logic [17:0] x, w, output longint y);
  // verilator lint_off WIDTH
  function automatic longint f_add(longint p, longint q); return p + q; endfunction
  function automatic longint f_min(longint p, longint q); return p < q ? p : q; endfunction
  function automatic longint f_max(longint p, longint q); return p < q ? q : p; endfunction
  function automatic longint f_abs(longint p); return p < 0 ? -p : p; endfunction
  function automatic longint f_saturate(longint p, longint top); return p >= top ? top - 1 : p < -top ? -top : p; endfunction
  function automatic longint f_saturate_symmetric(longint p, longint top); return p >= top ? top - 1 : p <= -top ? 1 - top : p; endfunction
  function automatic longint f_wrap(longint p, longint top); return (p & (top - 1)) - (p & top); endfunction
  function automatic longint f_divide(longint p, longint q, int rule);
    // verilator no_inline_task
    longint size, rest;
    logic [8:0] away;
    logic over, tie;
    size = (p < 0 ? -p : p) / q;
    rest = (p < 0 ? -p : p) - size * q;
    over = 2 * rest > q;
    tie = 2 * rest == q;
    away = {over || tie && size[0], over, over || tie, over || tie && p < 0, over || tie && p > 0, !size[0], 1'b0, p > 0, p < 0};
    if (rest != 0 && (away >> rule & 9'd1) != 0) size++;
    return p < 0 ? -size : size;
  endfunction
  always_comb case (which)
)";

constexpr const char* design_end = R"(
[contract.inputs]
a = "int8"
b = "uint6"
c = "int14"
s = [0, 5]
d = [1, 15]
x = { type = "int6", axes = "k" }
w = { type = "int6", axes = "k" }
[[input]]
a = "a"
b = "b"
c = "c"
s = "s"
d = "d"
x = { port = "x", lanes = "k" }
w = { port = "w", lanes = "k" }
[[output]]
out = "y"
)";

Contract drawn_inputs() {
  Contract contract;
  contract[Key::terms].set(Range{terms, terms});
  for (const auto& [name, range] : std::vector<std::pair<std::string, Range>>{{"a", {-128, 127}},
                                                                              {"b", {0, 63}},
                                                                              {"c", {-8192, 8191}},
                                                                              {"s", {0, 5}},
                                                                              {"d", {1, 15}},
                                                                              {"x", {-32, 31}},
                                                                              {"w", {-32, 31}}}) {
    Domain& domain = contract.domains.emplace_back();
    domain.set(range);
    domain.name = name;
    domain.axes.k = name == "x" || name == "w";
  }
  return contract;
}

struct Drawn {
  Tree right, changed;
  formal::Answer differ = formal::Answer::unknown;
};

Drawn draw(int number) {
  Random random(number, 13);
  while (true) {
    Drawn drawn{.right = any_tree(random, random.between(2, 4), false)};
    drawn.changed = drawn.right;
    change_a_node(drawn.changed, random);
    const Formula both = parse_formula(
        fmt::format("differ = {} != {}", formula_text(drawn.right), formula_text(drawn.changed)), drawn_inputs());
    if (std::ranges::any_of(both.nodes, [](const Node& node) { return node.span.range.signed_bits() > widest; }))
      continue;
    Lane lane(both, random);
    drawn.differ = satisfy(lane, both.lines.front().node, 100000).answer;
    if (drawn.differ != formal::Answer::unknown) return drawn;
  }
}

TEST_CASE("a random formula passes on its RTL, and fails with one node changed unless the two are equal") {
  const char* asked = std::getenv("BITEXACT_FORMULAS");
  const int draws = asked != nullptr ? std::stoi(asked) : usual_draws;
  for (int first = 0; first < draws; first += draws_in_a_design) {
    std::vector<Drawn> all;
    std::string rtl = module_start;
    for (int i = 0; i < std::min(draws_in_a_design, draws - first); ++i) {
      all.push_back(draw(first + i));
      rtl += fmt::format("    {}: y = {};\n    {}: y = {};\n", 2 * i, rtl_text(all[i].right), 2 * i + 1,
                         rtl_text(all[i].changed));
    }
    const Workspace workspace;
    workspace.write("drawn.sv", rtl + "    default: y = 0;\n  endcase\nendmodule\n");
    for (std::size_t i = 0; i < all.size(); ++i) {
      const fs::path design = workspace.write(
          "drawn.toml",
          fmt::format("[rtl]\ntop = 'drawn'\nsources = ['drawn.sv']\n[contract]\nterms = {}\nformula = 'out = {}'{}",
                      terms, formula_text(all[i].right), design_end));
      const auto check = [&](std::size_t which) {
        return workspace.check(design, {"--tie", fmt::format("which={}", which), "--cases", "20000"});
      };
      const Run right = check(2 * i), changed = check(2 * i + 1);
      INFO("draw " << first + i << ": " << formula_text(all[i].right) << "\nchanged: " << formula_text(all[i].changed)
                   << "\n"
                   << right.output);
      CHECK(right.status == exit_pass);
      CHECK(changed.status == (all[i].differ == formal::Answer::possible ? exit_wrong_design : exit_pass));
    }
  }
}

}  // namespace
}  // namespace bitexact::test
