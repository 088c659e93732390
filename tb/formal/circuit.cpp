#include "tb/formal/circuit.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "tb/formal/cells.hpp"
#include "tb/formal/yosys.hpp"
#include "tb/logic/sat.hpp"

namespace bitexact::formal {
namespace {

using Json = nlohmann::json;

bool is_set(const Json& cell, const std::string& parameter) {
  return cell.at("parameters").value(parameter, "0").find('1') != std::string::npos;
}

// Follows the nets back from the channels, so what those do not depend on may be anything.
class CircuitReader {
 public:
  CircuitReader(const FlatDesign& flat, const Json& module) : flat_(flat), module_(module) {
    for (const Json& cell : module.at("cells")) {
      for (const auto& [port, nets] : cell.at("connections").items()) {
        if (!cell.contains("port_directions") || cell.at("port_directions").at(port) == "input") continue;
        for (std::size_t i = 0; i < nets.size(); ++i) {
          if (nets[i].is_number() && !drivers_.try_emplace(nets[i], &cell, i).second)
            contested_.insert(nets[i].get<int>());
        }
      }
    }
    for (const Json& wire : module.at("netnames")) {
      const std::string initial = wire.at("attributes").value("init", "");
      for (std::size_t i = 0; i < std::min(initial.size(), wire.at("bits").size()); ++i) {
        const char digit = initial[initial.size() - 1 - i];
        if (wire.at("bits")[i].is_number() && (digit == '0' || digit == '1'))
          initial_[wire.at("bits")[i]] = digit == '1';
      }
    }
  }

  Circuit read() {
    drive_inputs();
    const Binding& binding = flat_.binding;
    for (std::size_t i = 0; i < binding.inputs.size(); ++i) watch(binding.inputs[i].ready, circuit_.inputs[i].ready);
    for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
      const Channel& output = binding.outputs[i];
      Circuit::Port& port = circuit_.outputs[i];
      watch(output.valid, port.valid);
      watch(output.ready, port.ready);
      watch(output.first, port.first);
      watch(output.last, port.last);
      port.fields = lanes_of(output, [&](const Json& net) { return value(net); });
    }
    for (std::size_t i = 0; i < register_inputs_.size(); ++i) {
      const Bit next = value(*register_inputs_[i]);
      circuit_.registers[i].next = next;
    }
    if (clock_ != no && std::ranges::count(logic_.support(everything()), clock_) > 0)
      throw Unsupported("the design uses its clock as data, which a proof cannot model", use_check);
    return std::move(circuit_);
  }

 private:
  static constexpr const char* use_check = "`bitexact check` can still test it";

  [[noreturn]] void refuse(const Json& cell, const std::string& what) const {
    throw Unsupported(flat_.place_of(cell.at("attributes").value("src", "")),
                      fmt::format("the design has {}, which a proof cannot model", what), use_check);
  }

  [[nodiscard]] std::string name_of(const Json& net) const {
    constexpr std::string_view inside = "bx_design.";
    for (const auto& [name, wire] : module_.at("netnames").items()) {
      if (name.starts_with(inside) && std::count(wire.at("bits").begin(), wire.at("bits").end(), net) > 0)
        return fmt::format("'{}'", name.substr(inside.size()));
    }
    return "a signal";
  }

  Word everything() {
    Word all;
    circuit_.for_each_port_bit([&](Bit bit) { all.push_back(bit); });
    for (const Circuit::Register& one : circuit_.registers) all.push_back(one.next);
    return all;
  }

  [[nodiscard]] const Json& net_of(const Piece& piece, int bit = 0) const {
    return module_.at("ports").at(piece.signal).at("bits").at(piece.low + bit);
  }

  template <class Take>
  Word bits_of(const Bits& bits, Take take) {
    Word word;
    for (const Piece& piece : bits.pieces) {
      for (int bit = 0; bit < piece.width; ++bit) word.push_back(take(net_of(piece, bit)));
    }
    return word;
  }

  template <class Take>
  std::vector<std::vector<Word>> lanes_of(const Channel& channel, Take take) {
    std::vector<std::vector<Word>> fields;
    for (const Field& field : channel.fields) {
      fields.emplace_back();
      for (const Bits& lane : field.lanes) fields.back().push_back(bits_of(lane, take));
    }
    return fields;
  }

  Bit drive(const Json& net, Bit bit) {
    if (!net.is_number() || drivers_.contains(net) || !values_.try_emplace(net, bit).second)
      throw Unsupported("the design drives one of its own inputs", use_check);
    return bit;
  }

  Bit drive(const std::optional<Control>& signal) {
    const Bit bit = logic_.new_variable();
    if (signal && signal->driven) drive(net_of(signal->bit), signal->inverted ? inverse(bit) : bit);
    return bit;
  }

  void drive_inputs() {
    const Binding& binding = flat_.binding;
    const auto any_value = [&](const Json& net) { return drive(net, logic_.new_variable()); };
    clock_ = binding.clock ? drive(binding.clock) : no;
    circuit_.reset = drive(binding.reset);
    circuit_.enable = drive(binding.enable);
    for (const Tie& tie : binding.ties) {
      std::size_t bit = 0;
      bits_of(tie.bits, [&, value = constant(tie.value)](const Json& net) { return drive(net, bit_at(value, bit++)); });
    }
    for (const Channel& input : binding.inputs) {
      circuit_.inputs.push_back({.valid = drive(input.valid),
                                 .first = drive(input.first),
                                 .last = drive(input.last),
                                 .fields = lanes_of(input, any_value)});
    }
    for (const Channel& output : binding.outputs)
      circuit_.outputs.push_back({.ready = output.ready && output.ready->driven ? drive(output.ready) : yes});
    if (!module_.at("ports").contains(select_port)) return;
    for (const Json& net : module_.at("ports").at(select_port).at("bits")) circuit_.select.push_back(any_value(net));
  }

  void watch(const std::optional<Control>& signal, Bit& bit) {
    if (signal) bit = value(net_of(signal->bit)) ^ constant_bit(signal->inverted);
  }

  // An x, and a net that nothing drives, is a new variable.
  Bit value(const Json& net) {
    if (!net.is_number()) return net == "0" ? no : net == "1" ? yes : logic_.new_variable();
    const int number = net;
    if (contested_.contains(number))
      throw Unsupported(fmt::format("{} has two drivers", name_of(net)), "drive each bit from one place");
    const auto driver = drivers_.find(number);
    if (const auto [known, is_new] = values_.try_emplace(number, in_progress); !is_new) {
      if (known->second == in_progress) refuse(*placed_cell_, "a combinational loop");
      return known->second;
    }
    if (driver == drivers_.end()) return values_[number] = logic_.new_variable();
    const auto& [cell, index] = driver->second;
    const Json* const user = placed_cell_;
    if (user == nullptr || cell->at("attributes").contains("src")) placed_cell_ = cell;
    const Bit bit = output_of(*cell, index);
    placed_cell_ = user;
    return values_[number] = bit;
  }

  Bit output_of(const Json& cell, std::size_t index) {
    const auto& type = cell.at("type").get_ref<const std::string&>();
    const Json& ports = cell.at("connections");
    if (type == "$dff") return add_register(cell, index);
    if (type == "$tribuf")
      return logic_.mux(value(ports.at("EN")[0]), value(ports.at("A")[index]), logic_.new_variable());
    if (type == "$pmux") return selected(cell, index);
    if (type.find("latch") != std::string::npos) refuse(cell, "a latch");
    const auto bit = bitwise_cell(logic_, type, [&](const std::string& port) {
      const Json& nets = ports.at(port);
      if (index < nets.size()) return value(nets[index]);
      return !nets.empty() && (port == "S" || is_set(cell, port + "_SIGNED")) ? value(nets.back()) : no;
    });
    if (bit) return *bit;
    if (!words_.contains(&cell)) {
      const auto operand = [&](const std::string& port) {
        Operand made{.is_signed = is_set(cell, port + "_SIGNED")};
        for (const Json& net : ports.value(port, Json::array())) made.bits.push_back(value(net));
        return made;
      };
      const Operand a = operand("A"), b = operand("B");
      const auto word = ports.contains("Y") ? word_cell(logic_, type, a, b, ports.at("Y").size()) : std::nullopt;
      if (!word) refuse(cell, fmt::format("a cell of type {}", type));
      words_[&cell] = *word;
    }
    return words_.at(&cell).at(index);
  }

  // One bit of a case whose items exclude each other, or are said to. If several match all the same, it is x.
  Bit selected(const Json& cell, std::size_t index) {
    const Json& ports = cell.at("connections");
    Bit bit = value(ports.at("A")[index]);
    for (std::size_t item = 0; item < ports.at("S").size(); ++item) {
      const Bit select = value(ports.at("S")[item]);
      if (select != no) bit = logic_.mux(select, value(ports.at("B")[item * ports.at("A").size() + index]), bit);
    }
    const Bit several = overlap_of(cell);
    return several == no ? bit : logic_.mux(several, logic_.new_variable(), bit);
  }

  Bit overlap_of(const Json& cell) {
    if (!cell.at("attributes").contains("parallel_case")) return no;
    if (const auto known = overlaps_.find(&cell); known != overlaps_.end()) return known->second;
    Bit one = no, several = no;
    for (const Json& net : cell.at("connections").at("S")) {
      several = logic_.or_gate(several, logic_.and_gate(one, value(net)));
      one = logic_.or_gate(one, value(net));
    }
    // Items seldom can overlap, and an x that is never chosen would still slow the proof down.
    const bool never = all_values(logic_, {several}, 2, Deadline(1)) == std::vector<std::vector<bool>>{{false}};
    return overlaps_[&cell] = never ? no : several;
  }

  Bit add_register(const Json& cell, std::size_t index) {
    const Json& ports = cell.at("connections");
    if (clock_ == no || value(ports.at("CLK")[0]) != (is_set(cell, "CLK_POLARITY") ? clock_ : inverse(clock_)))
      refuse(cell, "a register on a gated clock, a second clock or the other clock edge");
    const auto initial = initial_.find(ports.at("Q")[index]);
    register_inputs_.push_back(&ports.at("D")[index]);
    circuit_.registers.push_back(
        {.now = logic_.new_variable(),
         .initial = initial == initial_.end() ? std::nullopt : std::optional(initial->second)});
    return circuit_.registers.back().now;
  }

  static constexpr Bit in_progress = ~Bit{0};

  const FlatDesign& flat_;
  const Json& module_;
  Circuit circuit_;
  Logic& logic_ = circuit_.logic;
  Bit clock_ = no;
  std::unordered_map<int, std::pair<const Json*, std::size_t>> drivers_;  // Of a net: the cell, and which of its bits.
  std::unordered_map<int, Bit> values_;
  std::unordered_map<int, bool> initial_;
  std::unordered_map<const Json*, Word> words_;
  std::unordered_map<const Json*, Bit> overlaps_;
  std::vector<const Json*> register_inputs_;
  const Json* placed_cell_ = nullptr;  // The last on the way back that has a line in the design.
  std::set<int> contested_;            // Nets with two drivers. Nothing reads a loop counter that two blocks share.
};

}  // namespace

std::map<std::string, Cell> read_cells(const fs::path& file) {
  const Json netlist = Json::parse(std::ifstream(file));
  std::map<std::string, Cell> cells;
  for (const auto& [name, cell] : netlist.at("modules").at(flat_module).at("cells").items())
    cells[name] = {.type = cell.at("type"), .src = cell.at("attributes").value("src", "")};
  return cells;
}

Circuit read_circuit(const FlatDesign& flat, const fs::path& file) {
  if (!flat.binding.adapters.empty()) {
    throw Unsupported("proofs do not follow a bus, a memory, an index or a valid for each lane",
                      "write a design file for the block behind it; `check` and `mutate` take this one");
  }
  try {
    const Json netlist = Json::parse(std::ifstream(file));
    return CircuitReader(flat, netlist.at("modules").at(flat_module)).read();
  } catch (const Json::exception& error) {
    throw Unsupported(fmt::format("cannot read the netlist of {}: {}", flat.reader, error.what()));
  }
}

}  // namespace bitexact::formal
