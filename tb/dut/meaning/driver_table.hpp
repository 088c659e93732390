// What drives each variable: assignments, instances' outputs, and whatever the functions and tasks that they call
// write.
#pragma once

#include "tb/dut/meaning/bit_layout.hpp"
#include "tb/dut/meaning/constant_indices.hpp"
#include "tb/dut/meaning/hierarchy.hpp"

namespace bitexact::meaning {

using Variable = const SyntaxNode*;

struct Driver {
  enum class Kind { continuous, blocking, nonblocking };
  Kind kind = Kind::continuous;
  const SyntaxNode* process = nullptr;    // An always block, a continuous assignment or an instance's port.
  const Scope* from = nullptr;            // Where the process runs, if it drives by a hierarchical name.
  const SyntaxNode* statement = nullptr;  // The assignment, the call with an output, or that port.
  const SyntaxNode* routine = nullptr;    // The function or task that has the statement, if the process has not.
  const SyntaxNode* call = nullptr;       // The process's call that leads there.
  Bits bits;
};

struct DriverTable {
  // A variable as it is in every instance of its module, or in one that a hierarchical name leads to.
  struct Entry {
    Variable variable = nullptr;
    std::vector<Driver> drivers;  // By their lowest bits.
  };

  // Those in its own module.
  [[nodiscard]] const std::vector<Driver>& drivers_of(Variable variable) const;

  std::vector<Entry> entries;
  std::map<Variable, std::size_t> own_entries;
  std::set<Variable> counters;                                     // Of loops.
  std::map<Variable, std::vector<const SyntaxNode*>> connections;  // The ports of each input, in every instance.
  std::vector<const SyntaxNode*> initial_assignments;
  std::vector<const SyntaxNode*> initialisers;  // Those of them that are part of a declaration.
  // References that are driven outside their range, where Verilator would drive another element and no guard can stand.
  std::vector<const SyntaxNode*> strays;
  bool mixes_assignments = false;  // Some variable has `<=` and another kind.
};

[[nodiscard]] DriverTable find_drivers(const SyntaxTree& tree, const BitLayout& layout, Hierarchy& hierarchy,
                                       TreeText& text, const Overruns& overruns);

}  // namespace bitexact::meaning
