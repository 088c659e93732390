#include "tb/draft/draft.hpp"

#include <algorithm>
#include <utility>

#include "golden/contract.hpp"
#include "tb/design/sources.hpp"
#include "tb/draft/guess.hpp"

namespace bitexact {
namespace {

using ChannelKind = GuessedChannel::Kind;

constexpr const char* todo = R"("TODO")";

std::string quoted_name(const GuessedPort& port) {
  return port.parts.empty() ? to_toml((port.inverted ? "!" : "") + port.name) : to_toml(Value::list_of(port.parts));
}

std::string shape_of(const GuessedPort& port) {
  const std::string bits = counted(port.lane_bits, "bit");
  return port.lanes > 1 ? fmt::format("{} lanes of {}", port.lanes, bits) : bits;
}

bool is_per_sum(const GuessedPort& port) {
  return port.is_one_of({Role::acc, Role::raw, Role::pre_clip, Role::out, Role::saturated});
}

// The axes that the port's lanes lie along, outermost first. Empty if the shape does not tell.
std::vector<std::string> guessed_axes(const GuessedPort& port, const GuessedShape& shape) {
  using Length = std::pair<std::string, int>;
  const Length row("row", shape.rows);
  const Length col("col", shape.cols);
  const Length k(shape.is_one_beat ? "k" : fmt::format("k:{}", shape.terms), shape.terms);
  std::vector<Length> axes{col};
  if (port.role == Role::x) axes = {row, k};
  if (port.role == Role::w) axes = {k, col};
  if (is_per_sum(port)) axes = {row, col};
  std::erase_if(axes, [](const Length& axis) { return axis.second == 1; });
  if (axes.size() == 2 && axes[0].second * axes[1].second == port.lanes) {
    if (port.dimensions == std::vector{axes[1].second, axes[0].second} && axes[0].second != axes[1].second)
      return {axes[1].first, axes[0].first};
    return {axes[0].first, axes[1].first};
  }
  const auto last =
      std::find_if(axes.rbegin(), axes.rend(), [&](const Length& axis) { return axis.second == port.lanes; });
  return last != axes.rend() ? std::vector{last->first} : std::vector<std::string>();
}

std::string_view all_axes(const GuessedPort& port) {
  if (port.role == Role::x) return R"("row", "k", "row k", "k row", or "k:N" for N terms a beat)";
  if (port.role == Role::w) return R"("col", "k", "k col", "col k", or "k:N" for N terms a beat)";
  return is_per_sum(port) ? R"("col", "row", "row col" or "col row")" : R"("col")";
}

class DraftWriter {
 public:
  DraftWriter(const Netlist& netlist, const PortUses& uses) : top_(netlist.top), guess_(guess_ports(netlist, uses)) {}

  std::string write(const Value& build_keys) {
    text_ = fmt::format(
        "# A draft for {}, guessed from its ports. Check each line, and replace each TODO.\n"
        "# The keys are described in docs/design-file.md. `bitexact identify` can settle a TODO for a type, a shift,\n"
        "# a rounding or a latency, and finds the order of lanes and the pacing that the design has.\n",
        top_);
    if (!guess_.bus_master.empty()) {
      text_ += fmt::format("# With {} it is the master of a bus. No table answers that, so it needs a wrapper.\n",
                           guess_.bus_master);
    }
    write_rtl(build_keys);
    write_ties();
    write_contract();
    write_other_keys();
    if (guess_.has_bus()) write_bus();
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
    if (const GuessedPort* clock = guess_.find(Role::clock)) {
      line("clock", quoted_name(*clock));
    } else {
      text_ += "# No port looks like a clock, so the design is taken to be combinational.\n";
    }
    if (const GuessedPort* reset = guess_.find(Role::reset))
      line("reset", quoted_name(*reset), reset->inverted ? "active low" : "active high");
    if (const GuessedPort* enable = guess_.find(Role::enable))
      line("enable", quoted_name(*enable), "must freeze the whole design; if it only marks data, it is a valid");
  }

  void write_ties() {
    const char* heading = "\n[rtl.tie]  # Give each of these inputs a constant, or move it to an [[input]].\n";
    for (const GuessedPort& port : guess_.ports) {
      if (!port.is_input || port.memory >= 0 || !port.is_one_of({Role::unknown, Role::tie, Role::unread})) continue;
      text_ += std::exchange(heading, "");
      const std::string name = lower_case(port.name);
      const bool marks_bytes = name.find("tkeep") != std::string::npos || name.find("strb") != std::string::npos;
      const bool spare = port.is_member && name.find("reserved") != std::string::npos;
      const Wide value = marks_bytes ? power_of_two(port.bits()) - 1 : Wide{0};
      for (const std::string& part : port.parts.empty() ? std::vector{port.name} : port.parts) {
        const std::string size = port.parts.empty() ? shape_of(port) : counted(port.lane_bits, "bit");
        line(is_identifier(part) ? part : to_toml(part), port.has_role() || spare ? to_toml(value) : todo,
             port.role == Role::unread ? "nothing reads it" : size);
      }
    }
  }

  // Only a port that is declared signed says what it carries; hardware often passes signed values on plain vectors.
  void write_type(std::string_view key, const GuessedPort* port) {
    if (port == nullptr) return line(key, todo, R"(a type, such as "int32")");
    if (port->is_signed) return line(key, fmt::format(R"("int{}")", port->lane_bits));
    const bool may_hold_lanes = port->lanes == 1 && port->lane_bits > 8;
    const std::string doubt = may_hold_lanes ? fmt::format(", unless {} holds several lanes", port->name) : "";
    line(key, todo, fmt::format(R"("int{0}" or "uint{0}"{1})", port->lane_bits, doubt));
  }

  void write_number(Role role) {
    const std::string_view key = name_of(role);
    const GuessedPort* port = guess_.find(role);
    if (port == nullptr) return;
    if (port->is_signed && role != Role::shift) return write_type(key, port);
    line(key, todo, fmt::format("a type or a range [min, max]; {} has {}", port->name, shape_of(*port)));
  }

  void write_contract() {
    text_ += "\n[contract]\n";
    if (guess_.has_bus() && !guess_.has(Role::x)) return write_unknown_contract();
    const bool multiplies = guess_.has(Role::x);
    if (!multiplies) text_ += "# Taken for a conversion. For a filter or other arithmetic, see docs/formulas.md.\n";
    write_tile();
    if (multiplies) {
      write_type("x", guess_.find(Role::x));
      write_type("w", guess_.find(Role::w));
      write_terms();
      for (const Role role : {Role::x_zero, Role::w_zero, Role::bias}) write_number(role);
    }
    write_type("acc", guess_.find(multiplies ? Role::raw : Role::acc));
    if (multiplies && !guess_.has(Role::out)) return;

    write_number(Role::multiplier);
    write_number(Role::shift);
    if (!guess_.has(Role::shift)) line("shift", todo, "the fixed right shift; 0 if there is none");
    line("rounding", todo,
         guess_.has(Role::rounding) ? "the port's codes, such as { floor = 0, half_even = 1 }"
                                    : R"("half_even", "half_up", "half_away", "floor", ...; or set recipe)");
    for (const Role role : {Role::zero_point, Role::clamp_min, Role::clamp_max}) write_number(role);
    if (guess_.has(Role::relu)) line("relu", "[false, true]");
    write_type("out", guess_.find(Role::out));
  }

  void write_tile() {
    if (guess_.shape) {
      if (guess_.shape->rows > 1) line("rows", to_toml(guess_.shape->rows), "guessed from the counts of lanes");
      if (guess_.shape->cols > 1) line("cols", to_toml(guess_.shape->cols), "guessed from the counts of lanes");
      return;
    }
    const auto has_lanes = [](const GuessedPort& port) { return port.channel >= 0 && port.lanes > 1; };
    if (guess_.memories.empty() && std::ranges::none_of(guess_.ports, has_lanes)) return;
    line("rows", todo, "a case is a tile of rows x cols sums; 1 and 1 for a dot product");
    line("cols", todo);
  }

  void write_terms() {
    if (guess_.shape && guess_.shape->is_one_beat)
      return line("terms", to_toml(guess_.shape->terms), "guessed: one beat is a whole sum");
    const bool varies = guess_.has(Role::last) || guess_.has(Role::terms);
    line("terms", todo, varies ? "the shortest and longest sum, such as [1, 64]" : "the length of a sum");
  }

  // A port that is bound to a key which the contract lacks would never vary.
  void write_other_keys() {
    const std::size_t contract = text_.rfind("\n[contract]\n");
    for (const Key key : all_keys) {
      const std::string name(name_of(key));
      const auto port =
          std::ranges::find_if(guess_.ports, [&](const GuessedPort& one) { return name_of(one.role) == name; });
      if (port == guess_.ports.end() || text_.find("\n" + name + " = ", contract) != std::string::npos) continue;
      if (is_choice(key)) {
        line(name, todo, "the port's codes, as a table of words");
      } else {
        write_number(port->role);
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

  void write_command_bus(const CommandBus& bus) {
    line("kind", R"("command")");
    line("valid", to_toml(bus.valid));
    if (!bus.ready.empty()) line("ready", to_toml(bus.ready));
    line("address", to_toml(bus.address), "a step's address is its opcode");
    line("data", to_toml(bus.data));
    Value reply = Value::table({{"valid", bus.reply_valid}});
    if (!bus.reply_ready.empty()) reply.set("ready", bus.reply_ready);
    reply.set("data", bus.reply_data);
    line("reply", to_toml(reply));
  }

  void write_bus() {
    text_ += "\n[bus]\n";
    if (guess_.bus) {
      line("kind", to_toml(guess_.bus->kind->name));
      if (!guess_.bus->prefix.empty()) line("prefix", to_toml(guess_.bus->prefix));
    } else if (guess_.command_bus) {
      write_command_bus(*guess_.command_bus);
    } else {
      text_ += fmt::format("# These look like a bus, but of no kind that is known by its names: {}\n",
                           join(guess_.other_bus));
      line("kind", todo, R"("apb", "axi4-lite", "wishbone" or "command"; any other needs a wrapper)");
      line("signals", todo, R"(the port for each signal of that standard, such as { adr = "addr" })");
    }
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
      if (port.has_role()) return write_field(port);
      line(port.is_input ? "x" : "out", todo, fmt::format("which field does {} carry?", port.name));
    }
  }

  void write_channels(bool is_input) {
    bool any_channel = false;
    for (int index = 0; index < std::ssize(guess_.channels); ++index) {
      std::vector<GuessedPort> ports;
      std::ranges::copy_if(guess_.ports, std::back_inserter(ports),
                           [&](const GuessedPort& port) { return port.channel == index; });
      if (guess_.channels[index].is_input != is_input || ports.empty()) continue;
      write_channel(index, ports);
      any_channel = true;
    }
    if (any_channel || guess_.has_bus()) return;
    text_ += is_input ? "\n[[input]]\n" : "\n[[output]]\n";
    if (!is_input) write_latency();
    write_unknown_field(is_input);
  }

  // Of one that another comes after.
  [[nodiscard]] std::string name_of_channel(int index) const {
    const ChannelKind kind = guess_.channels[index].kind;
    const std::string name = kind == ChannelKind::clear ? "clear" : kind == ChannelKind::start ? "start" : "weights";
    const auto earlier = std::ranges::count(std::span(guess_.channels).first(index), kind, &GuessedChannel::kind);
    return to_toml(earlier > 0 && kind != ChannelKind::stream ? fmt::format("{} {}", name, earlier + 1) : name);
  }

  void write_channel(int index, std::vector<GuessedPort> ports) {
    const GuessedChannel& channel = guess_.channels[index];
    const auto has = [&](Role role) { return std::ranges::count(ports, role, &GuessedPort::role) > 0; };
    text_ += channel.is_input ? "\n[[input]]" : "\n[[output]]";
    if (channel.kind == ChannelKind::configuration)
      text_ += "  # Configuration: it changes only while the design is empty.";
    if (channel.kind == ChannelKind::clear)
      text_ += "  # A pulse before each sum. If it comes with the first term, it is `first`.";
    text_ += "\n";
    const bool goes_first = std::ranges::count(guess_.channels, index, &GuessedChannel::after) > 0;
    if (goes_first) line("name", name_of_channel(index));
    if (channel.after >= 0) line("after", name_of_channel(channel.after), "guessed");
    const bool has_valid = has(Role::valid);
    const bool may_need_pacing =
        channel.is_input && channel.kind == ChannelKind::stream && has_valid && !has(Role::ready);
    for (const Role role : {Role::valid, Role::ready, Role::first, Role::last, Role::index}) {
      const auto port = std::ranges::find(ports, role, &GuessedPort::role);
      if (port == ports.end()) continue;
      write_control(*port);
      ports.erase(port);
    }
    if (channel.kind == ChannelKind::start || goes_first)
      line("overlap", "false", "the data is held, and nothing starts, until the result is out");
    if (!channel.is_input && !has_valid) write_latency();
    for (const GuessedPort& port : ports) write_field(port);
    if (ports.empty() && guess_.memories.empty() && !has_data(channel.is_input)) write_unknown_field(channel.is_input);
    if (may_need_pacing)
      text_ += "# It has no ready. If it cannot take every beat, add interval, gap, stalls, idle or overlap.\n";
  }

  [[nodiscard]] bool has_data(bool is_input) const {
    return std::ranges::any_of(guess_.ports, [&](const GuessedPort& port) {
      return port.is_input == is_input && (port.is_data() || port.role == Role::pre_clip);
    });
  }

  void write_control(const GuessedPort& port) {
    if (port.role == Role::index)
      return line("index", quoted_name(port), "guessed: the number of the beat within its case");
    if (port.bits() == 1) return line(name_of(port.role), quoted_name(port));
    line(name_of(port.role), fmt::format("{{ port = {}, skew = 0 }}", quoted_name(port)),
         "one for each lane; guessed to come together");
  }

  void write_latency() {
    if (guess_.has(Role::clock)) line("latency", todo, "clock edges from the last input beat to the result");
  }

  void write_unknown_field(bool is_input) {
    line(is_input ? "acc" : "out", todo,
         is_input ? "which fields does this input carry: acc, or x and w, or settings?"
                  : "which port carries raw or out? If none does, remove this table.");
  }

  void write_field(const GuessedPort& port) {
    if (port.lanes == 1) return line(name_of(port.role), quoted_name(port));
    const std::vector<std::string> axes = guess_.shape ? guessed_axes(port, *guess_.shape) : std::vector<std::string>();
    std::string offer(all_axes(port));
    if (axes.size() == 1) offer = fmt::format(R"(guessed, or "-{}")", axes[0]);
    if (axes.size() == 2) offer = fmt::format(R"(guessed, or "{} {}"; - reverses an axis)", axes[1], axes[0]);
    line(name_of(port.role),
         fmt::format("{{ port = {}, lanes = {} }}", quoted_name(port), axes.empty() ? todo : to_toml(join(axes, " "))),
         fmt::format("{}: {}", shape_of(port), offer));
  }

  void write_unused_outputs() {
    std::vector<std::string> names;
    for (const GuessedPort& port : guess_.ports) {
      if (!port.is_input && !port.has_role()) names.push_back(port.name);
    }
    if (!names.empty()) text_ += fmt::format("\n# Outputs that are not observed: {}\n", join(names));
  }

  std::string top_, text_;
  Guess guess_;
};

}  // namespace

std::string draft_design_file(const Netlist& netlist, const Value& build_keys, const PortUses& uses) {
  return DraftWriter(netlist, uses).write(build_keys);
}

}  // namespace bitexact
