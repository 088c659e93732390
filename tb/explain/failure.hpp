// What is known of a failure, and its form in result.json.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tb/formula/fault_kind.hpp"
#include "tb/support/value.hpp"

namespace bitexact {

// The first wrong value of the saved case. What does not apply is empty.
struct WrongValue {
  std::string where;
  std::string input;
  std::string lines;  // The formula's lines between the inputs and the value.
  std::string unrounded;
  std::string expected;
  std::string got;

  // Those that are not empty, each after its name.
  [[nodiscard]] std::vector<std::pair<std::string_view, std::string>> labelled() const;
};

// A line of the RTL.
struct Suspect {
  std::string file;
  int line = 0;
};

struct Failure {
  enum class Stage { raw, output, protocol, unobserved };

  Stage stage = Stage::protocol;
  FaultKind kind = FaultKind::unknown;
  Value behaves_as = Value::table();  // Contract keys under which the design passes.
  std::string binding;                // The change to the binding under which it passes.
  std::string text;                   // A few plain sentences.
  std::optional<WrongValue> first_wrong;
  std::vector<Suspect> suspects;  // The likeliest first.
  std::string printed;            // What the design itself printed during the saved case.
  std::optional<int> latency;     // The design's own, where the design file's is wrong.
  std::uint64_t case_number = 0;
  std::string case_file, wave_file;
  Value timing;  // A few cycles of the ports, for a diagram.

  [[nodiscard]] Value to_value() const;
  [[nodiscard]] static Failure from_value(const Value& value);
};

// As in result.json.
[[nodiscard]] std::string_view name_of(Failure::Stage stage);
[[nodiscard]] std::string_view name_of(FaultKind kind);

}  // namespace bitexact
