// VHDL sources, which GHDL synthesizes into Verilog.
#pragma once

#include "tb/design/sources.hpp"

namespace bitexact {

[[nodiscard]] bool is_vhdl(const fs::path& file);

// Whether a word that may be a name in VHDL is a keyword of SystemVerilog.
[[nodiscard]] bool is_verilog_keyword(std::string_view word);

// If the sources are VHDL, puts one Verilog file of the cache in their place. Its top module has the entity's ports,
// and its generics as parameters that nothing depends on any more. `at` is where the sources were named.
void translate_vhdl(Sources& sources, const Place& at);

// The text of each file, with `work` in place of the libraries that the files have to serve. Refuses a unit that two
// of them declare.
[[nodiscard]] std::vector<std::string> in_one_library(const std::vector<fs::path>& files);

struct RawConstants {
  // From a register's gate, such as n12, to a Verilog constant.
  std::map<std::string, std::string> initial_values;
  // From the binary digits that are printed for a negative integer to its true ones. To nothing if another constant
  // really has those digits.
  std::map<std::string, std::string> negatives;
};
[[nodiscard]] RawConstants constants_in(std::string_view raw);

// GHDL's Verilog, mended where it says something else than the same netlist does in its VHDL and its raw form.
[[nodiscard]] std::string mended_verilog(std::string_view verilog, std::string_view vhdl, std::string_view raw);
// A part of that, for the module from line `first` on. `edges` has the event, such as "posedge clk", of each edge gate.
void restore_registers(std::vector<std::string>& lines, std::size_t first,
                       const std::map<std::string, std::string>& edges);

}  // namespace bitexact
