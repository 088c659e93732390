// Runs a flat design without compiling it, so that hundreds of changes to it can be tried in a second. It has no say in
// a verdict, and is heard only after it has repeated the failure of Verilator's model.
#pragma once

#include <cstdint>
#include <vector>

#include "tb/dut/model/interface.hpp"
#include "tb/suspects/flat_design.hpp"

namespace bitexact {

// The bits of each variable in words of 64, lowest first. A variable may have none.
using Snapshot = std::vector<std::vector<std::uint64_t>>;

// What the interpreter runs from its next power-up on. All of it must outlive that run.
struct Interpretation {
  const FlatDesign* design = nullptr;
  std::vector<int> ports;                   // The variables of port_list().
  Snapshot start;                           // Whatever the seed is.
  std::uint64_t steps = 0, most_steps = 0;  // Terms evaluated. Past the limit, the model reports a fatal event.
};

// There is one interpreter to a process, since a model's functions take no object.
[[nodiscard]] const ModelInterface& interpreter_for(Interpretation& interpretation);

}  // namespace bitexact
