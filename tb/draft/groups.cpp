// Ports that belong together by their names: the numbered lanes of one field, and the ports of one memory.

#include "tb/draft/guess.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

// "io_a_2_1_bits" is "io_a_#_#_bits" with the numbers 2 and 1.
struct NumberedName {
  std::string pattern;
  std::vector<int> numbers;
};

NumberedName numbered(const std::string& name) {
  static const Regex number(R"(\d{1,6})");
  NumberedName parts{.pattern = number.replace(name, "#")};
  for (const Regex::Groups& found : number.search_all(name)) parts.numbers.push_back(std::stoi(found.front()));
  return parts;
}

// The ports of one pattern, by their numbers, each as an index into all.
using Family = std::map<std::vector<int>, std::size_t>;

// The length of each number's run, if the ports are alike and fill a grid. Empty if not.
std::vector<int> grid_of(const Family& family, const std::vector<GuessedPort>& ports) {
  const GuessedPort& first = ports[family.begin()->second];
  const auto is_alike = [&](const auto& member) {
    const GuessedPort& port = ports[member.second];
    return port.is_input == first.is_input && port.lanes == 1 && port.lane_bits == first.lane_bits;
  };
  std::vector<int> lengths;
  std::int64_t places = 1;
  for (std::size_t i = 0; i < family.begin()->first.size(); ++i) {
    const int length = family.rbegin()->first[i] - family.begin()->first[i] + 1;
    if (length != 1) lengths.push_back(length);
    places *= length;
  }
  return places == std::ssize(family) && std::ranges::all_of(family, is_alike) ? lengths : std::vector<int>();
}

// What a pattern has up to its last number: the name of a stream, if the rest is "_valid" or "_bits".
std::string stream_of(const std::string& pattern) { return pattern.substr(0, pattern.rfind('#')); }

void gather_lanes(std::vector<GuessedPort>& ports) {
  std::map<std::string, Family> families;
  std::set<std::string> own_streams;  // Each with a ready, so they are no lanes of one.
  for (std::size_t index = 0; index < ports.size(); ++index) {
    const NumberedName name = numbered(ports[index].name);
    if (name.numbers.empty() || ports[index].has_role() || ports[index].memory >= 0) continue;
    families[name.pattern][name.numbers] = index;
    if (has_word(ports[index].stem, ready_words)) own_streams.insert(stream_of(name.pattern));
  }
  std::erase_if(families, [&](const auto& family) {
    const GuessedPort& first = ports[family.second.begin()->second];
    return grid_of(family.second, ports).empty() || own_streams.contains(stream_of(family.first)) ||
           (first.lane_bits == 1 && !has_word(first.stem, valid_words));
  });
  // Two alone, as in0 and in1, are more likely two operands.
  const auto is_data_input = [&](const GuessedPort& port) { return port.is_input && port.lane_bits > 1; };
  const bool is_all_the_data = std::ranges::count_if(ports, is_data_input) == 2;
  for (const auto& [pattern, family] : families) {
    GuessedPort& first = ports[family.begin()->second];
    if (family.size() == 2 && is_data_input(first) && is_all_the_data) continue;
    first.dimensions = grid_of(family, ports);
    for (const auto& [numbers, index] : family) {
      first.parts.push_back(ports[index].name);
      ports[index].lanes = 0;
    }
    first.lanes = static_cast<int>(family.size());
    first.stem = words_in(replace_all(pattern, "#", ""));
  }
  std::erase_if(ports, [](const GuessedPort& port) { return port.lanes == 0; });
}

// By their address outputs.
void find_memories(Guess& guess) {
  static const Regex address_name(R"((.+?_)((?:[rw]|rd_|wr_)?)(?:address|addr|adr)(\d?)(?:_o)?)");
  for (GuessedPort& address : guess.ports) {
    const auto parts = address_name.match(lower_case(address.name));
    if (address.is_input || address.has_role() || !parts) continue;
    const std::string& prefix = parts->at(1);
    const bool says_read = parts->at(2).starts_with('r');
    const std::string& number = parts->at(3);
    const auto sibling = [&](std::string_view words, bool is_input) -> GuessedPort* {
      for (const std::string& word : split(words)) {
        const std::string wanted = prefix + word + number;
        for (GuessedPort& port : guess.ports) {
          const std::string own = lower_case(port.name);
          if (port.is_input == is_input && (own == wanted || own == wanted + (is_input ? "_i" : "_o"))) return &port;
        }
      }
      return nullptr;
    };
    GuessedPort* write = says_read ? nullptr : sibling("we wen wr_en write", false);
    GuessedPort* data =
        write != nullptr ? sibling("d wdata din data wr_data", false) : sibling("q rdata dout data rd_data", true);
    if (data == nullptr || data->memory >= 0) continue;
    GuessedPort* enable = sibling(write != nullptr ? "ce en" : "ce en re ren rd_en", false);
    const auto take = [](GuessedPort* port) {
      if (port == nullptr) return std::string();
      port->role = Role::memory;
      return port->name;
    };
    data->memory = static_cast<int>(guess.memories.size());
    guess.memories.push_back({.address = take(&address), .enable = take(enable), .write = take(write)});
  }
}

}  // namespace

void find_groups(Guess& guess) {
  find_memories(guess);
  gather_lanes(guess.ports);
}

}  // namespace bitexact
