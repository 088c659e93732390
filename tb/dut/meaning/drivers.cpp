// Judges what drives each signal. Verilator lets the last of two drivers win, where the standard gives an x or a race.
#include "tb/dut/meaning/idle_drivers.hpp"
#include "tb/dut/meaning/live_logic.hpp"
#include "tb/dut/meaning/routines.hpp"
#include "tb/dut/meaning/uses.hpp"

namespace bitexact::meaning {
namespace {

bool may_float(const SyntaxNode& node) { return has_digit(node, 'z') || node.is("bufif1", "pull", "strengthspec"); }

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

// `always @(reset) if (reset) ...` beside a clocked block is how cell libraries model a global reset.
bool is_global_reset(const SyntaxNode& process, Variable variable) {
  const auto is_level = [](const SyntaxNode& node) {
    return node.is("senitem") && node.edge != "POS" && node.edge != "NEG" &&
           node.contains([](const SyntaxNode& part) { return part.is_reference(); });
  };
  return process.is("always") && process.contains(is_level) && may_leave_alone(process, variable);
}

bool is_clocked(const SyntaxNode& process) {
  return process.contains([](const SyntaxNode& node) { return node.edge == "POS" || node.edge == "NEG"; });
}

bool is_two_way(const Driver& driver) { return driver.statement->direction == "inout"; }

bool are_one_process(const Driver& one, const Driver& other) {
  return one.process == other.process && (one.from == other.from || one.from == nullptr || other.from == nullptr);
}

class DriverChecker {
 public:
  DriverChecker(const SyntaxTree& tree, TreeText& text, const Overruns& overruns, Hazards& hazards)
      : tree_(tree),
        hazards_(hazards),
        has_tristates_(!floats_in(tree.root).empty()),
        text_(text),
        overruns_(overruns),
        layout_(tree),
        hierarchy_(tree),
        table_(find_drivers(tree, layout_, hierarchy_, text_, overruns)) {}

  void check() {
    for (const SyntaxNode* reference : table_.strays) refuse_stray(*reference);
    if (has_tristates_ && !shares_a_net()) find_lone_floats();
    for (const DriverTable::Entry& entry : table_.entries) refuse_two_drivers(entry);
    for (const SyntaxNode* assignment : table_.initialisers) refuse_initialiser(*assignment);
    const auto reads_a_signal = [&](const SyntaxNode* assignment) { return signal_read_by(*assignment) != nullptr; };
    hazards_.confuses_gate_optimiser =
        table_.mixes_assignments || std::ranges::any_of(table_.initial_assignments, reads_a_signal);
  }

 private:
  void refuse_stray(const SyntaxNode& reference) {
    if (!live().is_live(reference.name)) return;
    const Overrun& overrun = overruns_.of_references.at(&reference);
    throw InputError(
        tree_.place_of(reference),
        fmt::format("this drives '{}' at the index {}, which is outside [{}:{}]", reference.name,
                    overrun.index.value_or(0), overrun.left, overrun.right),
        "one tool drops such a driver and another wraps the index; widen the range, or leave the driver out");
  }

  // Only the text says so in every version of Verilator.
  template <class... Keywords>
  [[nodiscard]] bool is_declared_as(Variable variable, const Keywords&... keywords) {
    const std::optional<int> keyword = text_.keyword_of(*variable);
    return keyword && text_.tokens()[*keyword].is(keywords...);
  }

  [[nodiscard]] bool shares_a_net() {
    const auto collide = [](const Driver& one, const Driver& next) {
      return one.process != next.process && next.bits.low < std::min(one.bits.end, next.bits.end);
    };
    const auto overlaps = [&](const DriverTable::Entry& entry) {
      return std::ranges::adjacent_find(entry.drivers, collide) != entry.drivers.end() ||
             is_declared_as(entry.variable, "tri0", "tri1");
    };
    return std::ranges::any_of(table_.entries, overlaps) || tree_.root.contains([](const SyntaxNode& node) {
      return node.direction == "inout" || (may_float(node) && !node.is("const")) ||
             (node.is_assignment() && base_of(node.children[1]).is("varxref"));
    });
  }

  // Verilator reads a floating net as 0.
  void find_lone_floats() {
    for (const DriverTable::Entry& entry : table_.entries) {
      for (const Driver& driver : entry.drivers) {
        for (const SyntaxNode* node : floats_in(*driver.statement)) hazards_.lone_floats.insert(tree_.spot_of(*node));
      }
    }
  }

  // A z may come from far away, through any number of wires and ports.
  [[nodiscard]] bool may_let_go(const Driver& driver) {
    if (is_two_way(driver)) return !is_always_driven(driver.statement->target);
    if (driver.statement->is("port")) return may_hold_z(driver.statement->target);
    return !floats_in(*driver.statement).empty() || passes_z(driver.statement->children[0]);
  }

  // In all its bits, from inside its module.
  [[nodiscard]] bool is_always_driven(Variable port) {
    return std::ranges::any_of(table_.drivers_of(port), [&](const Driver& driver) {
      return driver.bits.is_fixed && driver.bits.end - driver.bits.low == layout_.width_of(*port) &&
             !may_let_go(driver);
    });
  }

  [[nodiscard]] bool passes_z(const SyntaxNode& value) {
    const SyntaxNode& base = base_of(value);
    if (base.is_reference()) return may_hold_z(base.target);
    return base.is("cond", "concat", "replicate", "extend") &&
           std::any_of(base.children.begin() + (base.is("cond") ? 1 : 0), base.children.end(),
                       [&](const SyntaxNode& part) { return passes_z(part); });
  }

  [[nodiscard]] bool may_hold_z(Variable variable) {
    if (variable == nullptr || variable->direction == "inout") return true;
    if (const auto [known, is_new] = holds_z_.try_emplace(variable, false); !is_new) return known->second;
    const auto brings_z = [&](const SyntaxNode* port) {
      return port->children.empty() || !floats_in(*port).empty() || passes_z(port->children[0]);
    };
    const auto lets_go = [&](const Driver& driver) { return may_let_go(driver); };
    const std::vector<Driver>& drivers = table_.drivers_of(variable);
    const bool found = variable->direction == "input" ? std::ranges::any_of(table_.connections[variable], brings_z)
                                                      : drivers.empty() || std::ranges::any_of(drivers, lets_go);
    holds_z_[variable] = found;
    return found;
  }

  // It counts loops, or each block that uses it sets it first, with `=`. So no value passes from one to another.
  [[nodiscard]] bool is_temporary(const DriverTable::Entry& entry) {
    const Variable variable = entry.variable;
    if (!variable->is("var") || !variable->direction.empty()) return false;
    if (!uses_) uses_.emplace(tree_);
    const auto sets_first = [&](const Driver& driver) {
      const SyntaxNode& block = driver.routine != nullptr ? *driver.routine : *driver.process;
      return driver.kind == Driver::Kind::blocking &&
             (is_call(*driver.statement) || uses_->sets_first(block, variable));
    };
    if (!table_.counters.contains(variable) &&
        (uses_->is_named_from_afar(variable->name) || !std::ranges::all_of(entry.drivers, sets_first)))
      return false;
    std::set<const SyntaxNode*> processes;
    for (const Driver& driver : entry.drivers) processes.insert(driver.process);
    return !uses_->is_seen_outside(variable, std::move(processes));
  }

  // Of two drivers whose bits overlap.
  [[nodiscard]] bool conflict(Variable variable, const Driver& one, const Driver& other) {
    const auto covers = [](const Bits& whole, const Bits& part) {
      return whole.is_fixed && whole.low <= part.low && part.end <= whole.end;
    };
    if (!(one.bits.is_fixed && other.bits.is_fixed) && !covers(one.bits, other.bits) && !covers(other.bits, one.bits))
      return false;
    if ((is_global_reset(*one.process, variable) && is_clocked(*other.process)) ||
        (is_global_reset(*other.process, variable) && is_clocked(*one.process)))
      return false;
    const auto wire_digest = [&](const Driver& driver) {
      const bool is_wire = driver.kind == Driver::Kind::continuous && driver.statement->is_assignment();
      return is_wire ? live().digest(driver.statement->children[0]) + live().digest(driver.statement->children[1]) : "";
    };
    const bool is_repeated =
        one.from == other.from && !wire_digest(one).empty() && wire_digest(one) == wire_digest(other);
    return !is_repeated;
  }

  // A sweep from the lowest bit up. Of each process, only the driver that reaches furthest stays open. Two drivers
  // whose bits both vary never conflict, so there may be many of those, and they are not held against each other.
  [[nodiscard]] std::optional<std::pair<Driver, Driver>> first_conflict(Variable variable,
                                                                        const std::vector<Driver>& drivers) {
    std::vector<const Driver*> fixed;
    std::vector<const Driver*> varying;
    for (const Driver& driver : drivers) {
      if (driver.bits.low == driver.bits.end) continue;
      bool is_covered = false;
      for (std::vector<const Driver*>* open : {&fixed, &varying}) {
        if (open == &varying && !driver.bits.is_fixed) break;
        std::erase_if(*open, [&](const Driver* earlier) { return earlier->bits.end <= driver.bits.low; });
        for (const Driver* earlier : *open) {
          if (are_one_process(*earlier, driver)) {
            is_covered |= open == &fixed && earlier->bits.end >= driver.bits.end;
          } else if (conflict(variable, *earlier, driver)) {
            return std::pair(*earlier, driver);
          }
        }
      }
      if (!is_covered) (driver.bits.is_fixed ? fixed : varying).push_back(&driver);
    }
    return std::nullopt;
  }

  // Verilator resolves such a net only if each driver is an `assign` to all of it.
  [[nodiscard]] bool is_wired_logic(const DriverTable::Entry& entry) {
    const auto assigns_all = [](const Driver& driver) {
      return driver.statement->is_assignment() && driver.statement->children[1].is("varref");
    };
    return std::ranges::all_of(entry.drivers, assigns_all) &&
           is_declared_as(entry.variable, "wand", "wor", "triand", "trior");
  }

  [[nodiscard]] bool gives_way(Variable variable, const Driver& driver) {
    if (driver.kind != Driver::Kind::continuous) return false;
    if (is_two_way(driver)) return may_let_go(driver);
    if (!idle_) idle_.emplace(tree_, table_, layout_, text_, hazards_);
    return idle_->leave_out(variable, driver) || (has_tristates_ && may_let_go(driver));
  }

  void refuse_two_drivers(const DriverTable::Entry& entry) {
    const Variable variable = entry.variable;
    if (!first_conflict(variable, entry.drivers) || is_temporary(entry) || !live().is_live(variable->name)) return;
    if (is_wired_logic(entry)) return;
    std::vector<Driver> active;
    for (const Driver& driver : entry.drivers) {
      if (!gives_way(variable, driver)) active.push_back(driver);
    }
    const auto both = first_conflict(variable, active);
    if (!both) return;
    const auto place_of = [&](const Driver& driver) {
      return tree_.place_of(driver.call != nullptr ? *driver.call : *driver.statement);
    };
    const Place first = place_of(both->first);
    throw InputError(place_of(both->second),
                     fmt::format("'{}' has two drivers: this one, and the one at {}:{}", variable->name,
                                 shown(first.file), first.line),
                     "that is an x or a race in simulation, and a short circuit in hardware; drive it from one place");
  }

  [[nodiscard]] bool varies(Variable variable) const {
    const std::vector<Driver>& drivers = table_.drivers_of(variable);
    return drivers.size() > 1 || (drivers.size() == 1 && !drivers[0].process->is("initial"));
  }

  [[nodiscard]] Variable signal_read_by(const SyntaxNode& assignment) const {
    Variable signal = nullptr;
    assignment.children[0].for_each([&](const SyntaxNode& node) {
      if (!node.is("varref") || node.target == nullptr || table_.counters.contains(node.target)) return;
      if (node.target->direction == "input" || varies(node.target)) signal = node.target;
    });
    return signal;
  }

  void refuse_initialiser(const SyntaxNode& assignment) {
    const Variable variable = assignment.children[1].target;
    const Variable signal = signal_read_by(assignment);
    if (variable == nullptr || signal == nullptr || table_.own_entries.contains(variable) ||
        !live().is_live(variable->name))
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
  Hazards& hazards_;
  bool has_tristates_;
  TreeText& text_;
  const Overruns& overruns_;
  BitLayout layout_;
  Hierarchy hierarchy_;
  DriverTable table_;
  std::map<Variable, bool> holds_z_;
  // Each walks the whole tree, and only a design with overlapping drivers needs them.
  std::optional<LiveLogic> live_;
  std::optional<BlockUses> uses_;
  std::optional<IdleDrivers> idle_;
};

}  // namespace
}  // namespace bitexact::meaning

void bitexact::check_drivers(const SyntaxTree& tree, meaning::TreeText& text, const meaning::Overruns& overruns,
                             Hazards& hazards) {
  meaning::DriverChecker(tree, text, overruns, hazards).check();
}
