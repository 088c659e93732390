// What elaboration tells about a design: its modules, their signals and the types of those.
#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "golden/wide.hpp"
#include "tb/support/error.hpp"

namespace bitexact {

struct DataType {
  enum class Kind { vector, packed_array, unpacked_array, packed_struct, unsupported };
  struct Member {
    std::string name;
    int type = 0;
    int low = 0;  // Its lowest bit in the struct.
  };

  Kind kind = Kind::unsupported;
  int left = 0, right = 0;  // The declared range of a vector or an array.
  int element = 0;          // The type of an array's elements.
  std::vector<Member> members;
  int bits = 0;  // In all, every element of an array counted.
  bool is_signed = false;
  bool two_state = false;  // Made of `bit`, not `logic`.

  [[nodiscard]] int size() const { return std::abs(left - right) + 1; }
};

enum class Direction { input, output, inout, internal };

struct Signal {
  std::string name;  // With the generate blocks that it is in: "g_col[0].sum".
  Direction direction = Direction::internal;
  int type = 0;  // An index into Netlist::types.
  Place place;
};

struct Parameter {
  std::string name;
  std::optional<Wide> value;  // Only if it is an integer.
  bool local = false;
};

struct Module {
  std::vector<Signal> signals;
  std::vector<Parameter> parameters;
  std::map<std::string, std::string> instances;  // From an instance's name, as a signal's, to its module.
};

// A port of the top that is an interface. Its members are among the top's signals, as "s_axis.tdata".
struct InterfacePort {
  struct Member {
    std::string name, signal;
    std::string element;   // "[1]" in an array of interfaces.
    bool is_port = false;  // Of the interface.
  };

  std::string name;
  std::string declaration;  // What stands before the name of an instance: "axis_if #(.WIDTH(16)) ".
  std::string range;        // What stands after it, for an array: "[0:1]".
  std::vector<Member> members;
};

struct Hazards;  // What Verilator alone would simulate wrongly. Only tb/dut looks inside.

struct Netlist {
  std::string top;
  std::map<std::string, Module> modules;
  std::vector<DataType> types;
  std::vector<InterfacePort> interfaces;
  std::vector<std::string> extra_tops;
  std::set<std::string> optional_inputs;  // Nothing reads them, so they are 0 if they are not bound.
  std::string warnings;                   // Verilator's, as it printed them.
  std::string digest;                     // Of every file and option that went into it.
  std::string content_digest;             // Of what those files hold, wherever they lie.
  bool has_unknowns = false;              // Some inputs may make the RTL yield an x, which is random for each power-up.
  std::set<std::pair<std::string, int>> unknowns;             // The file and line of each place where an x may arise.
  std::set<std::string> rising_edge_only, falling_edge_only;  // Inputs of the top that are used in no other way.
  std::shared_ptr<const Hazards> hazards;

  [[nodiscard]] const Module& top_module() const { return modules.at(top); }
  [[nodiscard]] const DataType& type_of(const Signal& signal) const { return types[signal.type]; }
};

}  // namespace bitexact
