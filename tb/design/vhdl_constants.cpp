// Reads constants from GHDL's raw netlist, the one form in which GHDL 2.0 prints them all as they are.
//
// In its Verilog and its VHDL, a negative integer of more than 32 bits is filled up with zeros. The initial value of a
// register with an asynchronous reset is left out, and another's may be copied from a wire that has no value yet. The
// raw netlist is a tree in which each gate is defined where it is first used:
//
//   %62:$q{n40w4} := $iadff{i39} (
//       .$clk{p114}: ...,
//       .$init{p118}: %61:$o{n52w4} := %10:$o{n14w8}[3:0])

#include "tb/design/vhdl.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

constexpr int raw_word_bits = 32;

// Such as "62" for "%62:$q{n40w4}", at the start of the text.
std::string gate_at(std::string_view text) { return std::string(text.substr(1, text.find(':') - 1)); }

std::string digits_of(const Wide& value, int bits) {
  const std::string digits = floor_mod(value, power_of_two(bits)).str(2);
  return std::string(bits - digits.size(), '0') + digits;
}

// From the 32-bit words of a constant, lowest first. With `has_unknowns` each is followed by a mask of its X and Z.
std::string digits_of_words(std::string_view parameters, bool has_unknowns, int bits) {
  const std::vector<std::string> words = split(parameters.substr(0, parameters.find(')')), "(, =$valxz");
  std::string digits;
  for (std::size_t i = 0; i < words.size(); i += has_unknowns ? 2 : 1) {
    std::string word = digits_of(Wide::parse(words[i]).value_or(0), raw_word_bits);
    const std::string mask = digits_of(has_unknowns ? Wide::parse(words.at(i + 1)).value_or(0) : 0, raw_word_bits);
    for (int bit = 0; bit < raw_word_bits; ++bit) word[bit] = mask[bit] == '1' ? 'x' : word[bit];
    digits.append(word.rbegin(), word.rend());
  }
  digits.resize(bits, 'x');
  return {digits.rbegin(), digits.rend()};
}

class RawNetlist {
 public:
  explicit RawNetlist(std::string_view raw) {
    std::map<std::size_t, std::string> open;  // The registers whose inputs are being listed, by the indent of those.
    std::string newest;
    for (const std::string& line : split(raw, "\n")) {
      const std::size_t indent = line.find_first_not_of(' ');
      if (!newest.empty()) open[indent] = std::exchange(newest, "");
      const std::size_t start = line.find('%');
      if (start == std::string::npos) continue;
      const std::string gate = gate_at(std::string_view(line).substr(start));
      if (line.find(":= $iadff{") != std::string::npos || line.find(":= $idff{") != std::string::npos) newest = gate;
      for (std::size_t at = start; at != std::string::npos; at = line.find('%', at + 1)) define(line.substr(at));
      if (line.compare(indent, 7, ".$init{") != 0 || !open.contains(indent)) continue;
      sources_[open[indent]] = gate;
      open.erase(indent);
    }
  }

  [[nodiscard]] RawConstants constants() const {
    RawConstants found{.negatives = negatives_};
    for (const auto& [gate, source] : sources_) {
      const std::string digits = digits_at(source);
      if (!digits.empty())
        found.initial_values[fmt::format("n{}", gate)] = fmt::format("{}'b{}", digits.size(), digits);
    }
    for (const auto& [gate, digits] : constants_) {
      if (negatives_.contains(digits)) found.negatives[digits].clear();
    }
    return found;
  }

 private:
  struct Slice {
    std::string gate;
    std::size_t high = 0, low = 0;
  };

  void define(const std::string& text) {
    const std::string gate = gate_at(text);
    constexpr std::size_t longest_head = 200;
    static const Regex literal(R"(^\S+w(\d+)\} := \d+'uh([0-9a-f]+))");
    static const Regex integer(R"(^\S+w(\d+)\} := \$const_SB32\S* #\(\$val=(\d+)\))");
    static const Regex words(R"(^\S+w(\d+)\} := \$const_(bit|log|UL32)\S* #)");
    static const Regex slice(R"(^\S+ := %(\d+):\S+\}\[(\d+)(?::(\d+))?\])");
    const std::string head = text.substr(0, longest_head);
    if (const auto groups = literal.search(head)) {
      constants_[gate] = digits_of(Wide::parse("0x" + groups->at(2)).value(), std::stoi(groups->at(1)));
    } else if (const auto groups = integer.search(head)) {
      const auto word = static_cast<std::uint32_t>(std::stoul(groups->at(2)));
      const int bits = std::stoi(groups->at(1));
      constants_[gate] = digits_of(static_cast<std::int32_t>(word), bits);
      if (digits_of(word, bits) != constants_[gate]) negatives_[digits_of(word, bits)] = constants_[gate];
    } else if (const auto groups = words.search(head)) {
      const std::string parameters = text.substr(groups->front().size());
      constants_[gate] = digits_of_words(parameters, groups->at(2) != "bit", std::stoi(groups->at(1)));
    } else if (const auto groups = slice.search(head)) {
      const std::string& high = groups->at(2);
      const std::string& low = groups->at(3).empty() ? high : groups->at(3);
      slices_[gate] = {.gate = groups->at(1), .high = std::stoul(high), .low = std::stoul(low)};
    }
  }

  // Highest first. Empty if the gate is no constant that is known here.
  [[nodiscard]] std::string digits_at(const std::string& gate) const {
    if (constants_.contains(gate)) return constants_.at(gate);
    if (!slices_.contains(gate)) return {};
    const Slice& slice = slices_.at(gate);
    const std::string whole = digits_at(slice.gate);
    return slice.high < whole.size() ? whole.substr(whole.size() - 1 - slice.high, slice.high - slice.low + 1) : "";
  }

  std::map<std::string, std::string> constants_, negatives_, sources_;
  std::map<std::string, Slice> slices_;
};

}  // namespace

RawConstants constants_in(std::string_view raw) { return RawNetlist(raw).constants(); }

}  // namespace bitexact
