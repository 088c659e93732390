// case.json: a scenario and the design that it is for. It replays without the generator.
#pragma once

#include "tb/design/design.hpp"
#include "tb/sim/scenario.hpp"

namespace bitexact {

struct CaseFile {
  fs::path design;
  Overrides overrides;
  Value document;  // Its cases are folded, and so are those of scenario_value().
};

// The design's path is stored both whole and relative to `folder`, so that either can move.
[[nodiscard]] std::string case_file_text(const Design& design, const Scenario& scenario, const fs::path& folder);
[[nodiscard]] std::string case_file_text(const Value& document);
[[nodiscard]] CaseFile read_case_file(const fs::path& path);

[[nodiscard]] Value scenario_value(const Contract& contract, const Scenario& scenario);
// Keys that the contract holds constant are not stored, and take the value that it has now.
[[nodiscard]] Scenario read_scenario(const Value& document, const Contract& contract);

}  // namespace bitexact
