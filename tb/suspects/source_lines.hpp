// The lines that users wrote, for the places that Verilator gives. Those of VHDL are in the Verilog that GHDL made.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "tb/support/members.hpp"
#include "tb/suspects/flat_design.hpp"

namespace bitexact {

struct SourceLine {
  std::string file;
  int line = 0;
  std::string text;  // Trimmed, and cut if it is long.
  BITEXACT_MEMBERS(file, line, text)
};

class SourceLines {
 public:
  explicit SourceLines(const FlatDesign& design);

  // Nothing for a line that a tool made up.
  [[nodiscard]] std::optional<SourceLine> at(const Origin& origin);
  // Whether the name is one that GHDL gave.
  [[nodiscard]] bool is_generated(const Variable& variable);
  // The declarations of the parameters that the line names. Verilator's tree has only their values.
  [[nodiscard]] std::vector<Origin> parameters_on(const Origin& origin);

  // The constants, signals and variables that a line of VHDL names. GHDL keeps no place of a declaration.
  [[nodiscard]] std::vector<SourceLine> vhdl_declarations_on(const SourceLine& used);

 private:
  [[nodiscard]] const std::vector<std::string>& lines_of(const std::string& file);
  [[nodiscard]] std::string text_at(const std::string& file, int line);
  [[nodiscard]] bool is_from_vhdl(const Origin& origin);

  const FlatDesign& design_;
  std::map<std::string, std::set<Origin>> parameters_;
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace bitexact
