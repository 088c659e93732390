// The design as an instance in a generated module, with a net for each port, and the bits of a binding as expressions.
#pragma once

#include <map>
#include <string>

#include "tb/design/design.hpp"

namespace bitexact {

// The design must outlive it.
class PortNets {
 public:
  struct Style {
    std::string prefix;    // Of every name that is declared.
    std::string net_type;  // "logic" or "wire".
    std::string clock;     // Rises at the design's active edge.
  };

  PortNets(const Design& design, Style style);

  // It has its module's name, so that a path from the top inside the design still resolves.
  [[nodiscard]] const std::string& instance() const { return instance_; }
  // Of the ports' nets, and of a wire for each internal signal that expression() has been asked for.
  [[nodiscard]] const std::string& declarations() const { return declarations_; }

  [[nodiscard]] std::string expression(const Piece& piece);
  [[nodiscard]] std::string expression(const Bits& bits);
  // Active high. A signal that the design lacks is 1.
  [[nodiscard]] std::string expression(const std::optional<Control>& signal);

 private:
  std::string declare(const Signal& port);

  const Design& design_;
  Style style_;
  std::string instance_;
  std::string declarations_;
  std::map<std::string, std::string> nets_;
  std::map<std::string, std::string> taps_;
};

}  // namespace bitexact
