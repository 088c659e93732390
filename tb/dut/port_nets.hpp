// The design as an instance in a generated module, with a net for each port, and the bits of a binding as expressions.
#pragma once

#include <map>
#include <string>

#include "tb/design/design.hpp"

namespace bitexact {

inline constexpr std::string_view adapter_prefix = "bx_adapter_";  // Of each instance's name.
[[nodiscard]] std::string adapter_name(const Binding& binding, std::size_t index);

// The modules of tb/adapters, if the design needs any. `fault` is the statement that reports `message`, which is the
// arguments of a $display in their brackets.
[[nodiscard]] std::string adapter_modules(const Binding& binding, std::string_view fault);

// The design must outlive it.
class PortNets {
 public:
  struct Style {
    std::string prefix;         // Of every name that is declared.
    std::string net_type;       // "logic" or "wire".
    std::string clock;          // Rises at the design's active edge.
    std::string reset, enable;  // Of the harness, active high, for the adapters.
  };

  PortNets(const Design& design, Style style);

  // It has its module's name, so that a path from the top inside the design still resolves. With it come its
  // interfaces, the further tops and the adapters.
  [[nodiscard]] const std::string& instance() const { return instance_; }
  // Of the ports' nets, and of a wire for each internal signal that expression() has been asked for.
  [[nodiscard]] const std::string& declarations() const { return declarations_; }

  [[nodiscard]] std::string expression(const Piece& piece);
  [[nodiscard]] std::string expression(const Bits& bits);
  // Active high. A signal that the design lacks is 1.
  [[nodiscard]] std::string expression(const std::optional<Control>& signal);

 private:
  void add_adapter(std::size_t index);

  const Design& design_;
  Style style_;
  std::string instance_;
  std::string declarations_;
  std::map<std::string, std::string> nets_;
  std::map<std::string, std::string> taps_;
};

}  // namespace bitexact
