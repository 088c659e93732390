#include "tb/design/draft_ports.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "tb/design/draft_groups.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

using NameWords = std::vector<std::string>;
using TypeKind = DataType::Kind;

constexpr std::string_view x_words =
    "x a act acts activation activations sample samples ifmap ifm feature pixel lhs opa ina in0 multiplicand";
constexpr std::string_view w_words =
    "w b wt wgt wgts weight weights coef coefs coeff coeffs coefficient kernel filter tap taps rhs opb inb";
constexpr std::string_view sum_words = "acc accum accumulator sum sums psum raw dot product prod total mac";
constexpr std::string_view zero_words = "zp zero zeropoint offset";
constexpr std::string_view test_words = "scan test dft bist mbist debug dbg tuser tid tdest tkeep tstrb";

// The first rule that fits decides. Settings go first, so that "act_min" is a limit and not an activation.
struct NameRule {
  std::string_view role, words, and_words{};
};
constexpr NameRule input_fields[] = {
    {"x_zero", "zx xzp azp"},
    {"w_zero", "zw wzp bzp"},
    {"w_zero", zero_words, w_words},
    {"x_zero", zero_words, x_words},
    {"x_zero", zero_words, "input"},
    {"zero_point", zero_words},
    {"clamp_min", "min qmin lo lower"},
    {"clamp_max", "max qmax hi upper"},
    {"relu", "relu"},
    {"rounding", "round rounding rnd rmode rm"},
    {"shift", "shift shamt sh rshift exp expo exponent"},
    {"multiplier", "mult mul multiplier gain scale mantissa m0"},
    {"terms", "terms len length count"},
    {"bias", "bias biases"},
    {"w", w_words},
    {"x", x_words},
    {"acc", sum_words},
};
constexpr NameRule output_fields[] = {
    {"pre_clip", "preclip unclipped"},
    {"pre_clip", "pre", "clip sat clamp"},
    {"saturated", "sat saturated clip clipped ovf overflow"},
    {"raw", sum_words},
};

// "s_axis_TVALID", "io_inValid" and "nRst" fall apart at underscores and where a capital follows a small letter.
NameWords words_in(std::string_view name) {
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && std::isupper(static_cast<unsigned char>(name[i])) != 0 &&
        std::islower(static_cast<unsigned char>(name[i - 1])) != 0) {
      spaced += '_';
    }
    spaced += name[i];
  }
  NameWords words = split(lower_case(spaced), "_.");
  std::erase_if(words, [](const std::string& word) { return word == "i" || word == "o" || word == "io"; });
  // FINN runs the side and the role together.
  if (!words.empty() && std::ranges::count(split("ivld irdy idat ovld ordy odat"), words.back()) > 0) {
    const std::string word = std::exchange(words.back(), words.back().front() == 'i' ? "in" : "out");
    words.push_back(word.substr(1));
  }
  return words;
}

bool among(const std::string& word, std::string_view list) {
  const NameWords known = split(list);
  const std::string unnumbered = word.substr(0, word.find_last_not_of("0123456789") + 1);
  return std::ranges::count(known, word) + std::ranges::count(known, unnumbered) > 0;
}

bool has_word(const NameWords& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const std::string& word) { return among(word, list); });
}

// Removes the words that are in the list. False if there were none.
bool take_word(NameWords& words, std::string_view list) {
  return std::erase_if(words, [&](const std::string& word) { return among(word, list); }) > 0;
}

void add_port(const Netlist& netlist, const DataType& declared, GuessedPort port, std::vector<GuessedPort>& ports) {
  if (declared.kind == TypeKind::packed_struct) {
    port.is_member = true;
    const std::string outer = port.name;
    for (const DataType::Member& member : declared.members) {
      port.name = outer + "." + member.name;
      add_port(netlist, netlist.types[member.type], port, ports);
    }
    return;
  }
  const DataType* type = &declared;
  for (; type->kind == TypeKind::packed_array || type->kind == TypeKind::unpacked_array;
       type = &netlist.types[type->element]) {
    port.lanes *= type->size();
    port.is_signed |= type->is_signed;
  }
  port.lane_bits = type->bits;
  port.is_signed |= type->is_signed;
  port.stem = words_in(port.name);
  ports.push_back(std::move(port));
}

// An edge in a sensitivity list settles it; then the name; then how the RTL tests it.
bool is_active_low(const GuessedPort& reset, bool by_name, std::string_view rtl) {
  const std::string text = join(split(rtl), "");
  const auto seen = [&](std::string_view before, std::string_view after) {
    return text.find(fmt::format("{}{}{}", before, reset.name, after)) != std::string::npos;
  };
  if (seen("negedge", ")") || seen("posedge", ")")) return seen("negedge", ")");
  const bool tested_low = seen("if(!", ")") || seen("if(~", ")") || seen("if(", "==0)") || seen("if(", "==1'b0)");
  return by_name || (tested_low && !seen("if(", ")"));
}

class Guesser {
 public:
  Guesser(const Netlist& netlist, std::string_view rtl) : rtl_(rtl) {
    guess_.bus = find_bus(netlist.top_module());
    std::set<const Signal*> on_bus;
    if (guess_.bus) {
      for (const BusSignal& signal : guess_.bus->kind->signals)
        on_bus.insert(find_bus_port(netlist.top_module(), guess_.bus->prefix, signal));
    }
    for (const Signal& signal : netlist.top_module().signals) {
      if (signal.direction != Direction::input && signal.direction != Direction::output) continue;
      if (on_bus.contains(&signal)) continue;
      add_port(netlist, netlist.type_of(signal),
               {.name = signal.name, .is_input = signal.direction == Direction::input}, guess_.ports);
    }
    find_memories(guess_);
    gather_lanes(guess_.ports);
  }

  Guess guess() {
    for (GuessedPort& port : guess_.ports) {
      if (!port.role.empty()) continue;
      if (has_word(port.stem, test_words)) {
        port.role = port.is_input ? "tie" : "ignored";
      } else if (port.lanes * port.lane_bits == 1 && !(port.is_input && guess_timing(port))) {
        guess_handshake(port);
      }
    }
    guess_fields();
    open_channels();
    for (GuessedPort& port : guess_.ports) {
      if (port.role == "x" || port.role == "w" || port.role == "acc") join_channel(port);
    }
    for (GuessedPort& port : guess_.ports) {
      if (!port.role.empty() && !among(port.role, "clock reset enable tie ignored memory")) join_channel(port);
    }
    return std::move(guess_);
  }

 private:
  // Only the first port to ask for a role gets it.
  bool claim(GuessedPort& port, std::string_view role) {
    if (guess_.find(role) == nullptr) port.role = role;
    return port.role == role;
  }

  bool guess_timing(GuessedPort& port) {
    NameWords words = port.stem;
    const bool low = take_word(words, "n ni b l bar low");
    const auto containing = [&](std::string_view part) {
      return std::ranges::find_if(words, [&](const std::string& word) { return word.find(part) != std::string::npos; });
    };
    const bool enables = take_word(words, "ce cen en ena enable clken cke");
    const bool freezes = take_word(words, "freeze stall hold halt pause");
    if (enables || freezes) {
      take_word(words, "clk clock aclk ap pipe pipeline global");
      if (!words.empty() && words != NameWords{"in"}) return false;
      port.inverted = low != freezes;
      return claim(port, "enable");
    }
    if (const auto word = containing("rst") != words.end() ? containing("rst") : containing("reset");
        word != words.end() && !word->ends_with("first") && !word->ends_with("burst") && *word != "preset") {
      const bool by_name = low || word->starts_with('n') || word->ends_with('n') || word->ends_with('b');
      port.inverted = is_active_low(port, by_name, rtl_);
      return claim(port, "reset");
    }
    return (containing("clk") != words.end() || containing("clock") != words.end() || has_word(words, "ck")) &&
           claim(port, "clock");
  }

  static void guess_handshake(GuessedPort& port) {
    NameWords words = port.stem;
    port.inverted = take_word(words, "n ni no");
    if (take_word(words, "first sop sof startofpacket")) {
      port.role = "first";
    } else if (take_word(words, "last tlast eop eof end endofpacket")) {
      port.role = "last";
    } else if (take_word(words, "ready tready rdy ack read continue accept")) {
      port.role = "ready";
    } else if (take_word(words, "valid tvalid vld val dv stb strobe req write") ||
               take_word(words, port.is_input ? "start go load we wen en" : "done finished")) {
      port.role = "valid";
    } else if (take_word(words, "empty")) {
      port.role = port.is_input ? "valid" : "ignored";
      port.inverted = !port.inverted;
    } else if (take_word(words, "full busy stall wait waitrequest")) {
      port.role = "ready";
      port.inverted = !port.inverted;
    } else {
      port.inverted = false;
      return;
    }
    port.stem = words;
  }

  void guess_fields() {
    const auto apply = [&](GuessedPort& port, const auto& rules) {
      // A struct's member is known by its own name first.
      for (const NameWords& words : {words_in(port.name.substr(port.name.rfind('.') + 1)), port.stem}) {
        for (const NameRule& rule : rules) {
          const bool is_flag = rule.role == "relu" || rule.role == "saturated";
          if (!has_word(words, rule.words) || (!rule.and_words.empty() && !has_word(words, rule.and_words))) continue;
          if (is_flag != (port.lane_bits == 1) && rule.role != "rounding") continue;
          if (!claim(port, rule.role)) port.role = "ignored";
          return;
        }
      }
    };
    for (GuessedPort& port : guess_.ports) {
      if (port.role.empty()) port.is_input ? apply(port, input_fields) : apply(port, output_fields);
    }
    // What is left is taken for data, unless it is a single bit or looks like control.
    const auto next_data = [&](bool is_input, std::string_view role) {
      for (GuessedPort& port : guess_.ports) {
        if (port.role.empty() && port.is_input == is_input && port.lane_bits > 1 &&
            !has_word(port.stem, "cfg config csr ctrl mode addr sel op id status state reserved") && claim(port, role))
          return;
      }
    };
    if (guess_.find("x") != nullptr) next_data(true, "w");
    if (guess_.find("w") != nullptr) next_data(true, "x");
    if (guess_.find("x") != nullptr && guess_.find("w") != nullptr) {
      rename("acc", guess_.find("bias") == nullptr ? "bias" : "ignored");
    } else {
      for (const char* operand : {"x", "w"}) rename(operand, guess_.find("acc") == nullptr ? "acc" : "ignored");
      next_data(true, "acc");
      rename("raw", "out");
    }
    next_data(false, "out");
    // An output as wide as a product, with nothing to scale it, is the sum itself.
    const GuessedPort *x = guess_.find("x"), *w = guess_.find("w"), *out = guess_.find("out");
    if (x != nullptr && out != nullptr && guess_.find("raw") == nullptr && guess_.find("shift") == nullptr &&
        out->lane_bits >= x->lane_bits + w->lane_bits) {
      rename("out", "raw");
    }
  }

  void rename(std::string_view from, std::string_view to) {
    for (GuessedPort& port : guess_.ports) {
      if (port.role == from) port.role = to;
    }
  }

  // Each valid opens a channel, which the ports that are named most like it then join.
  void open_channels() {
    for (GuessedPort& port : guess_.ports) {
      if (port.role != "valid") continue;
      port.channel = static_cast<int>(guess_.channels.size());
      guess_.channels.push_back(
          {.is_input = port.is_input, .start_done = has_word(words_in(port.name), "start go"), .stem = port.stem});
    }
  }

  static int likeness(const NameWords& name, const NameWords& channel) {
    int score = 0;
    for (const std::string& word : channel) score += std::ranges::count(name, word) > 0 ? 4 : -1;
    return score;
  }

  [[nodiscard]] bool has_role(int channel, std::string_view role) const {
    return std::ranges::any_of(guess_.ports,
                               [&](const GuessedPort& port) { return port.channel == channel && port.role == role; });
  }

  // A setting is configuration if it says so, or lacks a prefix that the operands share with their valid.
  [[nodiscard]] bool is_configuration(const GuessedPort& port, int channel) const {
    if (!port.is_input || among(port.role, "x w acc bias terms ready first last")) return false;
    if (channel < 0) return has_word(port.stem, "cfg config csr");
    const NameWords& stem = guess_.channels[channel].stem;
    if (likeness(port.stem, stem) > 0) return false;
    return has_word(port.stem, "cfg config csr") || std::ranges::any_of(guess_.ports, [&](const GuessedPort& other) {
             return other.channel == channel && among(other.role, "x w acc") && likeness(other.stem, stem) > 0;
           });
  }

  void join_channel(GuessedPort& port) {
    if (port.channel >= 0 || port.memory >= 0) return;
    const bool is_input = port.is_input != (port.role == "ready");
    int best = -1;
    for (int i = 0; i < std::ssize(guess_.channels); ++i) {
      const GuessedChannel& channel = guess_.channels[i];
      if (channel.is_input != is_input || channel.configuration) continue;
      if (best < 0 || likeness(port.stem, channel.stem) > likeness(port.stem, guess_.channels[best].stem)) best = i;
    }
    const bool configuration = is_configuration(port, best);
    if (configuration) {
      const auto found = std::ranges::find(guess_.channels, true, &GuessedChannel::configuration);
      best = found == guess_.channels.end() ? -1 : static_cast<int>(found - guess_.channels.begin());
    }
    if (best < 0) {
      best = static_cast<int>(guess_.channels.size());
      guess_.channels.push_back({.is_input = is_input, .configuration = configuration});
    }
    // A start/done design that says it is busy has no need of that: it is left alone until it is done.
    const bool says_busy = has_word(words_in(port.name), "busy");
    if (has_role(best, port.role) || (says_busy && (guess_.channels[best].start_done || has_plain_ready()))) {
      port.role = "ignored";
    } else {
      port.channel = best;
    }
  }

  [[nodiscard]] bool has_plain_ready() const {
    return std::ranges::any_of(guess_.ports, [](const GuessedPort& port) {
      return port.role == "ready" && !port.is_input && !has_word(words_in(port.name), "busy");
    });
  }

  std::string_view rtl_;
  Guess guess_;
};

}  // namespace

const GuessedPort* Guess::find(std::string_view role) const {
  const auto found = std::ranges::find(ports, role, &GuessedPort::role);
  return found == ports.end() ? nullptr : &*found;
}

Guess guess_ports(const Netlist& netlist, std::string_view rtl) {
  Guess guess = Guesser(netlist, rtl).guess();
  for (GuessedPort& port : guess.ports) {
    if (port.role == "ignored") port.role.clear();
  }
  return guess;
}

}  // namespace bitexact
