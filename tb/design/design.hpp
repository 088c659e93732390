// A design file, read and checked against the elaborated RTL.
#pragma once

#include <string>
#include <vector>

#include "tb/design/binding.hpp"
#include "tb/design/sources.hpp"

namespace bitexact {

// Changes to a design file for one run, each as NAME=VALUE. A later one wins.
struct Overrides {
  std::vector<std::string> parameters;  // -P
  std::vector<std::string> contract;    // --set
  std::vector<std::string> ties;        // --tie
  bool bus_has_own_waits = false;       // For a saved case that does not list the waits of its bus.
};

// As much of a design file as can be checked before Verilator runs.
struct DesignFile {
  fs::path path;  // Absolute.
  Overrides overrides;
  Value document;  // As the file has it.
  Sources sources;
};

struct Design : DesignFile {
  Netlist netlist;
  Contract contract;
  Binding binding;
};

// The VALUE of `option` NAME=VALUE, with NAME as its key.
[[nodiscard]] Value parse_assignment(const std::string& option, const std::string& text);

[[nodiscard]] DesignFile read_design_file(const fs::path& path, const Overrides& overrides = {});
// From a document that the caller has read, and perhaps changed.
[[nodiscard]] DesignFile read_design_file(const fs::path& path, const Overrides& overrides, Value document);
[[nodiscard]] Design bind(DesignFile file, Netlist netlist);
// Refuses a contract that is not standard. `what` is the command or option that needs one.
void need_standard_contract(const Design& design, std::string_view what);
// The same design with further --set KEY=VALUE overrides.
[[nodiscard]] Design with_contract(const Design& design, const std::vector<std::string>& settings);

}  // namespace bitexact
