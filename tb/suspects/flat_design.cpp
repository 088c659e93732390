#include "tb/suspects/flat_design.hpp"

#include <span>

#include "tb/dut/elaborate.hpp"
#include "tb/dut/wrapper.hpp"
#include "tb/support/cache.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"
#include "tb/suspects/scopes.hpp"

namespace bitexact {
namespace {

using SyntaxNodes = std::span<const SyntaxNode>;

constexpr std::size_t most_flat_terms = 3'000'000;
constexpr int deepest_call = 16, chunk_bits = 128;

struct Operation {
  Op op = Op::unknown;
  bool is_signed = false;
};

// Verilator names the signed form of an operator by a further 's'.
Operation operation_of(const std::string& kind) {
  static const std::map<std::string, Op> plain{{"concat", Op::concat},
                                               {"extend", Op::extend},
                                               {"not", Op::invert},
                                               {"lognot", Op::invert},
                                               {"negate", Op::negate},
                                               {"add", Op::add},
                                               {"sub", Op::subtract},
                                               {"mul", Op::multiply},
                                               {"div", Op::divide},
                                               {"moddiv", Op::modulo},
                                               {"pow", Op::power},
                                               {"powss", Op::power},
                                               {"powsu", Op::power},
                                               {"powus", Op::power},
                                               {"and", Op::bit_and},
                                               {"logand", Op::bit_and},
                                               {"or", Op::bit_or},
                                               {"logor", Op::bit_or},
                                               {"xor", Op::bit_xor},
                                               {"shiftl", Op::shift_left},
                                               {"shiftr", Op::shift_right},
                                               {"eq", Op::equal},
                                               {"eqcase", Op::equal},
                                               {"eqwild", Op::equal},
                                               {"neq", Op::unequal},
                                               {"neqcase", Op::unequal},
                                               {"neqwild", Op::unequal},
                                               {"lt", Op::less},
                                               {"lte", Op::at_most},
                                               {"gt", Op::greater},
                                               {"gte", Op::at_least},
                                               {"redand", Op::all_ones},
                                               {"redor", Op::any_one},
                                               {"redxor", Op::parity},
                                               {"countones", Op::count_ones},
                                               {"cond", Op::choose},
                                               {"condbound", Op::choose}};
  if (const auto found = plain.find(kind); found != plain.end()) return {.op = found->second};
  const auto found = kind.ends_with('s') ? plain.find(kind.substr(0, kind.size() - 1)) : plain.end();
  return found == plain.end() ? Operation{} : Operation{.op = found->second, .is_signed = true};
}

// What only checks or prints, and declarations. A file's contents are among the values that variables start with.
bool has_no_effect(const SyntaxNode& node) {
  return node.is("var", "typedef", "func", "task", "modport", "display", "stop", "finish", "assert", "assertintrinsic",
                 "cover", "restrict", "readmem", "jumplabel", "comment", "pragma", "final", "sentree", "property") ||
         (node.is_assignment() && node.children[0].is("creset")) || node.is("creset");
}

bool is_statement(const SyntaxNode& node) {
  return has_no_effect(node) || node.is_assignment() ||
         node.is("begin", "if", "case", "loop", "jumpblock", "jumpgo", "taskref", "stmtexpr");
}

// A constant's bits, and which of them are neither x nor z.
std::pair<Wide, Wide> bits_and_known(const SyntaxNode& node) {
  const std::size_t base = node.name.find_first_of("hb");
  if (base == std::string::npos) return {};
  const int digit_bits = node.name[base] == 'h' ? 4 : 1;
  const Wide whole_digit = power_of_two(digit_bits) - 1;
  Wide bits, unknown;
  for (const char digit : node.name.substr(base + 1)) {
    const std::optional<Wide> value = Wide::parse(std::string("0x") + digit);
    bits = (bits << digit_bits) | value.value_or(0);
    unknown = (unknown << digit_bits) | (value ? 0 : whole_digit);
  }
  return {bits, -unknown - 1};
}

// Walks Verilator's tree once for each instance, and turns its many kinds of node into the few of Op. What it does not
// understand becomes an unknown term, which keeps its operands for the dataflow but rules out the interpreter.
class Flattener {
 public:
  Flattener(const SyntaxTree& tree, const fs::path& wrapper_file) : tree_(tree), scopes_(tree, wrapper_file, flat_) {}

  FlatDesign run() && {
    for (const auto& [node, scope] : scopes_.packages) add_items(*node, *scope);
    const SyntaxNode& top = *tree_.modules().at(0);
    add_items(top, scopes_.open(top, wrapper_module, nullptr));
    return std::move(flat_);
  }

 private:
  template <class... Operands>
  Term make(Op op, int bits, const SyntaxNode& node, Operands... operands) {
    if (++flat_.terms > most_flat_terms) throw InputError("the design has too many statements to trace");
    flat_.is_complete &= op != Op::unknown;
    Term term{.op = op, .bits = bits, .origin = scopes_.origin_of(node)};
    (term.operands.push_back(std::move(operands)), ...);
    return term;
  }

  Term reference(int variable, const SyntaxNode& node) {
    Term term = flat_.reference(variable);
    term.origin = scopes_.origin_of(node);
    return term;
  }

  void add_process(Process::Kind kind, Term body) {
    flat_.processes.push_back({.kind = kind, .body = std::move(body)});
  }

  void add_items(const SyntaxNode& holder, NameScope& scope) {
    for (const SyntaxNode& node : holder.children) {
      if (node.is("begin")) {
        add_items(node, node.name.empty() ? scope : *scope.children.at(node.name));
      } else if (node.is("instance")) {
        add_instance(node, scope);
      } else if (node.is("always")) {
        add_always(node, scope);
      } else if (node.is("contassign")) {
        add_process(Process::Kind::continuous, statement(node, scope));
      } else if (node.is("initial", "initialstatic")) {
        // What is not understood here is among the values that variables start with.
        const bool was_complete = flat_.is_complete;
        add_process(Process::Kind::initial, block(node.children, node, scope));
        flat_.is_complete = was_complete;
      } else if (node.is("var")) {
        add_first_value(node, scope);
      }
    }
  }

  void add_first_value(const SyntaxNode& node, NameScope& scope) {
    if (node.children.empty() || !scope.variables.contains(node.name)) return;
    const SyntaxNode& value = node.children.back();
    // Verilator has put the value of a plain parameter wherever it is used.
    const bool is_used_up = node.is_parameter && tree_.type_of(node).bits <= 32;
    if (is_used_up || !value.is("const", "initarray")) return;
    const bool was_complete = flat_.is_complete;
    Term first = value_for(node, value, scope);
    flat_.is_complete = was_complete;
    if (first.is(Op::unknown)) return;
    add_process(Process::Kind::initial,
                make(Op::assign, 0, node, std::move(first), reference(scope.variables.at(node.name), node)));
  }

  void add_instance(const SyntaxNode& node, NameScope& scope) {
    flat_.is_complete &= node.target != nullptr && !range_in(node);
    if (node.target == nullptr) return;
    NameScope& inner = *scope.children.at(node.name);
    for (const SyntaxNode& port : node.children) {
      if (!port.is("port") || port.target == nullptr || port.children.empty()) continue;
      const SyntaxNode& connected = port.children[0];
      const auto variable = inner.variables.find(port.target->name);
      if (variable == inner.variables.end()) {
        if (NameScope* interface = NameScopes::follow(connected.name, scope); interface && connected.is("varref"))
          inner.children[port.target->name] = interface;
        continue;
      }
      Term from = expression(connected, scope);
      Term to = reference(variable->second, port);
      if (port.direction == "output") std::swap(from, to);
      add_process(Process::Kind::continuous, make(Op::assign, 0, port, std::move(from), std::move(to)));
    }
    add_items(*node.target, inner);
  }

  void add_always(const SyntaxNode& node, NameScope& scope) {
    Process process{.kind = Process::Kind::combinational, .body = block(node.children, node, scope)};
    if (node.children.size() == 1 && node.children[0].is("contassign")) process.kind = Process::Kind::continuous;
    for (const SyntaxNode& list : node.children) {
      for (const SyntaxNode& item : list.is("sentree") ? SyntaxNodes(list.children) : SyntaxNodes()) {
        if (item.children.empty() || (item.edge != "POS" && item.edge != "NEG")) continue;
        process.kind = Process::Kind::clocked;
        process.edges.push_back({.signal = expression(item.children[0], scope), .rises = item.edge == "POS"});
      }
    }
    flat_.processes.push_back(std::move(process));
  }

  Term block(SyntaxNodes nodes, const SyntaxNode& holder, NameScope& scope, Op op = Op::block) {
    Term term = make(op, 0, holder);
    for (const SyntaxNode& node : nodes) {
      if (!has_no_effect(node)) term.operands.push_back(statement(node, scope));
    }
    return term;
  }

  Term statement(const SyntaxNode& node, NameScope& scope) {
    const SyntaxNodes children = node.children;
    if (node.is_assignment()) {
      return make(node.is("assigndly") ? Op::delay : Op::assign, 0, node, value_for(children[1], children[0], scope),
                  expression(children[1], scope));
    }
    if (node.is("begin", "stmtexpr", "initialstatic"))
      return block(children, node, node.name.empty() ? scope : *scope.children.at(node.name));
    if (node.is("if")) return branch(node, scope);
    if (node.is("case")) return cases(node, scope);
    if (node.is("loop")) return block(children, node, scope, Op::loop);
    if (node.is("looptest")) return make(Op::loop_test, 0, node, expression(children[0], scope));
    if (node.is("jumpblock")) return block(children, node, scope, Op::jump_block);
    if (node.is("jumpgo")) return make(Op::jump, 0, node);
    return node.is("taskref", "funcref") ? call(node, scope) : make(Op::unknown, 0, node);
  }

  // The XML dump has a block for each arm. The JSON dump marks the statements of the second.
  Term branch(const SyntaxNode& node, NameScope& scope) {
    const SyntaxNodes arms = SyntaxNodes(node.children).subspan(1);
    const auto in_second = [&](const SyntaxNode& arm) {
      return arm.detail.ends_with("else") || (arm.line == 0 && &arm != arms.data());
    };
    const auto split_at = static_cast<std::size_t>(std::ranges::find_if(arms, in_second) - arms.begin());
    return make(Op::branch, 0, node, expression(node.children[0], scope), block(arms.first(split_at), node, scope),
                block(arms.subspan(split_at), node, scope));
  }

  // As a chain of branches, which is built from its end.
  Term cases(const SyntaxNode& node, NameScope& scope) {
    Term chain = make(Op::block, 0, node);
    for (const bool defaults : {true, false}) {
      for (auto item = node.children.rbegin(); item != node.children.rend(); ++item) {
        const SyntaxNodes parts = item->children;
        const auto labels = static_cast<std::size_t>(std::ranges::find_if(parts, is_statement) - parts.begin());
        if (!item->is("caseitem") || defaults != (labels == 0)) continue;
        Term body = block(parts.subspan(labels), *item, scope);
        if (defaults) {
          chain = std::move(body);
          continue;
        }
        Term test = matches(node.children[0], parts[0], scope);
        for (const SyntaxNode& label : parts.subspan(1, labels - 1))
          test = make(Op::bit_or, 1, label, std::move(test), matches(node.children[0], label, scope));
        chain = make(Op::branch, 0, *item, std::move(test), std::move(body), std::move(chain));
      }
    }
    return chain;
  }

  Term matches(const SyntaxNode& subject, const SyntaxNode& label, NameScope& scope) {
    Term value = expression(subject, scope);
    if (const int bits = value.bits; has_digit(label, 'z') || has_digit(label, 'x'))
      value = make(Op::bit_and, bits, label, std::move(value), constant(bits_and_known(label).second, bits, label));
    return make(Op::equal, 1, label, std::move(value), expression(label, scope));
  }

  // Each call gets a copy of the body and of its variables.
  Term call(const SyntaxNode& node, NameScope& scope) {
    const auto [function, home] = scopes_.function_of(node, scope);
    if (function == nullptr || depth_ == deepest_call) return operation(node, scope);
    NameScope& inner = scopes_.open(*function, "", home);
    Term body = make(Op::block, 0, node);
    std::vector<Term> results;
    auto argument = node.children.begin();
    for (const SyntaxNode& port : function->children) {
      if (!port.is("var") || port.direction.empty() || port.name == function->name) continue;
      if (argument == node.children.end() || argument->children.empty() || !inner.variables.contains(port.name))
        return operation(node, scope);
      const SyntaxNode& given = (argument++)->children[0];
      const Term outer = expression(given, scope);
      const Term own = reference(inner.variables.at(port.name), given);
      if (port.direction != "output") body.operands.push_back(make(Op::assign, 0, given, outer, own));
      if (port.direction != "input") results.push_back(make(Op::assign, 0, given, own, outer));
    }
    ++depth_;
    body.operands.push_back(block(function->children, *function, inner));
    --depth_;
    std::ranges::move(results, std::back_inserter(body.operands));
    const auto result = inner.variables.find(function->name);
    if (result == inner.variables.end()) return body;
    return make(Op::call, flat_.variables[result->second].bits, node, std::move(body), reference(result->second, node));
  }

  Term constant(const Wide& value, int bits, const SyntaxNode& node) {
    if (bits > chunk_bits) {
      const int low_bits = bits / 2;
      return make(Op::concat, bits, node, constant(value >> low_bits, bits - low_bits, node),
                  constant(value, low_bits, node));
    }
    Term term = make(Op::constant, bits, node);
    term.constant = static_cast<Uint128>(static_cast<Int128>(value & (power_of_two(bits) - 1)));
    return term;
  }

  // The items of an array's value, from the lowest index up.
  Term table(const SyntaxNode& node, const DataType& type, NameScope& scope) {
    const auto is_item = [](const SyntaxNode& item) { return item.is("inititem") && item.children.size() == 1; };
    if (std::ssize(node.children) != type.size() || !std::ranges::all_of(node.children, is_item))
      return make(Op::unknown, type.bits, node);
    Term items = make(Op::concat, type.bits, node);
    for (auto item = node.children.rbegin(); item != node.children.rend(); ++item)
      items.operands.push_back(expression(item->children[0], scope));
    return items;
  }

  // The XML dump gives the value of an array no type, so it takes that of its target.
  Term value_for(const SyntaxNode& target, const SyntaxNode& node, NameScope& scope) {
    return node.is("initarray") ? table(node, tree_.type_of(target), scope) : expression(node, scope);
  }

  Term expression(const SyntaxNode& node, NameScope& scope) {
    const DataType& type = tree_.type_of(node);
    if (node.is_reference()) {
      const int variable = scopes_.variable_of(node, scope);
      return variable >= 0 ? reference(variable, node) : make(Op::unknown, type.bits, node);
    }

    if (node.is("funcref")) return call(node, scope);
    if (node.is("initarray")) return table(node, type, scope);
    if (node.is("eqwild")) return matches(node.children.at(0), node.children.at(1), scope);
    if (node.is("signed", "unsigned", "arg") && node.children.size() == 1) return expression(node.children[0], scope);
    Term term = node.is("const")                           ? constant(bits_and_known(node).first, type.bits, node)
                : node.is_select() || node.is("replicate") ? selection(node, scope)
                                                           : operation(node, scope);
    term.has_signed_type = type.is_signed;
    // The value of a genvar has the place of its loop.
    for (Term& operand : term.operands) {
      if (operand.is(Op::constant) && operand.origin.whole_line() < term.origin.whole_line())
        operand.origin = term.origin;
    }
    return term;
  }

  Term selection(const SyntaxNode& node, NameScope& scope) {
    const int bits = tree_.type_of(node).bits;
    Term term = make(node.is_select() ? Op::select : Op::replicate, bits, node, expression(node.children.at(0), scope));
    if (node.is("replicate")) {
      term.stride = bits / std::max(term.operands[0].bits, 1);
      return term;
    }
    term.operands.push_back(expression(node.children[1], scope));
    term.is_element = node.is("arraysel");
    if (term.is_element) term.stride = bits;
    return term;
  }

  Term operation(const SyntaxNode& node, NameScope& scope) {
    const Operation known = operation_of(node.kind);
    Term term = make(known.op, tree_.type_of(node).bits, node);
    term.is_signed = known.is_signed;
    for (const SyntaxNode& child : node.children) term.operands.push_back(expression(child, scope));
    return term;
  }

  const SyntaxTree& tree_;
  FlatDesign flat_;
  NameScopes scopes_;
  int depth_ = 0;
};

}  // namespace

int FlatDesign::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      variables, [&](const Variable& variable) { return variable.name == name && variable.scope == wrapper_module; });
  return found == variables.end() ? -1 : static_cast<int>(found - variables.begin());
}

Term FlatDesign::reference(int variable) const {
  const Variable& named = variables.at(variable);
  return {.op = Op::variable, .bits = named.bits, .has_signed_type = named.is_signed, .variable = variable};
}

FlatDesign flatten(const Design& design) {
  const std::string wrapper = wrapper_source(design, true, true);
  const fs::path file = cache_entry(Shelf::texts, digest_of(wrapper)) / "bitexact_wrapper.sv";
  if (digest_of_file(file) != digest_of(wrapper)) write_file(file, wrapper);
  Sources sources = design.sources;
  sources.files.push_back(file);
  sources.top = wrapper_module;
  sources.parameters.clear();
  sources.extra_tops.clear();
  sources.interfaces.clear();
  sources.verilator_args.insert(sources.verilator_args.end(), {"-Wno-lint", "-Wno-ENUMVALUE", "-Wno-BLKANDNBLK"});
  const SyntaxTree tree = syntax_tree_of(sources);
  FlatDesign flat = Flattener(tree, file).run();
  for (std::string& name : flat.files) name = (design.sources.folder / name).lexically_normal();
  return flat;
}

std::vector<int> port_variables(const Design& design, const FlatDesign& flat) {
  std::vector<int> variables;
  for (const WrapperPort& port : port_list(design.binding, true)) variables.push_back(flat.find(port.name));
  return variables;
}

Origin origin_of(const Design& design, const FlatDesign& flat, const NetlistLines::value_type& line) {
  const auto file = std::ranges::find(flat.files, (design.sources.folder / line.first).lexically_normal().string());
  return {.file = static_cast<int>(file - flat.files.begin()), .line = line.second};
}

}  // namespace bitexact
