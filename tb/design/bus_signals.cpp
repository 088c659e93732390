#include "tb/design/bus_signals.hpp"

#include <algorithm>
#include <array>

#include "tb/support/text.hpp"

namespace bitexact {
namespace {

using Role = BusSignal::Role;
using Absent = BusSignal::Absent;
constexpr Direction in = Direction::input;
constexpr Direction out = Direction::output;

constexpr BusSignal apb[] = {
    {"psel", in, Role::bit, Absent::refused, "psel pselx"},
    {"penable", in},
    {"pwrite", in},
    {"paddr", in, Role::address},
    {"pwdata", in, Role::write_data},
    {"prdata", out, Role::read_data},
    {"pstrb", in, Role::strobes, Absent::low},
    {"pprot", in, Role::zeros, Absent::low},
    {"pready", out, Role::bit, Absent::high},
    {"pslverr", out, Role::bit, Absent::low},
};

constexpr BusSignal axi4_lite[] = {
    {"awvalid", in},
    {"awready", out},
    {"awaddr", in, Role::address},
    {"awprot", in, Role::zeros, Absent::low},
    {"wvalid", in},
    {"wready", out},
    {"wdata", in, Role::write_data},
    {"wstrb", in, Role::ones, Absent::low},
    {"bvalid", out},
    {"bready", in},
    {"bresp", out, Role::response, Absent::low},
    {"arvalid", in},
    {"arready", out},
    {"araddr", in, Role::address},
    {"arprot", in, Role::zeros, Absent::low},
    {"rvalid", out},
    {"rready", in},
    {"rdata", out, Role::read_data},
    {"rresp", out, Role::response, Absent::low},
};

constexpr BusSignal wishbone[] = {
    {"cyc", in},
    {"stb", in},
    {"we", in},
    {"adr", in, Role::address, Absent::refused, "adr addr"},
    {"dat_i", in, Role::write_data, Absent::refused, "dat data dat_w wdata"},
    {"dat_o", out, Role::read_data, Absent::refused, "dat data dat_r rdata"},
    {"sel", in, Role::ones, Absent::low},
    {"cti", in, Role::zeros, Absent::low},
    {"bte", in, Role::zeros, Absent::low},
    {"lock", in, Role::zeros, Absent::low},
    {"ack", out},
    {"err", out, Role::bit, Absent::low},
    {"rty", out, Role::bit, Absent::low},
};

constexpr std::array<BusKind, 3> buses{
    {{"apb", "apb", apb}, {"axi4-lite", "axi4_lite", axi4_lite}, {"wishbone", "wishbone", wishbone}}};

}  // namespace

std::span<const BusKind> standard_buses() { return buses; }

const Signal* find_bus_port(const Module& top, std::string_view prefix, const BusSignal& signal) {
  const std::string mark = signal.direction == in ? "i" : "o";
  for (const std::string& spelling : split(signal.spellings.empty() ? signal.name : signal.spellings)) {
    const std::string plain = lower_case(prefix) + spelling;
    for (const std::string& name : {plain, fmt::format("{}_{}", plain, mark), fmt::format("{}_{}", mark, plain)}) {
      const auto port = std::ranges::find_if(top.signals, [&](const Signal& one) {
        return one.direction == signal.direction && lower_case(one.name) == name;
      });
      if (port != top.signals.end()) return &*port;
    }
  }
  return nullptr;
}

std::optional<FoundBus> find_bus(const Module& top) {
  for (const BusKind& kind : buses) {
    for (const Signal& port : top.signals) {
      const std::size_t at = lower_case(port.name).rfind(kind.signals.front().name);
      if (port.direction != in || at == std::string::npos) continue;
      const std::size_t start = port.name.starts_with("i_") ? 2 : 0;
      const std::string prefix = port.name.substr(start, at - start);
      const auto is_there = [&](const BusSignal& signal) {
        return signal.absent != Absent::refused || find_bus_port(top, prefix, signal) != nullptr;
      };
      if (std::ranges::all_of(kind.signals, is_there)) return FoundBus{.kind = &kind, .prefix = prefix};
    }
  }
  return std::nullopt;
}

}  // namespace bitexact
