// What to compile: sources, globs, file lists and the options found in them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tb/support/value.hpp"

namespace bitexact {

struct ParameterValue {
  std::string name, literal;  // The literal is SystemVerilog.
  Place place;
};

// All paths are absolute.
struct Sources {
  fs::path folder;  // Verilator and the model run here, so that $readmemh finds its files.
  std::string top;  // Empty: the only module that nothing instantiates.
  Place top_place;
  std::vector<fs::path> files, library_files, include_dirs;
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  std::vector<ParameterValue> parameters;
  std::vector<std::string> extra_tops;
  std::map<std::string, std::vector<ParameterValue>> interfaces;  // The parameters of the top's interface ports.
  std::vector<std::string> verilator_args;
  std::vector<fs::path> c_files;                 // C and C++ for DPI imports; never the user's own bench.
  std::vector<std::string> c_flags, link_flags;  // One word each. Objects and libraries are among the link flags.

  // A source file, a glob or a file list, relative to `base`.
  void add(const std::string& pattern, const fs::path& base, const Place& at);
  // The text of a file list, in Verilator's syntax.
  void add_list(std::string_view text, const fs::path& list);
  // Replaces an earlier value of the parameter, if there is one.
  void set_parameter(const std::string& name, const Value& value);
};

// From the [rtl] table of the design file in `folder`.
[[nodiscard]] Sources read_sources(const Value& rtl, const fs::path& folder);

// Letters, digits, _ and $, starting with a letter or _.
[[nodiscard]] bool is_identifier(std::string_view name);

}  // namespace bitexact
