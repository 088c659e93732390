// Which of the places where an x may arise decide the outcome of a scenario.
#pragma once

#include "tb/dut/model.hpp"
#include "tb/sim/scenario.hpp"
#include "tb/suspects/flat_design.hpp"

namespace bitexact {

// Those of `netlist.unknowns` at which a select is outside its range, or a divisor is 0, and the outcome changes with
// that x alone. Empty if that cannot be told. It drives the model in this process.
[[nodiscard]] NetlistLines deciding_unknowns(const Design& design, const ModelInterface& model, Scenario scenario);

}  // namespace bitexact
