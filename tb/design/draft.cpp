#include "tb/design/draft.hpp"

#include <algorithm>
#include <utility>

#include "golden/contract.hpp"
#include "tb/design/draft_ports.hpp"
#include "tb/design/sources.hpp"

namespace bitexact {
namespace {

constexpr const char* todo = R"("TODO")";

std::string quoted_name(const GuessedPort& port) {
  return port.parts.empty() ? to_toml((port.inverted ? "!" : "") + port.name) : to_toml(Value::list_of(port.parts));
}

std::string shape_of(const GuessedPort& port) {
  const std::string bits = counted(port.lane_bits, "bit");
  return port.lanes > 1 ? fmt::format("{} lanes of {}", port.lanes, bits) : bits;
}

std::string_view lanes_hint(std::string_view role) {
  if (role == "x") return R"("row", "k", "row k", "k row", or "k:N" for N terms a beat)";
  if (role == "w") return R"("col", "k", "k col", "col k", or "k:N" for N terms a beat)";
  const bool per_sum = role == "acc" || role == "raw" || role == "pre_clip" || role == "out" || role == "saturated";
  return per_sum ? R"("col", "row", "row col" or "col row")" : R"("col")";
}

class DraftWriter {
 public:
  DraftWriter(const Netlist& netlist, std::string_view rtl) : top_(netlist.top), guess_(guess_ports(netlist, rtl)) {}

  std::string write(const Value& build_keys) {
    text_ = fmt::format(
        "# A draft for {}, guessed from its ports. Check each line, and replace each TODO.\n"
        "# The keys are described in docs/design-file.md.\n",
        top_);
    write_rtl(build_keys);
    write_contract();
    write_other_keys();
    if (guess_.bus) write_bus(*guess_.bus);
    for (const bool is_input : {true, false}) write_channels(is_input);
    for (int index = 0; index < std::ssize(guess_.memories); ++index) write_memory(index);
    write_unused_outputs();
    return std::move(text_);
  }

 private:
  void line(std::string_view key, std::string_view value, std::string_view comment = {}) {
    const std::string entry = fmt::format("{} = {}", key, value);
    text_ += comment.empty() ? entry + "\n" : fmt::format("{:<22}  # {}\n", entry, comment);
  }

  void write_rtl(const Value& build_keys) {
    text_ += "\n[rtl]\n";
    line("top", to_toml(top_));
    for (const Value& entry : build_keys.entries()) line(entry.key, to_toml(entry));
    if (const GuessedPort* clock = guess_.find("clock")) {
      line("clock", quoted_name(*clock));
    } else {
      text_ += "# No port looks like a clock, so the design is taken to be combinational.\n";
    }
    if (const GuessedPort* reset = guess_.find("reset"))
      line("reset", quoted_name(*reset), reset->inverted ? "active low" : "active high");
    if (const GuessedPort* enable = guess_.find("enable"))
      line("enable", quoted_name(*enable), "must freeze the whole design; if it only marks data, it is a valid");

    const char* heading = "\n[rtl.tie]  # Give each of these inputs a constant, or move it to an [[input]].\n";
    for (const GuessedPort& port : guess_.ports) {
      if (!port.is_input || port.memory >= 0 || (!port.role.empty() && port.role != "tie")) continue;
      text_ += std::exchange(heading, "");
      const std::string name = lower_case(port.name);
      const bool marks_bytes = name.find("tkeep") != std::string::npos || name.find("tstrb") != std::string::npos;
      const bool spare = port.is_member && name.find("reserved") != std::string::npos;
      const Wide value = marks_bytes ? power_of_two(port.lanes * port.lane_bits) - 1 : Wide{0};
      for (const std::string& part : port.parts.empty() ? std::vector{port.name} : port.parts) {
        line(is_identifier(part) ? part : to_toml(part), port.role == "tie" || spare ? to_toml(value) : todo,
             port.parts.empty() ? shape_of(port) : counted(port.lane_bits, "bit"));
      }
    }
  }

  // Only a port that is declared signed says what it carries; hardware often passes signed values on plain vectors.
  void write_type(std::string_view key, const GuessedPort* port) {
    if (port == nullptr) return line(key, todo, R"(a type, such as "int32")");
    if (port->is_signed) return line(key, fmt::format(R"("int{}")", port->lane_bits));
    line(
        key, todo,
        fmt::format(
            R"("int{0}" or "uint{0}"{1})", port->lane_bits,
            port->lanes == 1 && port->lane_bits > 8 ? fmt::format(", unless {} holds several lanes", port->name) : ""));
  }

  void write_number(std::string_view key) {
    const GuessedPort* port = guess_.find(key);
    if (port == nullptr) return;
    if (port->is_signed && key != "shift") return write_type(key, port);
    line(key, todo, fmt::format("a type or a range [min, max]; {} has {}", port->name, shape_of(*port)));
  }

  void write_contract() {
    text_ += "\n[contract]\n";
    if (guess_.bus && guess_.find("x") == nullptr && guess_.find("acc") == nullptr) return write_unknown_contract();
    const bool multiplies = guess_.find("x") != nullptr;
    if (std::ranges::any_of(guess_.ports, [](const GuessedPort& port) {
          return (port.channel >= 0 || port.memory >= 0) && port.lanes > 1;
        })) {
      line("rows", todo, "a case is a tile of rows x cols sums; 1 and 1 for a dot product");
      line("cols", todo);
    }
    if (multiplies) {
      write_type("x", guess_.find("x"));
      write_type("w", guess_.find("w"));
      const bool varies = guess_.find("last") != nullptr || guess_.find("terms") != nullptr;
      line("terms", todo, varies ? "the shortest and longest sum, such as [1, 64]" : "the length of a sum");
      for (const char* key : {"x_zero", "w_zero", "bias"}) write_number(key);
    }
    write_type("acc", guess_.find(multiplies ? "raw" : "acc"));
    if (multiplies && guess_.find("out") == nullptr) return;

    write_number("multiplier");
    write_number("shift");
    if (guess_.find("shift") == nullptr) line("shift", todo, "the fixed right shift; 0 if there is none");
    line("rounding", todo,
         guess_.find("rounding") != nullptr ? "the port's codes, such as { floor = 0, half_even = 1 }"
                                            : R"("half_even", "half_up", "half_away", "floor", ...; or set recipe)");
    for (const char* key : {"zero_point", "clamp_min", "clamp_max"}) write_number(key);
    if (guess_.find("relu") != nullptr) line("relu", "[false, true]");
    write_type("out", guess_.find("out"));
  }

  // A port that is bound to a key which the contract lacks would never vary.
  void write_other_keys() {
    const std::size_t contract = text_.rfind("\n[contract]\n");
    for (const Key key : all_keys) {
      const std::string name(name_of(key));
      if (text_.find("\n" + name + " = ", contract) != std::string::npos || guess_.find(name) == nullptr) continue;
      if (is_choice(key)) {
        line(name, todo, "the port's codes, as a table of words");
      } else {
        write_number(name);
      }
    }
  }

  // The ports of a bus say nothing of the arithmetic behind it.
  void write_unknown_contract() {
    line("x", todo, R"(a type, such as "int8"; a design that only converts has no x, w and terms)");
    line("w", todo);
    line("terms", todo, "the length of a sum, or a range of lengths");
    line("acc", todo, "the accumulator's type; if it is converted, add shift, rounding and out");
  }

  void write_bus(const FoundBus& bus) {
    text_ += "\n[bus]\n";
    line("kind", to_toml(bus.kind->name));
    if (!bus.prefix.empty()) line("prefix", to_toml(bus.prefix));
    text_ += "\n[[step]]  # One for each write, poll and read of a case, in order. See docs/binding.md.\n";
    line("write", todo, "an address");
    line("x", todo, R"(the bits that carry each field, such as "data[15:0]")");
    text_ += "\n[[step]]\n";
    line("read", todo, "an address");
    line("raw", todo, R"(such as "data")");
  }

  void write_memory(int index) {
    const GuessedMemory& memory = guess_.memories[index];
    text_ += "\n[[memory]]\n";
    line("address", to_toml(memory.address));
    if (!memory.enable.empty()) line("enable", to_toml(memory.enable));
    if (memory.write.empty()) {
      line("latency", "1", "clock edges from an address to its word; check it");
    } else {
      line("write", to_toml(memory.write));
    }
    for (const GuessedPort& port : guess_.ports) {
      if (port.memory != index) continue;
      if (!port.role.empty()) return write_field(port);
      line(port.is_input ? "x" : "out", todo, fmt::format("which field does {} carry?", port.name));
    }
  }

  void write_channels(bool is_input) {
    const char* heading = is_input ? "\n[[input]]" : "\n[[output]]";
    bool any_channel = false;
    for (int index = 0; index < std::ssize(guess_.channels); ++index) {
      const GuessedChannel& channel = guess_.channels[index];
      if (channel.is_input != is_input) continue;
      std::vector<GuessedPort> ports;
      std::ranges::copy_if(guess_.ports, std::back_inserter(ports),
                           [&](const GuessedPort& port) { return port.channel == index; });
      text_ += heading;
      text_ += channel.configuration ? "  # Configuration: it changes only while the design is empty.\n" : "\n";
      const bool has_valid = std::ranges::count(ports, "valid", &GuessedPort::role) > 0;
      for (const char* role : {"valid", "ready", "first", "last"}) {
        const auto port = std::ranges::find(ports, role, &GuessedPort::role);
        if (port == ports.end()) continue;
        line(role, quoted_name(*port));
        ports.erase(port);
      }
      if (channel.start_done) line("overlap", "false", "the data is held, and nothing starts, until the result is out");
      if (!is_input && !has_valid) write_latency();
      for (const GuessedPort& port : ports) write_field(port);
      if (ports.empty() && guess_.memories.empty()) write_unknown_field(is_input);
      any_channel = true;
    }
    if (any_channel || guess_.bus) return;
    text_ += std::string(heading) + "\n";
    if (!is_input) write_latency();
    write_unknown_field(is_input);
  }

  void write_latency() {
    if (guess_.find("clock") != nullptr) line("latency", todo, "clock edges from the last input beat to the result");
  }

  void write_unknown_field(bool is_input) {
    line(is_input ? "acc" : "out", todo,
         is_input ? "which fields does this input carry: acc, or x and w, or settings?"
                  : "which port carries raw or out? If none does, remove this table.");
  }

  void write_field(const GuessedPort& port) {
    if (port.lanes == 1) return line(port.role, quoted_name(port));
    line(port.role, fmt::format("{{ port = {}, lanes = {} }}", quoted_name(port), todo),
         fmt::format("{}: {}", shape_of(port), lanes_hint(port.role)));
  }

  void write_unused_outputs() {
    std::vector<std::string> names;
    for (const GuessedPort& port : guess_.ports) {
      if (!port.is_input && port.role.empty()) names.push_back(port.name);
    }
    if (!names.empty()) text_ += fmt::format("\n# Outputs that are not observed: {}\n", join(names));
  }

  std::string top_, text_;
  Guess guess_;
};

}  // namespace

std::string draft_design_file(const Netlist& netlist, const Value& build_keys, std::string_view rtl) {
  return DraftWriter(netlist, rtl).write(build_keys);
}

}  // namespace bitexact
