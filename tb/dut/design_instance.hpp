// The design's instance in a generated module. Verilator's wrapper, Yosys's and an exported bench all have this one.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "tb/design/design.hpp"

namespace bitexact {

struct InstanceStyle {
  std::string name;
  std::string net_type;  // "logic" or "wire".
  // For the net of the port that has so many before it.
  std::function<std::string(const Signal& port, std::size_t number)> net_name;
  std::string clock;  // If set, it rises at the design's active edge, and drives the clock in the place of its net.
};

struct DesignInstance {
  DesignInstance(const Design& design, const InstanceStyle& style);

  std::map<std::string, std::string> nets;  // Of each port.
  std::string declarations;                 // Of those.
  std::string text;                         // With the design's interfaces and the further tops.
};

}  // namespace bitexact
