// Small changes to one place of a design. One that makes the design pass shows where its fault can be.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "tb/suspects/flat_design.hpp"

namespace bitexact {

// For the line of a parameter's declaration, the lines that name it.
using ParameterUses = std::map<Origin, std::set<Origin>>;

struct Change {
  enum class Kind { operation, number, sign, width, control, reset };

  Kind kind = Kind::operation;
  Origin origin;
  std::string says;                  // "with > in place of >="
  bool is_blunt = false;             // It could as well make up for a fault nearby.
  std::vector<Origin> declarations;  // Of the variables that it bears on.
  std::function<void(FlatDesign&)> apply;
};

// Another operator, number, sign or width at each place, in all its instances at once. Numbers the design's sites.
[[nodiscard]] std::vector<Change> changes_to_terms(FlatDesign& design);
// Another sign or width for each variable, and for all that one line declares.
[[nodiscard]] std::vector<Change> changes_to_declarations(const FlatDesign& design);
// Another value for each parameter, in the constants or in the declarations of the lines that name it.
[[nodiscard]] std::vector<Change> changes_to_parameters(const FlatDesign& design, const ParameterUses& uses);
// Each register cleared, or set, in reset.
[[nodiscard]] std::vector<Change> added_resets(const FlatDesign& design);
// Each clocked assignment, and each flag, made to wait for a condition that its module has. The sites must be numbered.
[[nodiscard]] std::vector<Change> added_conditions(const FlatDesign& design);

}  // namespace bitexact
