#include "tb/design/draft_groups.hpp"

#include <regex>

#include "tb/support/text.hpp"

namespace bitexact {

void gather_lanes(std::vector<GuessedPort>& ports) {
  for (std::size_t index = 0; index < ports.size(); ++index) {
    const GuessedPort first = ports[index];
    const std::size_t stem = first.name.find_last_not_of("0123456789") + 1;
    if (first.name.substr(stem) != "0" || first.lanes > 1 || first.lane_bits == 1) continue;
    const std::string base = first.name.substr(0, stem);
    std::vector<std::string> parts;
    const auto is_next = [&](const GuessedPort& port) {
      return port.name == base + std::to_string(parts.size()) && port.is_input == first.is_input && port.lanes == 1 &&
             port.lane_bits == first.lane_bits;
    };
    while (std::ranges::any_of(ports, is_next)) parts.push_back(base + std::to_string(parts.size()));
    // Two alone, as in0 and in1, are more likely two operands.
    const bool may_be_operands = !base.ends_with('_') || base.ends_with("in_");
    if (parts.size() < (may_be_operands ? 3 : 2)) continue;
    ports[index].parts = parts;
    ports[index].lanes = static_cast<int>(parts.size());
    for (GuessedPort& port : ports) {
      if (std::count(parts.begin() + 1, parts.end(), port.name) > 0) port.lanes = 0;
    }
  }
  std::erase_if(ports, [](const GuessedPort& port) { return port.lanes == 0; });
}

void find_memories(Guess& guess) {
  static const std::regex address_name(R"((.+_)([rw]?)(?:address|addr|adr)(\d?)(?:_o)?)");
  for (GuessedPort& address : guess.ports) {
    const std::string name = lower_case(address.name);
    std::smatch match;
    if (address.is_input || !std::regex_match(name, match, address_name)) continue;
    const auto sibling = [&](std::string_view words, bool is_input) -> GuessedPort* {
      for (const std::string& word : split(words)) {
        const std::string wanted = match.str(1) + word + match.str(3);
        for (GuessedPort& port : guess.ports) {
          const std::string own = lower_case(port.name);
          if (port.is_input == is_input && (own == wanted || own == wanted + (is_input ? "_i" : "_o"))) return &port;
        }
      }
      return nullptr;
    };
    GuessedPort* write = match[2] == "r" ? nullptr : sibling("we wen wr_en write", false);
    GuessedPort* data =
        write != nullptr ? sibling("d wdata din data", false) : sibling("q rdata dout data rd_data", true);
    if (data == nullptr || data->memory >= 0) continue;
    GuessedPort* enable = sibling(write != nullptr ? "ce en" : "ce en re ren rd_en", false);
    const auto take = [](GuessedPort* port) {
      if (port == nullptr) return std::string();
      port->role = "memory";
      return port->name;
    };
    data->memory = static_cast<int>(guess.memories.size());
    guess.memories.push_back({.address = take(&address), .enable = take(enable), .write = take(write)});
  }
}

}  // namespace bitexact
