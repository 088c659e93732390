// Guesses the roles of single bits: clock, reset, enable and the signals of handshakes.
#include "tb/draft/guess.hpp"

namespace bitexact {
namespace {

constexpr std::string_view test_words = "scan test dft bist mbist debug dbg tuser tid tdest tkeep tstrb strb";
constexpr std::string_view enable_words = "ce cen en ena enable clken cke";
constexpr std::string_view status_words = "irq int intr interrupt flags status";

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

class ControlGuesser {
 public:
  ControlGuesser(Guess& guess, std::string_view rtl) : guess_(guess), rtl_(rtl) {}

  void guess() {
    for (GuessedPort& port : guess_.ports) {
      if (port.has_role() || port.memory >= 0) continue;
      if (has_word(port.stem, test_words)) {
        port.role = port.is_input ? Role::tie : Role::ignored;
      } else if (port.bits() > 1) {
        if (is_valid_of_lanes(port)) guess_handshake(port);
      } else if (!port.is_input || !guess_timing(port)) {
        if (!has_word(port.stem, status_words)) guess_handshake(port);
      }
    }
  }

 private:
  // "val" may as well be a value.
  static bool is_valid_of_lanes(const GuessedPort& port) {
    return (port.lanes == 1 || port.lane_bits == 1) && has_word(port.stem, "valid vld");
  }

  [[nodiscard]] bool has_bit(bool is_input, std::string_view words) const {
    return std::ranges::any_of(guess_.ports, [&](const GuessedPort& port) {
      return port.is_input == is_input && port.bits() == 1 && port.role != Role::memory &&
             has_word(words_in(port.name), words);
    });
  }

  // An enable only marks data if it comes out again, or if a clear or an output's valid has nothing else to go with.
  [[nodiscard]] bool enable_is_valid() const {
    if (has_bit(true, valid_words) || has_bit(true, "start go")) return false;
    return has_bit(false, enable_words) || has_bit(true, "clear clr") ||
           (has_bit(false, valid_words) && !has_bit(true, "first last"));
  }

  bool guess_timing(GuessedPort& port) {
    NameWords words = words_in(port.name.substr(port.name.rfind('.') + 1));
    const bool low = take_word(words, "n ni b l bar low");
    const auto containing = [&](std::string_view part) {
      return std::ranges::find_if(words, [&](const std::string& word) { return word.find(part) != std::string::npos; });
    };
    const bool enables = take_word(words, enable_words);
    const bool freezes = take_word(words, "freeze stall hold halt pause");
    if (enables || freezes) {
      const bool is_global = take_word(words, "clk clock aclk pipe pipeline global sys");
      if ((!words.empty() && words != NameWords{"in"}) || (enables && !is_global && enable_is_valid())) return false;
      port.inverted = low != freezes;
      return guess_.claim(port, Role::enable);
    }
    const auto word = containing("rst") != words.end() ? containing("rst") : containing("reset");
    if (word != words.end() && !word->ends_with("first") && !word->ends_with("burst") && !is_preset(*word)) {
      const bool by_name = low || word->starts_with('n') || word->ends_with('n') || word->ends_with('b');
      port.inverted = is_active_low(port, by_name, rtl_);
      return guess_.claim(port, Role::reset);
    }
    return (containing("clk") != words.end() || containing("clock") != words.end() || has_word(words, "ck")) &&
           guess_.claim(port, Role::clock);
  }

  // PRESET is the reset of an APB.
  [[nodiscard]] bool is_preset(const std::string& word) const { return word == "preset" && !guess_.bus; }

  static void guess_handshake(GuessedPort& port) {
    NameWords words = port.stem;
    port.inverted = take_word(words, "n ni no");
    if (take_word(words, "first sop sof startofpacket")) {
      port.role = Role::first;
    } else if (take_word(words, "last tlast eop eof end endofpacket")) {
      port.role = Role::last;
    } else if (take_word(words, ready_words) || take_word(words, "read continue accept")) {
      port.role = Role::ready;
    } else if (take_word(words, valid_words) || take_word(words, "stb strobe req write wr") ||
               take_word(words, port.is_input ? "start go clear clr load preload we wen" : "done finished") ||
               take_word(words, "ce en ena enable")) {
      port.role = Role::valid;
    } else if (take_word(words, "empty")) {
      port.role = port.is_input ? Role::valid : Role::ignored;
      port.inverted = !port.inverted;
    } else if (take_word(words, "full busy stall wait waitrequest")) {
      port.role = Role::ready;
      port.inverted = !port.inverted;
    } else if (!words.empty() && words.back() == "v") {
      port.role = Role::valid;
      words.pop_back();
    } else {
      port.inverted = false;
      return;
    }
    port.stem = words;
  }

  Guess& guess_;
  std::string_view rtl_;
};

}  // namespace

void guess_controls(Guess& guess, std::string_view rtl) { ControlGuesser(guess, rtl).guess(); }

}  // namespace bitexact
