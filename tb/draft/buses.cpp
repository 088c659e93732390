// Finds a bus among the ports, and takes its signals out of them.
#include "tb/draft/guess.hpp"

namespace bitexact {
namespace {

constexpr std::string_view command_words = "cmd command req request";
constexpr std::string_view reply_words = "rsp resp response reply";
constexpr std::string_view opcode_words = "op opcode function funct func fn";

// The first port of that direction and size with a word from each list.
const GuessedPort* port_named(const Guess& guess, bool is_input, bool is_bit, std::string_view words,
                              std::string_view and_words) {
  const auto found = std::ranges::find_if(guess.ports, [&](const GuessedPort& port) {
    return port.is_input == is_input && (port.bits() == 1) == is_bit && has_word(port.stem, words) &&
           has_word(port.stem, and_words);
  });
  return found == guess.ports.end() ? nullptr : &*found;
}

void take_ports(Guess& guess, const std::vector<std::string>& names) {
  std::erase_if(guess.ports, [&](const GuessedPort& port) { return std::ranges::count(names, port.name) > 0; });
}

void take_standard_bus(const Module& top, Guess& guess, const FoundBus& bus) {
  for (const BusSignal& signal : bus.kind->signals) {
    if (const Signal* port = find_bus_port(top, bus.prefix, signal)) take_ports(guess, {port->name});
  }
}

// Without an opcode, a request and a response are two plain streams.
void take_command_bus(Guess& guess) {
  const auto name_of = [&](bool is_input, bool is_bit, std::string_view side, std::string_view words) {
    const GuessedPort* port = port_named(guess, is_input, is_bit, side, words);
    return port != nullptr ? port->name : "";
  };
  CommandBus bus{.valid = name_of(true, true, command_words, valid_words),
                 .ready = name_of(false, true, command_words, ready_words),
                 .address = name_of(true, false, command_words, opcode_words),
                 .reply_valid = name_of(false, true, reply_words, valid_words),
                 .reply_ready = name_of(true, true, reply_words, ready_words)};
  std::vector<std::string> operands;
  int reply_bits = 1;
  for (const GuessedPort& port : guess.ports) {
    if (port.is_input && port.bits() >= 8 && port.name != bus.address && has_word(port.stem, command_words))
      operands.insert(operands.begin(), port.name);
    if (!port.is_input && port.bits() > reply_bits && has_word(port.stem, reply_words)) {
      bus.reply_data = port.name;
      reply_bits = port.bits();
    }
  }
  if (bus.valid.empty() || bus.address.empty() || operands.empty() || bus.reply_valid.empty() || bus.reply_data.empty())
    return;
  bus.data = operands.size() == 1 ? operands.front() : "{" + join(operands) + "}";
  take_ports(guess, operands);
  take_ports(guess, {bus.valid, bus.ready, bus.address, bus.reply_valid, bus.reply_ready, bus.reply_data});
  guess.command_bus = bus;
}

// An address that comes in, with data that is written and read, is a bus whatever its protocol.
void take_other_bus(Guess& guess) {
  constexpr std::string_view written = "wdata hwdata pwdata writedata wrdata wdat";
  constexpr std::string_view read = "rdata hrdata prdata readdata rddata rdat";
  constexpr std::string_view plain = "data dat din dout";
  constexpr std::string_view selects = "cs chipselect cyc sel psel hsel re ren rd read";
  const auto has = [&](bool is_input, bool is_bit, std::string_view words) {
    return port_named(guess, is_input, is_bit, words, words) != nullptr;
  };
  const bool says_both_ways = has(true, false, written) && has(false, false, read);
  const bool is_selected = has(true, false, plain) && has(false, false, plain) && has(true, true, selects);
  if (!has(true, false, address_words) || !(says_both_ways || is_selected)) return;
  const std::string signals = fmt::format(
      "{} {} {} {} {} {} {} we wen wr write hwrite pwrite penable htrans hsize hready hreadyout hresp stb "
      "wstrb be byteenable waitrequest readdatavalid",
      address_words, written, read, plain, selects, valid_words, ready_words);
  for (const GuessedPort& port : guess.ports) {
    if (has_word(port.stem, signals)) guess.other_bus.push_back(port.name);
  }
  take_ports(guess, guess.other_bus);
}

// No binding answers an AXI master, so its ports get no role.
void mark_bus_master(Guess& guess) {
  const GuessedPort* address = port_named(guess, false, false, "araddr awaddr", "araddr awaddr");
  if (address == nullptr) return;
  guess.bus_master = address->name;
  const std::string name = lower_case(address->name);
  const std::string prefix = name.substr(0, std::min(name.find("araddr"), name.find("awaddr")));
  for (GuessedPort& port : guess.ports) {
    if (!prefix.empty() && lower_case(port.name).starts_with(prefix) && !has_word(port.stem, "aclk aresetn"))
      port.role = Role::ignored;
  }
}

}  // namespace

void find_buses(const Netlist& netlist, Guess& guess) {
  guess.bus = find_bus(netlist.top_module());
  if (guess.bus) take_standard_bus(netlist.top_module(), guess, *guess.bus);
  if (!guess.has_bus()) take_command_bus(guess);
  if (!guess.has_bus()) take_other_bus(guess);
  mark_bus_master(guess);
}

}  // namespace bitexact
