#include "tb/design/bus_master.hpp"

#include "tb/design/bus_signals.hpp"

namespace bitexact {
namespace {

using Role = BusSignal::Role;
using Absent = BusSignal::Absent;

constexpr int widest_address = 64;

constexpr Bus::Wait slow_reply{BusWait::reply, "the bus is not ready for a response", "a response that waits"};
constexpr Bus::Wait shy_reply{BusWait::until_valid, "the bus raises ready only when it has seen a response",
                              "a ready that waits for its response"};
constexpr Bus::Wait apart{BusWait::request, "transfers come apart", "a gap before a transfer"};

std::vector<Bus::Wait> waits_of(std::string_view adapter) {
  if (adapter == "apb") return {apart, {BusWait::filler, "penable moves while psel is low", "penable without psel"}};
  if (adapter == "wishbone") return {apart, {BusWait::filler, "cyc is high while stb is low", "cyc without stb"}};
  return {{BusWait::request, "an address comes late", "write data before its address"},
          {BusWait::data, "write data comes late", "an address before its write data"},
          slow_reply,
          shy_reply};
}

BusMaster command_master(Expansion& expansion, const Value& table) {
  table.allow_only({"kind", "valid", "ready", "address", "data", "reply"});
  const Value& reply = table.at("reply");
  reply.allow_only({"valid", "ready", "data", "waits_for_ready"});
  BusMaster master{.adapter = {.module = "command"}, .waits = {apart}};
  const auto add = [&](const char* name, const Value& signal, Direction direction, bool one_bit) {
    return master.adapter.ports.emplace_back(expansion.connect(name, signal, direction, one_bit)).bits.width();
  };
  add("valid", table.at("valid"), Direction::input, true);
  add("reply_valid", reply.at("valid"), Direction::output, true);
  master.address_bits = add("opcode", table.at("address"), Direction::input, false);
  master.write_bits = add("data", table.at("data"), Direction::input, false);
  master.read_bits = add("reply_data", reply.at("data"), Direction::output, false);
  if (const Value* ready = table.find("ready")) {
    add("ready", *ready, Direction::output, true);
  } else {
    master.adapter.ports.push_back(held_at("ready", 1, 1));
  }
  const Value* reply_ready = reply.find("ready");
  if (reply_ready != nullptr) add("reply_ready", *reply_ready, Direction::input, true);
  master.adapter.parameters.push_back(parameter("HAS_READY", reply_ready != nullptr ? 1 : 0));
  const Value* waits = reply.find("waits_for_ready");
  if (waits != nullptr && waits->boolean()) {
    if (reply_ready == nullptr)
      waits->refuse("only a reply with a ready can wait for it", "bind ready, or remove waits_for_ready");
    master.waits.push_back({.kind = slow_reply.kind, .clause = slow_reply.clause});
  } else if (reply_ready != nullptr) {
    master.waits.insert(master.waits.end(), {slow_reply, shy_reply});
  }
  return master;
}

// As `signals` names it, or else by its standard name.
std::optional<Value> signal_of(const Module& top, const Value& table, const BusKind& kind, const BusSignal& signal) {
  const Value* named = table.find("signals");
  if (named != nullptr && named->find(signal.name) != nullptr) return named->at(signal.name);
  const Value* prefix = table.find("prefix");
  const std::string start = prefix != nullptr ? prefix->text() : "";
  const Value& blamed = prefix != nullptr ? *prefix : table.at("kind");
  if (const Signal* port = find_bus_port(top, start, signal)) return placed(port->name, blamed.place);
  if (signal.absent != Absent::refused) return std::nullopt;
  const std::optional<FoundBus> found = find_bus(top);
  blamed.refuse(fmt::format("the design has no {} '{}{}', which {} needs",
                            signal.direction == Direction::input ? "input" : "output", start, signal.name, kind.name),
                found ? fmt::format(R"(its ports fit kind = "{}" with prefix = "{}")", found->kind->name, found->prefix)
                      : fmt::format(R"(check prefix, or add signals = {{ {} = "PORT" }} to [bus])", signal.name));
}

void add_signal(Expansion& expansion, const BusSignal& signal, const Value& expression, BusMaster& master) {
  const AdapterPort port =
      expansion.connect(std::string(signal.name), expression, signal.direction, signal.role == Role::bit);
  const int width = port.bits.width();
  const auto expect_width = [&](int wanted) {
    if (width == wanted) return;
    expression.refuse(
        fmt::format("'{}' has {}, and {} must have {}", expression.text(), counted(width, "bit"), signal.name, wanted),
        "name a slice of it in signals");
  };
  switch (signal.role) {
    case Role::bit: break;
    case Role::response: expect_width(2); break;
    case Role::address:
      if (master.address_bits > 0) expect_width(master.address_bits);
      master.address_bits = width;
      break;
    case Role::write_data: master.write_bits = width; break;
    case Role::read_data: master.read_bits = width; break;
    case Role::strobes: master.adapter.parameters.push_back(parameter("STROBES", width)); break;
    case Role::ones:
    case Role::zeros:
      const Tie tie{.bits = port.bits, .value = signal.role == Role::ones ? power_of_two(width) - 1 : Wide{0}};
      return expansion.later([=](Binding& binding) { binding.ties.push_back(tie); });
  }
  master.adapter.ports.push_back(port);
}

BusMaster standard_master(Expansion& expansion, const Value& table, const BusKind& kind) {
  table.allow_only({"kind", "prefix", "signals"});
  if (const Value* named = table.find("signals")) {
    std::vector<std::string> names;
    for (const BusSignal& signal : kind.signals) names.emplace_back(signal.name);
    named->allow_only(names);
  }
  BusMaster master{.adapter = {.module = std::string(kind.adapter)}, .waits = waits_of(kind.adapter)};
  for (const BusSignal& signal : kind.signals) {
    if (const auto expression = signal_of(expansion.netlist.top_module(), table, kind, signal)) {
      add_signal(expansion, signal, *expression, master);
    } else if (signal.direction == Direction::output) {
      master.adapter.ports.push_back(held_at(std::string(signal.name), signal.role == Role::response ? 2 : 1,
                                             signal.absent == Absent::high ? 1 : 0));
    }
  }
  return master;
}

}  // namespace

BusMaster read_bus_master(Expansion& expansion, const Value& table) {
  const Value& kind = table.at("kind");
  const std::string name = lower_case(kind.text());
  const auto standard = std::ranges::find(standard_buses(), name, &BusKind::name);
  if (standard == standard_buses().end() && name != "command") {
    kind.refuse(fmt::format("'{}' is not a kind of bus", kind.text()),
                R"(the kinds are "apb", "axi4-lite", "wishbone" and "command")");
  }
  BusMaster master =
      name == "command" ? command_master(expansion, table) : standard_master(expansion, table, *standard);
  if (master.address_bits > widest_address)
    table.refuse(fmt::format("the address has more than {} bits", widest_address), "name a slice, and tie the rest");
  return master;
}

}  // namespace bitexact
