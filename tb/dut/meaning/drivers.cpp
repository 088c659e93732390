// Looks at what drives each signal. Verilator lets the last of two drivers win, where the standard gives an x or a
// race.
#include "tb/dut/meaning/hazards.hpp"
#include "tb/dut/meaning/live_logic.hpp"
#include "tb/dut/meaning/loop_counters.hpp"
#include "tb/dut/meaning/uses.hpp"

namespace bitexact {
namespace {

using Variable = const SyntaxNode*;

struct Driver {
  enum class Kind { continuous, blocking, nonblocking };
  Kind kind = Kind::continuous;
  const SyntaxNode* process = nullptr;    // An always block, a continuous assignment or an instance's port.
  const SyntaxNode* statement = nullptr;  // The assignment, or that port.
  const SyntaxNode* task = nullptr;       // Where the assignment is, if not in the process itself.
  bool always_runs = false;               // No condition picks among the rounds of a loop around it.
  bool is_fixed = true;                   // If not, it drives some of these bits, by an index that varies.
  std::int64_t low = 0, end = 0;
};

bool may_float(const SyntaxNode& node) {
  return has_digit(node, 'z') || node.is("bufif1", "pull", "strengthspec") || node.detail.starts_with("TRI");
}

// Gathers what may float. A z in a case's label or in a comparison drives nothing, and a parameter is copied to its
// uses.
void gather_floats(const SyntaxNode& node, std::vector<const SyntaxNode*>& floats) {
  if (may_float(node)) floats.push_back(&node);
  const bool has_patterns = node.is_parameter || node.is("caseitem", "eqwild", "neqwild", "eqcase", "neqcase");
  for (const SyntaxNode& child : node.children) {
    if (!has_patterns || !child.is("const")) gather_floats(child, floats);
  }
}

std::vector<const SyntaxNode*> floats_in(const SyntaxNode& node) {
  std::vector<const SyntaxNode*> floats;
  gather_floats(node, floats);
  return floats;
}

// `always @(reset)` beside a clocked block is how cell libraries model a global reset.
bool has_list_of_levels(const SyntaxNode& process) {
  const auto is_level = [](const SyntaxNode& node) {
    return node.is("senitem") && node.edge != "POS" && node.edge != "NEG" &&
           node.contains([](const SyntaxNode& part) { return part.is_reference(); });
  };
  return process.is("always") && process.contains(is_level);
}

// In `case (1'b1)` the labels choose.
bool has_varying_choice(const SyntaxNode& choice) {
  return !choice.children.at(0).is("const") || std::ranges::any_of(choice.children, [](const SyntaxNode& item) {
    if (!item.is("caseitem") || item.children.empty()) return false;
    const SyntaxNode& label = item.children.front();
    return !label.type.empty() && !label.is_assignment() && !label.is("const");
  });
}

bool is_clocked(const SyntaxNode& process) {
  return process.contains([](const SyntaxNode& node) { return node.edge == "POS" || node.edge == "NEG"; });
}

// A member of an unpacked struct that is in no array.
bool is_named_member(const SyntaxNode& part) {
  return part.is("structsel") && (part.children.front().is_reference() || is_named_member(part.children.front()));
}

class DriverChecker {
 public:
  explicit DriverChecker(const SyntaxTree& tree)
      : tree_(tree), has_tristates_(!floats_in(tree.root).empty()), loops_(tree) {
    collect(tree.root, nullptr, true, false);
  }

  void check(Hazards& hazards) {
    if (has_tristates_ && !shares_a_net()) find_lone_floats(hazards);
    for (const Variable variable : driven_in_order_) refuse_two_drivers(variable, drivers_.at(variable));
    for (const SyntaxNode* assignment : initialisers_) refuse_initialiser(*assignment);
    for (const SyntaxNode* assignment : initial_assignments_)
      hazards.confuses_gate_optimiser |= signal_read_by(*assignment) != nullptr;
    for (const auto& [name, kinds] : kinds_by_name_)
      hazards.confuses_gate_optimiser |= kinds.size() > 1 && kinds.contains(Driver::Kind::nonblocking);
  }

 private:
  void collect(const SyntaxNode& node, const SyntaxNode* process, bool always_runs, bool in_loop) {
    if (node.is("func", "task", "final")) return;
    if (node.is("case") && !has_varying_choice(node)) return;  // A parameter chooses, and that is not folded yet.
    if (node.is("always", "initial", "initialstatic", "contassign")) process = &node;
    if (const SyntaxNode* step = step_of_loop(node)) counters_.insert(step->children[1].target);
    if (node.is("port") && node.direction == "output" && !node.children.empty())
      add(node.children[0], {.process = &node, .statement = &node});
    if (node.is("port") && node.direction == "input" && has_tristates_) connections_[node.target].push_back(&node);
    if (node.is_assignment() && process != nullptr) {
      // Verilator makes an initial block of a wire's constant, and leaves the two in one place.
      const bool is_tie = process->is("initial") && tree_.spot_of(*process) == tree_.spot_of(node);
      const Driver::Kind kind = node.is("contassign") || is_tie ? Driver::Kind::continuous
                                : node.is("assigndly")          ? Driver::Kind::nonblocking
                                                                : Driver::Kind::blocking;
      if (process->is("initialstatic")) initialisers_.push_back(&node);
      if (process->is("initial", "initialstatic") && !is_tie) {
        initial_assignments_.push_back(&node);
      } else {
        add(node.children[1],
            {.kind = kind, .process = process, .statement = &node, .task = task_, .always_runs = always_runs});
      }
    }
    if (node.is("taskref") && process != nullptr && process->is("always")) collect_call(node, *process);
    always_runs &= !node.is("jumpblock") && !(in_loop && node.is("if", "case"));
    const SyntaxNode* outer_scope = scope_;
    const std::size_t outer_tasks = tasks_.size();
    if (process == nullptr && node.is("module", "iface", "begin")) {
      scope_ = &node;
      for (const SyntaxNode& child : node.children) {
        if (child.is("task")) tasks_.push_back(&child);
      }
    }
    in_loop |= node.is("while", "loop");
    loops_.visit_children(node, [&](const SyntaxNode& child) { collect(child, process, always_runs, in_loop); });
    scope_ = outer_scope;
    tasks_.resize(outer_tasks);
  }

  // What a task writes, beyond its own variables, is driven by the process that calls it.
  void collect_call(const SyntaxNode& call, const SyntaxNode& process) {
    const auto task = std::ranges::find(tasks_.rbegin(), tasks_.rend(), call.name, &SyntaxNode::name);
    if (task == tasks_.rend()) return;
    const SyntaxNode& body = **task;
    for (const SyntaxNode* output : outputs_of(call, body))
      add(*output, {.kind = Driver::Kind::blocking, .process = &process, .statement = &call, .task = task_});
    if (!followed_calls_.emplace(&process, &body).second) return;
    body.for_each([&](const SyntaxNode& node) {
      if (node.is("var")) task_variables_.insert(&node);
    });
    const SyntaxNode* outer_task = std::exchange(task_, &body);
    for (const SyntaxNode& statement : body.children) collect(statement, &process, false, false);
    task_ = outer_task;
  }

  // Each member of an unpacked struct counts as a variable, for which the first select of it stands.
  [[nodiscard]] Variable variable_of_part(const SyntaxNode& part) {
    if (part.is_reference()) return variable_of(part);
    const Variable whole = variable_of_part(part.children.front());
    if (!is_named_member(part) || whole == nullptr) return whole;
    return far_variables_.try_emplace({whole, part.name}, &part).first->second;
  }

  // For an interface's member, the first reference to it in a scope stands for the variable.
  [[nodiscard]] Variable variable_of(const SyntaxNode& reference) {
    if (!reference.is("varxref")) return reference.target;
    return far_variables_.try_emplace({scope_, reference.detail + "." + reference.name}, &reference).first->second;
  }

  void add(const SyntaxNode& target, Driver driver) {
    for (const SyntaxNode* part : parts_of(target)) {
      const SyntaxNode& base = base_of(*part);
      kinds_by_name_[{base.target, base.target == nullptr ? base.name : ""}].insert(driver.kind);
      const Variable variable = variable_of_part(*part);
      if (variable == nullptr || task_variables_.contains(variable)) continue;
      const auto [entry, is_new] = drivers_.try_emplace(variable);
      if (is_new) driven_in_order_.push_back(variable);
      set_bits(*part, driver, true);
      // With one element, a pipeline's loop over all but the first may write nothing.
      const bool may_be_idle = !driver.is_fixed && driver.end - driver.low == tree_.type_of(*part).bits;
      if (!may_be_idle) entry->second.push_back(driver);
    }
  }

  // Counts the bits of an array as if all its elements were packed. A loop over the last index drives a run of them.
  void set_bits(const SyntaxNode& part, Driver& driver, bool is_last) const {
    const std::int64_t bits = tree_.type_of(part).bits;
    if (part.is_reference() || is_named_member(part)) {
      driver.is_fixed = bits > 0;
      driver.low = 0;
      driver.end = bits;
      return;
    }
    set_bits(part.children.front(), driver, false);
    driver.is_fixed &= part.is_select();
    if (!driver.is_fixed) return;
    const std::int64_t unit = part.is("arraysel") ? bits : 1;
    const std::optional<Wide> index = constant_of(part.children[1], false);
    Bounds indices = index ? Bounds(Range{*index, *index}) : std::nullopt;
    if (!index && is_last && driver.always_runs && bits > 0)
      indices = loops_.sweep_of(part.children[1], static_cast<int>(bits / unit));
    driver.is_fixed = indices.has_value();
    if (!indices) return;
    driver.end = driver.low + static_cast<std::int64_t>(indices->max) * unit + bits;
    driver.low += static_cast<std::int64_t>(indices->min) * unit;
  }

  [[nodiscard]] bool shares_a_net() const {
    const auto overlaps = [](const auto& entry) {
      std::vector<Driver> drivers = entry.second;
      std::ranges::sort(drivers, {}, &Driver::low);
      const auto collide = [](const Driver& one, const Driver& next) {
        return one.process != next.process && next.low < one.end;
      };
      return std::ranges::adjacent_find(drivers, collide) != drivers.end();
    };
    return std::ranges::any_of(drivers_, overlaps) || tree_.root.contains([](const SyntaxNode& node) {
      return node.direction == "inout" || (may_float(node) && !node.is("const")) ||
             (node.is_assignment() && base_of(node.children[1]).is("varxref"));
    });
  }

  // Verilator reads a floating net as 0.
  void find_lone_floats(Hazards& hazards) const {
    for (const auto& [variable, drivers] : drivers_) {
      for (const Driver& driver : drivers) {
        for (const SyntaxNode* node : floats_in(*driver.statement)) hazards.lone_floats.insert(tree_.spot_of(*node));
      }
    }
  }

  // A z may come from far away, through any number of wires and ports.
  [[nodiscard]] bool may_let_go(const Driver& driver) {
    if (driver.statement->is("port")) return may_hold_z(driver.statement->target);
    return !floats_in(*driver.statement).empty() || passes_z(driver.statement->children[0]);
  }

  [[nodiscard]] bool passes_z(const SyntaxNode& value) {
    const SyntaxNode& base = base_of(value);
    if (base.is_reference()) return may_hold_z(base.target);
    return base.is("cond", "concat", "replicate", "extend") &&
           std::any_of(base.children.begin() + (base.is("cond") ? 1 : 0), base.children.end(),
                       [&](const SyntaxNode& part) { return passes_z(part); });
  }

  [[nodiscard]] bool may_hold_z(Variable variable) {
    if (variable == nullptr || may_float(*variable) || variable->direction == "inout") return true;
    if (const auto [known, is_new] = holds_z_.try_emplace(variable, false); !is_new) return known->second;
    const auto brings_z = [&](const SyntaxNode* port) {
      return port->children.empty() || !floats_in(*port).empty() || passes_z(port->children[0]);
    };
    const auto lets_go = [&](const Driver& driver) { return may_let_go(driver); };
    const bool found = variable->direction == "input"
                           ? std::ranges::any_of(connections_[variable], brings_z)
                           : !drivers_.contains(variable) || std::ranges::any_of(drivers_.at(variable), lets_go);
    holds_z_[variable] = found;
    return found;
  }

  // Each block that uses it sets it first, with `=`, so no value passes from one to another.
  [[nodiscard]] bool is_temporary(Variable variable) {
    const auto [known, is_new] = temporaries_.try_emplace(variable, false);
    if (!is_new || !variable->is("var") || !variable->direction.empty()) return known->second;
    std::set<const SyntaxNode*> blocks;
    for (const Driver& driver : drivers_.at(variable)) {
      const SyntaxNode& block = driver.task != nullptr ? *driver.task : *driver.process;
      const bool is_set_first = driver.statement->is("taskref") || first_use(block, variable) == Use::write;
      if (driver.kind != Driver::Kind::blocking || !is_set_first) return false;
      blocks.insert({driver.process, &block});
    }
    // A function may work in it too.
    tree_.root.for_each([&](const SyntaxNode& node) {
      if (node.is("func", "task")) blocks.insert(&node);
    });
    known->second = !is_used_outside(tree_.root, variable, blocks);
    return known->second;
  }

  [[nodiscard]] bool conflict(Variable variable, const Driver& one, const Driver& other) {
    const auto covers = [](const Driver& whole, const Driver& part) {
      return whole.is_fixed && whole.low <= part.low && part.end <= whole.end;
    };
    if (!(one.is_fixed && other.is_fixed) && !covers(one, other) && !covers(other, one)) return false;
    if (is_temporary(variable)) return false;
    if ((has_list_of_levels(*one.process) && is_clocked(*other.process)) ||
        (has_list_of_levels(*other.process) && is_clocked(*one.process)))
      return false;
    const auto wire_digest = [&](const Driver& driver) {
      const bool is_wire = driver.kind == Driver::Kind::continuous && driver.statement->is_assignment();
      return is_wire ? live().digest(driver.statement->children[0]) + live().digest(driver.statement->children[1]) : "";
    };
    const bool is_repeated = !wire_digest(one).empty() && wire_digest(one) == wire_digest(other);
    return !is_repeated && live().is_live(base_of(*variable).name);
  }

  // A sweep from the lowest bit up. Of each process, only the driver that reaches furthest stays open.
  void refuse_two_drivers(Variable variable, std::vector<Driver> drivers) {
    if (drivers.size() < 2 || counters_.contains(variable) || may_float(*variable)) return;
    std::erase_if(drivers, [&](const Driver& driver) {
      return has_tristates_ && driver.kind == Driver::Kind::continuous && may_let_go(driver);
    });
    std::ranges::stable_sort(drivers, {}, &Driver::low);
    std::vector<const Driver*> open;
    for (const Driver& driver : drivers) {
      std::erase_if(open, [&](const Driver* earlier) { return earlier->end <= driver.low; });
      bool is_covered = false;
      for (const Driver* earlier : open) {
        if (earlier->process == driver.process) {
          is_covered |= earlier->end >= driver.end && earlier->is_fixed >= driver.is_fixed;
        } else if (conflict(variable, *earlier, driver)) {
          const Place first = tree_.place_of(*earlier->statement);
          throw InputError(
              tree_.place_of(*driver.statement),
              fmt::format("'{}' has two drivers: this one, and the one at {}:{}", variable->name, shown(first.file),
                          first.line),
              "that is an x or a race in simulation, and a short circuit in hardware; drive it from one place");
        }
      }
      if (!is_covered) open.push_back(&driver);
    }
  }

  [[nodiscard]] bool varies(Variable variable) const {
    const auto drivers = drivers_.find(variable);
    return drivers != drivers_.end() && !(drivers->second.size() == 1 && drivers->second[0].process->is("initial"));
  }

  [[nodiscard]] Variable signal_read_by(const SyntaxNode& assignment) const {
    Variable signal = nullptr;
    assignment.children[0].for_each([&](const SyntaxNode& node) {
      if (!node.is("varref") || node.target == nullptr || counters_.contains(node.target)) return;
      if (node.target->direction == "input" || varies(node.target)) signal = node.target;
    });
    return signal;
  }

  void refuse_initialiser(const SyntaxNode& assignment) {
    const Variable variable = assignment.children[1].target, signal = signal_read_by(assignment);
    if (variable == nullptr || signal == nullptr || drivers_.contains(variable) || !live().is_live(variable->name))
      return;
    throw InputError(
        tree_.place_of(assignment),
        fmt::format("'{}' takes the value of '{}' once, at time 0, and never follows it", variable->name, signal->name),
        "`=` in a variable's declaration is an initial value; declare a `wire`, or use `assign`");
  }

  const LiveLogic& live() {
    if (!live_) live_.emplace(tree_);
    return *live_;
  }

  const SyntaxTree& tree_;
  bool has_tristates_;
  LoopCounters loops_;
  std::optional<LiveLogic> live_;
  std::map<Variable, std::vector<Driver>> drivers_;
  std::vector<Variable> driven_in_order_;
  std::map<std::pair<Variable, std::string>, std::set<Driver::Kind>> kinds_by_name_;  // The name, of one from afar.
  std::map<Variable, std::vector<const SyntaxNode*>> connections_;                    // Of each input.
  std::map<Variable, bool> holds_z_;
  const SyntaxNode* scope_ = nullptr;  // The module or generate block that is being read.
  std::map<std::pair<const SyntaxNode*, std::string>, Variable> far_variables_;
  std::set<Variable> counters_;
  std::map<Variable, bool> temporaries_;
  std::vector<const SyntaxNode*> tasks_;                                      // Those in scope, the innermost last.
  const SyntaxNode* task_ = nullptr;                                          // The one whose body is being read.
  std::set<std::pair<const SyntaxNode*, const SyntaxNode*>> followed_calls_;  // A process and a task.
  std::set<Variable> task_variables_;
  std::vector<const SyntaxNode*> initialisers_, initial_assignments_;
};

}  // namespace

void check_drivers(const SyntaxTree& tree, Hazards& hazards) { DriverChecker(tree).check(hazards); }

}  // namespace bitexact
