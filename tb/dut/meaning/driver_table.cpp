// The tree is walked once. A function or a task is walked at its first call, and what it writes is then entered for
// each process that calls it. A write or a call by a hierarchical name is put aside until the walk is over, and is then
// followed from each instance of the module that has it.
#include "tb/dut/meaning/driver_table.hpp"

#include "tb/dut/meaning/routines.hpp"
#include "tb/dut/probe.hpp"

namespace bitexact::meaning {
namespace {

bool is_label(const SyntaxNode& node) { return !node.type.empty() && !node.is_assignment() && !node.is("taskref"); }

// In `case (1'b1)` the labels choose.
bool has_varying_choice(const SyntaxNode& choice) {
  const auto varies = [](const SyntaxNode& node) { return node.is_reference() || is_call(node); };
  const auto has_varying_label = [&](const SyntaxNode& item) {
    const auto labels_end = std::ranges::find_if_not(item.children, is_label);
    return std::any_of(item.children.begin(), labels_end,
                       [&](const SyntaxNode& label) { return label.contains(varies); });
  };
  return !choice.children.at(0).is("const") || std::ranges::any_of(choice.children, has_varying_label);
}

// Of a `case` on a parameter, which the tree has not folded yet. Null if there is none, or a label is a pattern.
const SyntaxNode* chosen_item(const SyntaxNode& choice) {
  const std::optional<Wide> value = constant_of(choice.children[0], false);
  const SyntaxNode* by_default = nullptr;
  for (const SyntaxNode& item : choice.children) {
    if (!item.is("caseitem") || item.children.empty()) continue;
    if (!is_label(item.children[0])) by_default = &item;
    for (const SyntaxNode& label : item.children) {
      if (!is_label(label)) break;
      const std::optional<Wide> match = constant_of(label, false);
      if (!value || !match) return nullptr;
      if (*match == *value) return &item;
    }
  }
  return by_default;
}

class DriverFinder {
 public:
  DriverFinder(const SyntaxTree& tree, const BitLayout& layout, Hierarchy& hierarchy, TreeText& text)
      : tree_(tree), layout_(layout), hierarchy_(hierarchy), routines_(tree, hierarchy, text) {}

  DriverTable find() && {
    LoopCounters loops(tree_);
    visit(tree_.root, {.scope = &tree_.root, .loops = &loops});
    std::set<const SyntaxNode*> scopes;
    for (const auto& [scope, writes] : far_writes_) scopes.insert(scope);
    hierarchy_.for_each_scope_of(scopes, [&](const Scope& scope) {
      for (Write write : far_writes_.at(scope.node)) {
        write.driver.from = &scope;
        follow(write, scope);
      }
    });
    for (DriverTable::Entry& entry : table_.entries)
      std::ranges::stable_sort(entry.drivers, {}, [](const Driver& driver) { return driver.bits.low; });
    for (const auto& [name, kinds] : kinds_)
      table_.mixes_assignments |= kinds.size() > 1 && kinds.contains(Driver::Kind::nonblocking);
    return std::move(table_);
  }

 private:
  struct Context {
    const SyntaxNode* scope = nullptr;    // A module, a package or a generate block.
    const SyntaxNode* process = nullptr;  // Null in a routine.
    const SyntaxNode* routine = nullptr;
    LoopCounters* loops = nullptr;
    const std::set<Variable>* looping = nullptr;  // In a loop, what may differ from one round to the next.
    bool always_runs = true;                      // No condition picks among the rounds of a loop around it.
  };

  struct Write {
    const SyntaxNode* target = nullptr;  // A reference, or a call that has a path.
    std::string path;                    // Of the target's scope. Empty if it is in sight.
    Driver driver;
  };

  void visit(const SyntaxNode& node, Context context) {
    if (node.is("func", "task", "final") || (node.is("initialstatic") && context.routine != nullptr)) return;
    if (node.is("case") && !has_varying_choice(node)) {
      if (const SyntaxNode* item = chosen_item(node)) visit(*item, context);
      return;
    }
    if (node.is("always", "initial", "initialstatic", "contassign", "port")) context.process = &node;
    const bool runs = context.process != nullptr || context.routine != nullptr;
    if (!runs && node.is("module", "iface", "package", "begin")) context.scope = &node;
    if (const SyntaxNode* step = step_of_loop(node)) table_.counters.insert(step->children[1].target);
    if (node.is("instance")) visit_copies(node, context);
    if (node.is("port")) visit_port(node, context);
    if (runs && node.is_assignment()) visit_assignment(node, context);
    if (runs && is_call(node) && !is_initial(context) && routines_.may_write(node.name)) visit_call(node, context);
    context.always_runs &=
        !node.is("jumpblock") && !(context.looping != nullptr && picks_rounds(node, *context.looping));
    std::set<Variable> looping;
    if (context.looping == nullptr && node.is("while", "loop")) {
      looping = changed_by(node);
      context.looping = &looping;
    }
    context.loops->visit_children(node, [&](const SyntaxNode& child) { visit(child, context); });
  }

  // With the arguments of its calls, which may be outputs.
  static std::set<Variable> changed_by(const SyntaxNode& loop) {
    std::set<Variable> changed;
    loop.for_each([&](const SyntaxNode& node) {
      if (!node.is("arg") && !(node.is("assign") && node.is_assignment())) return;
      for (const SyntaxNode* part : parts_of(node.is("arg") ? node : node.children[1]))
        changed.insert(base_of(*part).target);
    });
    return changed;
  }

  static bool picks_rounds(const SyntaxNode& statement, const std::set<Variable>& looping) {
    const auto differs = [&](const SyntaxNode& node) {
      return is_call(node) || (node.is_reference() && looping.contains(node.target));
    };
    return statement.is("case") || (statement.is("if") && statement.children.at(0).contains(differs));
  }

  static bool is_initial(const Context& context) {
    return context.process != nullptr && context.process->is("initial", "initialstatic");
  }

  // The probe leaves the top's inputs open, but the harness will not.
  void visit_port(const SyntaxNode& port, const Context& context) {
    if (port.direction == "input" && context.scope->name != probe_module)
      table_.connections[port.target].push_back(&port);
    if (port.direction == "output" && !port.children.empty()) add(port.children[0], {.statement = &port}, context);
  }

  // In an array of instances, what is only as wide as a port is connected to each of them.
  void visit_copies(const SyntaxNode& instance, Context context) {
    const auto [left, right] = range_in(instance).value_or(std::pair(0, 0));
    context.process = &instance;
    for (const SyntaxNode& port : instance.children) {
      if (left != right && port.direction == "output" && port.target != nullptr && !port.children.empty() &&
          layout_.width_of(port.children[0]) == layout_.width_of(*port.target))
        add(port.children[0], {.statement = &port}, context);
    }
  }

  void visit_assignment(const SyntaxNode& assignment, const Context& context) {
    Driver::Kind kind = assignment.is("assigndly") ? Driver::Kind::nonblocking : Driver::Kind::blocking;
    // Verilator makes an initial block of a wire's constant, and leaves the two in one place.
    const bool is_tie = is_initial(context) && context.process->is("initial") &&
                        tree_.spot_of(*context.process) == tree_.spot_of(assignment);
    if (assignment.is("contassign") || is_tie) kind = Driver::Kind::continuous;
    if (is_tie || !is_initial(context))
      return add(assignment.children[1], {.kind = kind, .statement = &assignment}, context);
    table_.initial_assignments.push_back(&assignment);
    if (context.process->is("initialstatic")) table_.initialisers.push_back(&assignment);
  }

  void visit_call(const SyntaxNode& call, const Context& context) {
    const auto [routine, path] = routines_.callee_of(call, *context.scope);
    const Driver by_call{.kind = Driver::Kind::blocking, .statement = &call, .routine = context.routine};
    if (!path.empty()) return note({.target = &call, .path = path, .driver = by_call}, context);
    if (routine == nullptr || routine == context.routine) return;
    for (const SyntaxNode* output : outputs_of(call, *routine)) add(*output, by_call, context);
    const SyntaxNode* caller = context.routine != nullptr ? context.routine : context.process;
    if (!followed_calls_.emplace(caller, routine).second) return;
    for (Write write : writes_of(*routine)) {
      write.driver.call = &call;
      note(std::move(write), context);
    }
  }

  // Beyond its own variables.
  const std::vector<Write>& writes_of(const SyntaxNode& routine) {
    const auto [writes, is_new] = routine_writes_.try_emplace(&routine);
    if (!is_new) return writes->second;
    routine.for_each([&](const SyntaxNode& node) {
      if (node.is("var")) routine_variables_.insert(&node);
    });
    LoopCounters loops(tree_);
    const Context context{.scope = routines_.scope_around(routine), .routine = &routine, .loops = &loops};
    loops.visit_children(routine, [&](const SyntaxNode& statement) { visit(statement, context); });
    return writes->second;
  }

  void add(const SyntaxNode& target, Driver driver, const Context& context) {
    driver.routine = context.routine;
    for (Write& write : writes_to(target, driver, context.always_runs ? context.loops : nullptr))
      note(std::move(write), context);
  }

  std::vector<Write> writes_to(const SyntaxNode& target, Driver driver, const LoopCounters* loops) {
    std::vector<Write> writes;
    for (const SyntaxNode* part : parts_of(target)) {
      const SyntaxNode& reference = base_of(*part);
      kinds_[{reference.target, reference.target == nullptr ? reference.name : ""}].insert(driver.kind);
      if (routine_variables_.contains(reference.target)) continue;
      for (const Bits& bits : layout_.bits_of(*part, loops)) {
        // With one element, a pipeline's loop over all but the first may write nothing.
        const bool may_write_nothing = !bits.is_fixed && bits.end - bits.low == layout_.width_of(*part);
        driver.bits = may_write_nothing ? Bits{.is_fixed = false} : bits;
        writes.push_back(
            {.target = &reference, .path = reference.is("varxref") ? reference.detail : "", .driver = driver});
      }
    }
    return writes;
  }

  void note(Write write, const Context& context) {
    if (context.routine != nullptr) return routine_writes_.at(context.routine).push_back(std::move(write));
    write.driver.process = context.process;
    if (!write.path.empty()) return far_writes_[context.scope].push_back(std::move(write));
    if (write.target->target == nullptr) return;
    const auto [entry, is_new] = table_.own_entries.try_emplace(write.target->target, table_.entries.size());
    if (is_new) table_.entries.push_back({.variable = write.target->target});
    table_.entries[entry->second].drivers.push_back(write.driver);
  }

  // `scope` is where the write's names are looked up.
  void follow(const Write& write, const Scope& scope) {
    const SyntaxNode& target = *write.target;
    const Scope* there = write.path.empty() ? nullptr : hierarchy_.find(scope, write.path);
    if (is_call(target)) {
      if (there != nullptr) follow_call(write, scope, *there);
    } else if (write.path.empty()) {
      const Scope* owner = &scope;
      while (owner != nullptr && hierarchy_.declared(*owner->node, target.name, "var") != target.target)
        owner = owner->parent;
      if (target.target != nullptr) add_far(owner, target.target, write.driver);
    } else if (Variable variable = there != nullptr ? hierarchy_.declared(*there->node, target.name, "var") : nullptr) {
      add_far(there, variable, write.driver);
    } else {
      // Wherever the path leads, it leads to one place from one scope. The first reference stands for the variable.
      add_far(&scope, stand_ins_.try_emplace(write.path + "." + target.name, &target).first->second, write.driver);
    }
  }

  void follow_call(const Write& call, const Scope& here, const Scope& there) {
    const SyntaxNode* routine = hierarchy_.declared(*there.node, call.target->name, "func", "task");
    if (routine == nullptr) return;
    for (const SyntaxNode* output : outputs_of(*call.target, *routine)) {
      for (const Write& write : writes_to(*output, call.driver, nullptr)) follow(write, here);
    }
    if (!followed_far_calls_.emplace(call.driver.from, call.driver.process, &there, routine).second) return;
    for (Write write : writes_of(*routine)) {
      write.driver.process = call.driver.process;
      write.driver.from = call.driver.from;
      write.driver.call = call.driver.call != nullptr ? call.driver.call : call.target;
      follow(write, there);
    }
  }

  void add_far(const Scope* owner, Variable variable, const Driver& driver) {
    const auto [entry, is_new] = far_entries_.try_emplace({owner, variable}, table_.entries.size());
    if (is_new) table_.entries.push_back({.variable = variable, .drivers = table_.drivers_of(variable)});
    table_.entries[entry->second].drivers.push_back(driver);
  }

  const SyntaxTree& tree_;
  const BitLayout& layout_;
  Hierarchy& hierarchy_;
  Routines routines_;
  DriverTable table_;
  std::map<std::pair<Variable, std::string>, std::set<Driver::Kind>> kinds_;  // The name, of a variable from afar.
  std::set<Variable> routine_variables_;
  std::map<const SyntaxNode*, std::vector<Write>> routine_writes_;
  std::set<std::pair<const SyntaxNode*, const SyntaxNode*>> followed_calls_;  // A caller and a routine.
  std::set<std::tuple<const Scope*, const SyntaxNode*, const Scope*, const SyntaxNode*>> followed_far_calls_;
  std::map<const SyntaxNode*, std::vector<Write>> far_writes_;  // By the scope that they stand in.
  std::map<std::pair<const Scope*, Variable>, std::size_t> far_entries_;
  std::map<std::string, Variable> stand_ins_;
};

}  // namespace

const std::vector<Driver>& DriverTable::drivers_of(Variable variable) const {
  static const std::vector<Driver> none;
  const auto entry = own_entries.find(variable);
  return entry == own_entries.end() ? none : entries[entry->second].drivers;
}

DriverTable find_drivers(const SyntaxTree& tree, const BitLayout& layout, Hierarchy& hierarchy, TreeText& text) {
  return DriverFinder(tree, layout, hierarchy, text).find();
}

}  // namespace bitexact::meaning
