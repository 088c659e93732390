// Puts back the registers that GHDL 2.0 leaves out of its Verilog.
//
// For a signal that is written at a variable index, its netlist may have no register, but a loop: the signal is
// `edge && chosen ? new : signal`, where the edge is a gate that Verilog has no word for. With that gate taken as 1,
// the signal's driver is the input of the missing register, provided that every bit of it is chosen by the edge.
#include <map>
#include <set>

#include "tb/design/vhdl.hpp"

namespace bitexact {
namespace {

using Words = std::vector<std::string>;

struct Gate {
  std::size_t line = 0;
  Words operands;
  std::string condition;  // The net under which it differs from what it holds, if it is a choice of two.
  bool is_signal = false, only_wires = false;
};

Words names_in(std::string_view text) { return split(text.substr(0, text.find("//")), " ()[]{},;:?=<>&|^~+-*/%!@$"); }

// The combinational gates, by the net that each drives.
std::map<std::string, Gate> gates_of(const Words& lines, std::size_t first) {
  std::map<std::string, Gate> gates;
  for (std::size_t at = first; at < lines.size(); ++at) {
    const std::string& line = lines[at];
    if (line.starts_with("  assign ")) {
      const Words words = names_in(line);
      gates[words.at(1)] = {
          .line = at,
          .operands = {words.begin() + 2, words.end()},
          .condition = line.find(" ? ") != std::string::npos ? words.at(2) : "",
          .is_signal = line.ends_with("signal)"),
          .only_wires = line.substr(0, line.find("//")).find_first_of("?<>&|^~+-*/%!") == std::string::npos};
    } else if (line.starts_with("  always @*")) {
      Gate gate;
      std::string net;
      for (; at + 1 < lines.size() && lines[at + 1].starts_with("    "); ++at) {
        const std::string& inner = lines[at + 1];
        const Words words = names_in(inner);
        if (inner.starts_with("    if (")) gate.condition = words.at(1);
        if (inner.find("= ") != std::string::npos) net = words.at(inner.starts_with("      ") ? 1 : 0);
        gate.operands.insert(gate.operands.end(), words.begin(), words.end());
      }
      gates[net] = gate;
    }
  }
  return gates;
}

class Restorer {
 public:
  Restorer(Words& lines, std::size_t first) : lines_(lines), first_(first), gates_(gates_of(lines, first)) {
    for (const auto& [net, gate] : gates_) {
      for (const std::string& operand : gate.operands) readers_[operand].push_back(net);
    }
  }

  void restore(const std::string& edge_net, const std::string& event) {
    std::set<std::string> reached{edge_net};
    Words signals;
    for (Words open{edge_net}; !open.empty();) {
      const std::string net = std::move(open.back());
      open.pop_back();
      for (const std::string& reader : readers_[net]) {
        if (reached.insert(reader).second) (gates_.at(reader).is_signal ? signals : open).push_back(reader);
      }
    }
    for (const std::string& signal : signals) reached.erase(signal);
    for (const std::string& signal : signals) {
      const std::string& driver = gates_.at(signal).operands.front();
      if (!is_chosen(driver, reached) || !restored_.insert(signal).second) {
        throw InputError(
            fmt::format("this GHDL writes no sound Verilog for the register '{}'", signal),
            "try a newer GHDL; or reset all of it, and write its elements in a loop that compares each index");
      }
      make_register(signal, fmt::format("  always @({}) {} <= {};", event, signal, driver));
    }
  }

 private:
  [[nodiscard]] bool is_chosen(const std::string& net, const std::set<std::string>& reached) const {
    if (!reached.contains(net)) return false;
    const Gate& gate = gates_.at(net);
    if (!gate.only_wires) return reached.contains(gate.condition);
    return std::ranges::all_of(gate.operands, [&](const std::string& operand) {
      return operand.find_first_not_of("0123456789") == std::string::npos || is_chosen(operand, reached);
    });
  }

  void make_register(const std::string& signal, std::string process) {
    lines_[gates_.at(signal).line] = std::move(process);
    for (std::size_t at = first_; at < lines_.size(); ++at) {
      std::string& line = lines_[at];
      if (line.starts_with("  wire ") && line.ends_with(" " + signal + ";")) line.replace(0, 6, "  reg");
      if (line.starts_with(fmt::format("  // initial {} = ", signal))) line.erase(2, 3);
    }
  }

  Words& lines_;
  std::size_t first_;
  std::map<std::string, Gate> gates_;
  std::map<std::string, Words> readers_;
  std::set<std::string> restored_;
};

}  // namespace

void restore_registers(std::vector<std::string>& lines, std::size_t first,
                       const std::map<std::string, std::string>& edges) {
  if (edges.empty()) return;
  Restorer restorer(lines, first);
  for (const auto& [net, event] : edges) restorer.restore(net, event);
}

}  // namespace bitexact
