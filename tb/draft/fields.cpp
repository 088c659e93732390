// Guesses which field each remaining port carries.
#include "tb/draft/guess.hpp"

namespace bitexact {
namespace {

constexpr std::string_view sum_words =
    "acc accum accumulator sum sums psum ipsum opsum addend raw dot product prod total mac";
constexpr std::string_view zero_words = "zp zero zeropoint offset";
constexpr std::string_view control_words =
    "cfg config csr ctrl mode addr address idx index sel op id status state reserved flags en cnt";

// The first rule that fits decides. Settings go first, so that "act_min" is a limit and not an activation.
struct NameRule {
  std::string_view role, words, and_words{};
};
constexpr NameRule input_fields[] = {
    {"index", address_words},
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
    {"terms", "k", "dim size num"},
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

class FieldGuesser {
 public:
  explicit FieldGuesser(Guess& guess) : guess_(guess) {}

  void guess() {
    for (GuessedPort& port : guess_.ports) {
      if (port.role.empty()) apply(port, port.is_input ? std::span<const NameRule>(input_fields) : output_fields);
    }
    guess_operands();
    if (has("x") && has("w")) {
      rename("acc", has("bias") ? "ignored" : "bias");
      const GuessedPort* third = unclaimed(true).empty() ? nullptr : unclaimed(true).front();
      if (third != nullptr && third->lane_bits >= guess_.find("x")->lane_bits) claim(*unclaimed(true).front(), "bias");
    } else {
      for (const char* operand : {"x", "w"}) rename(operand, has("acc") ? "ignored" : "acc");
      if (!unclaimed(true).empty()) claim(*unclaimed(true).front(), "acc");
      if (unclaimed(false).empty()) rename("raw", "out");
    }
    guess_result();
    if (!has("x") && has("out")) rename("raw", "ignored");
    share_memory_roles();
  }

 private:
  [[nodiscard]] bool has(std::string_view role) const { return guess_.find(role) != nullptr; }

  // Only the first port to ask for a role gets it.
  bool claim(GuessedPort& port, std::string_view role) {
    if (!has(role)) port.role = role;
    return port.role == role;
  }

  void rename(std::string_view from, std::string_view to) {
    for (GuessedPort& port : guess_.ports) {
      if (port.role == from) port.role = to;
    }
  }

  void apply(GuessedPort& port, std::span<const NameRule> rules) {
    // A struct's member is known by its own name first.
    for (const NameWords& words : {words_in(port.name.substr(port.name.rfind('.') + 1)), port.stem}) {
      for (const NameRule& rule : rules) {
        const bool is_flag = rule.role == "relu" || rule.role == "saturated";
        if (!has_word(words, rule.words) || (!rule.and_words.empty() && !has_word(words, rule.and_words))) continue;
        if (is_flag != (port.lane_bits == 1) && rule.role != "rounding") continue;
        // Each channel may have an index, and a second multiplier is the other factor.
        if (rule.role == "index") port.role = "index";
        if (rule.role == "multiplier" && has("multiplier")) port.role = "x";
        if (port.role.empty() && !claim(port, rule.role)) port.role = "ignored";
        return;
      }
    }
  }

  // What is left is taken for data, unless it is a single bit or looks like control. A memory counts once.
  std::vector<GuessedPort*> unclaimed(bool is_input) {
    std::vector<GuessedPort*> found;
    for (GuessedPort& port : guess_.ports) {
      if (port.role.empty() && port.is_input == is_input && port.lane_bits > 1 && !has_word(port.stem, control_words) &&
          first_port_of_memory(port) == &port)
        found.push_back(&port);
    }
    return found;
  }

  // Vitis HLS numbers the read ports of one array: a_q0 and a_q1.
  [[nodiscard]] const GuessedPort* first_port_of_memory(const GuessedPort& port) const {
    if (port.memory < 0 || !port.is_input || !port.name.ends_with("q1")) return &port;
    const auto first =
        std::ranges::find(guess_.ports, port.name.substr(0, port.name.size() - 1) + "0", &GuessedPort::name);
    return first != guess_.ports.end() ? &*first : &port;
  }

  void share_memory_roles() {
    for (GuessedPort& port : guess_.ports) port.role = first_port_of_memory(port)->role;
  }

  void guess_operands() {
    // With nothing to shift the product, a multiplier is only the second factor.
    const bool converts = has("shift") || has("zero_point") || has("rounding");
    const GuessedPort* factor = guess_.find("multiplier");
    if (factor != nullptr && !converts && !has("w") && !has("acc")) {
      const GuessedPort* other = has("x") || unclaimed(true).empty() ? guess_.find("x") : unclaimed(true).front();
      if (other != nullptr && other->bits() == factor->bits()) rename("multiplier", "w");
    }
    const bool two_unnamed = !has("x") && !has("w") && !has("multiplier") && unclaimed(true).size() >= 2;
    if (two_unnamed) claim(*unclaimed(true).front(), "x");
    if (has("x") && !unclaimed(true).empty()) claim(*unclaimed(true).front(), "w");
    if (has("w") && !unclaimed(true).empty()) claim(*unclaimed(true).front(), "x");
  }

  // The widest, but not an operand that is handed on to the next cell.
  void guess_result() {
    std::vector<GuessedPort*> outputs = unclaimed(false);
    std::erase_if(outputs, [&](const GuessedPort* port) {
      const auto hands_on = [&](const char* role, std::string_view words) {
        return has(role) && guess_.find(role)->bits() == port->bits() && has_word(port->stem, words);
      };
      return (outputs.size() > 1 || has("raw")) && (hands_on("x", x_words) || hands_on("w", w_words));
    });
    if (!outputs.empty()) claim(**std::ranges::max_element(outputs, {}, &GuessedPort::bits), "out");
  }

  Guess& guess_;
};

}  // namespace

void guess_fields(Guess& guess) { FieldGuesser(guess).guess(); }

}  // namespace bitexact
