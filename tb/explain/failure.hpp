// What is known of a failure, and its form in result.json.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tb/formula/fault_kind.hpp"
#include "tb/support/struct_value.hpp"

namespace bitexact {

// The first wrong value of the saved case. What does not apply is empty.
struct WrongValue {
  std::string where;
  std::string input;
  std::string lines;  // The formula's lines between the inputs and the value.
  std::string unrounded;
  std::string expected;
  std::string got;

  static constexpr bool omits_empty = true;
  BITEXACT_MEMBERS(where, input, lines, unrounded, expected, got)

  // Those that are not empty, each after its name.
  [[nodiscard]] std::vector<std::pair<std::string_view, std::string>> labelled() const;
};

// A line of the RTL.
struct Suspect {
  std::string file;
  int line = 0;
  std::string text;    // What stands there.
  std::string passes;  // A change to it under which the design passes, if one was found: "with a signed shift".

  static constexpr bool omits_empty = true;
  BITEXACT_MEMBERS(file, line, text, passes)
};

// A few cycles of the ports.
struct TimingDiagram {
  struct Signal {
    std::string name, group;
    bool bit = false;
    std::vector<std::string> values;  // One for each cycle.
    BITEXACT_MEMBERS(name, group, bit, values)
  };

  std::uint64_t first_cycle = 0, marker = 0;
  std::vector<Signal> signals;
  BITEXACT_MEMBERS(first_cycle, marker, signals)
};

struct LaneMap {
  std::size_t rows = 0, cols = 0;
  std::vector<std::uint64_t> mismatches;  // [row * cols + col]
  BITEXACT_MEMBERS(rows, cols, mismatches)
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
  std::string signals;            // Which signal inside is the last to be right, and which the first to be wrong.
  std::string raw_signal;         // Which holds the sum, if that is not bound, and how to bind it.
  std::string printed;            // What the design itself printed during the saved case.
  std::optional<int> latency;     // The design's own, where the design file's is wrong.
  std::uint64_t case_number = 0;
  std::string case_file, wave_file;
  std::optional<TimingDiagram> timing;

  // The report fills these in.
  std::string replay;  // The command line.
  std::optional<LaneMap> lanes;
  std::optional<std::string> layer;  // Of a network, and the place in its output.
  std::string position;

  static constexpr bool omits_empty = true;
  static constexpr std::array renamed{Renamed{.member = "case_file", .key = "case"},
                                      Renamed{.member = "wave_file", .key = "wave"}};
  BITEXACT_MEMBERS(stage, kind, behaves_as, binding, text, first_wrong, suspects, signals, raw_signal, printed, latency,
                   case_number, case_file, replay, wave_file, timing, lanes, layer, position)
};

// Each with its place and its text, and under it the change with which it passes.
[[nodiscard]] std::vector<std::string> listing_of(const std::vector<Suspect>& suspects);

// As in result.json.
[[nodiscard]] std::span<const std::string_view> enum_names(Failure::Stage);
[[nodiscard]] std::span<const std::string_view> enum_names(FaultKind);
[[nodiscard]] std::string_view name_of(Failure::Stage stage);
[[nodiscard]] std::string_view name_of(FaultKind kind);

}  // namespace bitexact
