// Each process is walked once. Its loops are unrolled only if it writes a variable that something else writes too. A
// function or a task is walked at its first call with each set of constant arguments, and what it writes is then
// entered for each process that calls it so. A write or a call by a hierarchical name is put aside until the walk is
// over, and is then followed from each instance of the module that has it.
#include "tb/dut/meaning/driver_table.hpp"

#include "tb/dut/meaning/loop_counters.hpp"
#include "tb/dut/meaning/unroller.hpp"
#include "tb/dut/probe.hpp"

namespace bitexact::meaning {
namespace {

// The processes that need unrolling share the first count of rounds, but each has at least the second.
constexpr int rounds_of_design = 1 << 17, least_rounds = 128;

bool is_initial(const SyntaxNode* process) { return process != nullptr && process->is("initial", "initialstatic"); }

// What an assignment or an instance's port drives. Null for any other node.
const SyntaxNode* driven_by(const SyntaxNode& node) {
  if (node.is_assignment()) return &node.children[1];
  const bool gives = node.direction == "output" || node.direction == "inout";
  return node.is("port") && gives && !node.children.empty() ? &node.children[0] : nullptr;
}

class DriverFinder {
 public:
  DriverFinder(const SyntaxTree& tree, const BitLayout& layout, Hierarchy& hierarchy, TreeText& text,
               const Overruns& overruns)
      : tree_(tree), layout_(layout), hierarchy_(hierarchy), overruns_(overruns), routines_(tree, hierarchy, text) {}

  DriverTable find() && {
    survey(tree_.root, tree_.root);
    walk_processes();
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
  struct Write {
    const SyntaxNode* target = nullptr;  // A reference, or a call that has a path.
    std::string path;                    // Of the target's scope. Empty if it is in sight.
    Driver driver;
  };

  using Followed = std::set<const std::vector<Write>*>;

  struct Context {
    const SyntaxNode* scope = nullptr;    // A module, a package or a generate block.
    const SyntaxNode* process = nullptr;  // Null in a routine.
    const SyntaxNode* routine = nullptr;
    Unroller* unroller = nullptr;
    Followed* followed = nullptr;  // The writes of the routines that it has called so far.
  };

  // Lists the processes, and counts the writers of each variable.
  void survey(const SyntaxNode& node, const SyntaxNode& scope) {
    if (node.is("final")) return;
    if (node.is("instance")) visit_copies(node, {.scope = &scope});
    const bool is_wire = node.is("always") && node.children.size() == 1 && node.children[0].is("contassign");
    const bool is_process = !is_wire && node.is("always", "initial", "initialstatic", "contassign", "port");
    if (is_process) processes_.push_back({.scope = &scope, .process = &node});
    if (!is_process && !node.is("func", "task")) {
      const bool is_scope = node.is("module", "iface", "package", "begin");
      for (const SyntaxNode& child : node.children) survey(child, is_scope ? node : scope);
      return;
    }
    node.for_each([&](const SyntaxNode& inner) {
      if (const SyntaxNode* step = step_of_loop(inner)) table_.counters.insert(step->children[1].target);
      if (driven_by(inner) == nullptr || is_initial(&node)) return;
      for (const SyntaxNode* part : parts_of(*driven_by(inner))) {
        const SyntaxNode& reference = base_of(*part);
        if (reference.is("varxref")) far_names_.insert(reference.name);
        if (first_writers_.try_emplace(reference.target, &node).first->second != &node)
          shared_.insert(reference.target);
      }
    });
  }

  bool shares_a_variable(const SyntaxNode& process) {
    const auto is_shared = [&](const SyntaxNode* part) {
      const SyntaxNode& reference = base_of(*part);
      return far_names_.contains(reference.name) ||
             (shared_.contains(reference.target) && !table_.counters.contains(reference.target));
    };
    return !is_initial(&process) && process.contains([&](const SyntaxNode& node) {
      if (is_call(node)) return routines_.may_write(node.name);
      return driven_by(node) != nullptr && std::ranges::any_of(parts_of(*driven_by(node)), is_shared);
    });
  }

  void walk_processes() {
    const auto needs_rounds = [&](const Context& context) {
      const auto takes_rounds = [](const SyntaxNode& node) { return node.is("loop") || is_call(node); };
      return context.process->contains(takes_rounds) && shares_a_variable(*context.process);
    };
    const int sharers = std::max(1, static_cast<int>(std::ranges::count_if(processes_, needs_rounds)));
    const int share = std::max(least_rounds, rounds_of_design / sharers);
    for (Context context : processes_) {
      const SyntaxNode& process = *context.process;
      rounds_ = needs_rounds(context) ? share : 0;
      Unroller unroller(tree_, routines_, *context.scope, rounds_);
      Followed followed;
      context.unroller = &unroller;
      context.followed = &followed;
      if (process.is("port")) visit_port(process, context);
      unroller.walk(process, [&](const SyntaxNode& statement) { visit(statement, context); });
    }
    rounds_ = rounds_of_design;  // For the routines that are called from afar.
  }

  void visit(const SyntaxNode& statement, const Context& context) {
    if (statement.is_assignment()) return visit_assignment(statement, context);
    if (!is_initial(context.process) && routines_.may_write(statement.name)) visit_call(statement, context);
  }

  // The probe leaves the top's inputs open, but the harness will not.
  void visit_port(const SyntaxNode& port, const Context& context) {
    if (port.direction == "input" && context.scope->name != probe_module)
      table_.connections[port.target].push_back(&port);
    if (const SyntaxNode* driven = driven_by(port)) add(*driven, {.statement = &port}, context);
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
    const bool is_tie = context.process != nullptr && context.process->is("initial") &&
                        tree_.spot_of(*context.process) == tree_.spot_of(assignment);
    if (assignment.is("contassign") || is_tie) kind = Driver::Kind::continuous;
    if (is_tie || !is_initial(context.process))
      return add(assignment.children[1], {.kind = kind, .statement = &assignment}, context);
    table_.initial_assignments.push_back(&assignment);
    if (context.process->is("initialstatic")) table_.initialisers.push_back(&assignment);
  }

  void visit_call(const SyntaxNode& call, const Context& context) {
    const auto [routine, path] = routines_.callee_of(call, *context.scope);
    const Driver by_call{.kind = Driver::Kind::blocking, .statement = &call, .routine = context.routine};
    if (routine == nullptr) {
      for (const SyntaxNode* part : parts_of(call)) context.unroller->forget(base_of(*part).target);
      if (!path.empty()) note({.target = &call, .path = path, .driver = by_call}, context);
      return;
    }
    const Unroller::Known arguments = context.unroller->arguments_of(call, *routine);
    for (const SyntaxNode* output : outputs_of(call, *routine)) {
      add(*output, by_call, context);
      for (const SyntaxNode* part : parts_of(*output)) context.unroller->forget(base_of(*part).target);
    }
    if (open_routines_.contains(routine)) return;
    const std::vector<Write>& writes = writes_of(*routine, arguments);
    const bool is_new = context.followed->insert(&writes).second;
    for (Write write : writes) {
      context.unroller->forget(write.target->target);
      write.driver.call = &call;
      if (is_new) note(std::move(write), context);
    }
  }

  // Beyond its own variables. Once the rounds are used up, all calls count as one whose arguments are not known.
  const std::vector<Write>& writes_of(const SyntaxNode& routine, Unroller::Known arguments) {
    if (rounds_-- <= 0) {
      for (auto& [formal, value] : arguments) value.reset();
    }
    const auto [writes, is_new] = routine_writes_.try_emplace({&routine, arguments});
    if (!is_new) return writes->second;
    routine.for_each([&](const SyntaxNode& node) {
      if (node.is("var")) routine_variables_.insert(&node);
    });
    const SyntaxNode* scope = routines_.scope_around(routine);
    Unroller unroller(tree_, routines_, *scope, rounds_, std::move(arguments));
    Followed followed;
    const Context context{.scope = scope, .routine = &routine, .unroller = &unroller, .followed = &followed};
    open_routines_[&routine] = &writes->second;
    unroller.walk(routine, [&](const SyntaxNode& statement) { visit(statement, context); });
    open_routines_.erase(&routine);
    return writes->second;
  }

  void add(const SyntaxNode& target, Driver driver, const Context& context) {
    driver.routine = context.routine;
    for (Write& write : writes_to(target, driver, context.unroller)) note(std::move(write), context);
  }

  std::vector<Write> writes_to(const SyntaxNode& target, Driver driver, Unroller* unroller) {
    const auto index_of = [&](const SyntaxNode& index) { return unroller->index_of(index); };
    std::vector<Write> writes;
    for (const SyntaxNode* part : parts_of(target)) {
      const SyntaxNode& reference = base_of(*part);
      kinds_[{reference.target, reference.target == nullptr ? reference.name : ""}].insert(driver.kind);
      if (routine_variables_.contains(reference.target)) continue;
      driver.bits = unroller != nullptr ? layout_.bits_of(*part, index_of) : layout_.bits_of(*part);
      if (overruns_.of_references.contains(&reference) && overruns_.of_references.at(&reference).index) {
        const bool is_guarded = driver.statement->is_assignment() && driver.kind != Driver::Kind::continuous;
        if (!is_guarded && may_wrap(*part, unroller)) table_.strays.push_back(&reference);
        continue;
      }
      writes.push_back(
          {.target = &reference, .path = reference.is("varxref") ? reference.detail : "", .driver = driver});
    }
    return writes;
  }

  // Whether indices that are outside their ranges may select something, once Verilator has cut them.
  bool may_wrap(const SyntaxNode& part, Unroller* unroller) const {
    const auto cut_index_of = [&](const SyntaxNode& index) -> std::optional<std::int64_t> {
      const std::optional<Wide> bits = unroller != nullptr ? unroller->constant_bits(index) : constant_of(index, false);
      return bits ? std::optional(static_cast<std::int64_t>(*bits)) : std::nullopt;
    };
    const Bits bits = layout_.bits_of(part, cut_index_of);
    return bits.low < bits.end;
  }

  void note(Write write, const Context& context) {
    if (context.routine != nullptr) return open_routines_.at(context.routine)->push_back(std::move(write));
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
    for (Write write : writes_of(*routine, {})) {
      write.driver.process = call.driver.process;
      write.driver.from = call.driver.from;
      write.driver.call = call.driver.call != nullptr ? call.driver.call : call.target;
      follow(write, there);
    }
  }

  void add_far(const Scope* owner, Variable variable, const Driver& driver) {
    const auto [entry, is_new] = far_entries_.try_emplace({owner, variable}, table_.entries.size());
    if (is_new) table_.entries.push_back({.variable = variable, .drivers = near_drivers(owner, variable)});
    table_.entries[entry->second].drivers.push_back(driver);
  }

  // Those in the variable's module, and what its instance connects to it if it is an input.
  std::vector<Driver> near_drivers(const Scope* owner, Variable variable) const {
    std::vector<Driver> drivers = table_.drivers_of(variable);
    if (owner == nullptr || owner->instance == nullptr || variable->direction != "input") return drivers;
    for (const SyntaxNode& port : owner->instance->children) {
      if (port.target == variable && !port.children.empty())
        drivers.push_back({.process = &port, .statement = &port, .bits = {.end = layout_.width_of(*variable)}});
    }
    return drivers;
  }

  const SyntaxTree& tree_;
  const BitLayout& layout_;
  Hierarchy& hierarchy_;
  const Overruns& overruns_;
  Routines routines_;
  DriverTable table_;
  std::vector<Context> processes_;
  std::map<Variable, const SyntaxNode*> first_writers_;
  std::set<Variable> shared_;
  std::set<std::string> far_names_;  // Of what is written by a hierarchical name.
  int rounds_ = 0;                   // What the process that is being walked has left.
  std::map<std::pair<Variable, std::string>, std::set<Driver::Kind>> kinds_;  // The name, of a variable from afar.
  std::set<Variable> routine_variables_;
  std::map<std::pair<const SyntaxNode*, Unroller::Known>, std::vector<Write>> routine_writes_;
  std::map<const SyntaxNode*, std::vector<Write>*> open_routines_;  // Those that are being walked.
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

DriverTable find_drivers(const SyntaxTree& tree, const BitLayout& layout, Hierarchy& hierarchy, TreeText& text,
                         const Overruns& overruns) {
  return DriverFinder(tree, layout, hierarchy, text, overruns).find();
}

}  // namespace bitexact::meaning
