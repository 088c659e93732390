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
  Role role;
  std::string_view words;
  std::string_view and_words{};
};
constexpr NameRule input_fields[] = {
    {Role::index, address_words},
    {Role::x_zero, "zx xzp azp"},
    {Role::w_zero, "zw wzp bzp"},
    {Role::w_zero, zero_words, w_words},
    {Role::x_zero, zero_words, x_words},
    {Role::x_zero, zero_words, "input"},
    {Role::zero_point, zero_words},
    {Role::clamp_min, "min qmin lo lower"},
    {Role::clamp_max, "max qmax hi upper"},
    {Role::relu, "relu"},
    {Role::rounding, "round rounding rnd rmode rm"},
    {Role::shift, "shift shamt sh rshift exp expo exponent"},
    {Role::multiplier, "mult mul multiplier gain scale mantissa m0"},
    {Role::terms, "terms len length count"},
    {Role::terms, "k", "dim size num"},
    {Role::bias, "bias biases"},
    {Role::w, w_words},
    {Role::x, x_words},
    {Role::acc, sum_words},
};
constexpr NameRule output_fields[] = {
    {Role::pre_clip, "preclip unclipped"},
    {Role::pre_clip, "pre", "clip sat clamp"},
    {Role::saturated, "sat saturated clip clipped ovf overflow"},
    {Role::raw, sum_words},
};

class FieldGuesser {
 public:
  explicit FieldGuesser(Guess& guess) : guess_(guess) {}

  void guess() {
    for (GuessedPort& port : guess_.ports) {
      if (!port.has_role()) apply(port, port.is_input ? std::span<const NameRule>(input_fields) : output_fields);
    }
    guess_operands();
    if (guess_.has(Role::x) && guess_.has(Role::w)) {
      rename(Role::acc, guess_.has(Role::bias) ? Role::ignored : Role::bias);
      GuessedPort* third = next_input();
      if (third != nullptr && third->lane_bits >= guess_.find(Role::x)->lane_bits) guess_.claim(*third, Role::bias);
    } else {
      for (const Role operand : {Role::x, Role::w}) rename(operand, guess_.has(Role::acc) ? Role::ignored : Role::acc);
      give_next_input(Role::acc);
      if (unclaimed(false).empty()) rename(Role::raw, Role::out);
    }
    guess_result();
    if (!guess_.has(Role::x) && guess_.has(Role::out)) rename(Role::raw, Role::ignored);
    share_memory_roles();
  }

 private:
  void rename(Role from, Role to) {
    for (GuessedPort& port : guess_.ports) {
      if (port.role == from) port.role = to;
    }
  }

  void apply(GuessedPort& port, std::span<const NameRule> rules) {
    // A struct's member is known by its own name first.
    for (const NameWords& words : {words_in(port.name.substr(port.name.rfind('.') + 1)), port.stem}) {
      for (const NameRule& rule : rules) {
        const bool is_flag = rule.role == Role::relu || rule.role == Role::saturated;
        if (!has_word(words, rule.words) || (!rule.and_words.empty() && !has_word(words, rule.and_words))) continue;
        if (is_flag != (port.lane_bits == 1) && rule.role != Role::rounding) continue;
        // Each channel may have an index, and a second multiplier is the other factor.
        if (rule.role == Role::index) port.role = Role::index;
        if (rule.role == Role::multiplier && guess_.has(Role::multiplier)) port.role = Role::x;
        if (!port.has_role() && !guess_.claim(port, rule.role)) port.role = Role::ignored;
        return;
      }
    }
  }

  // What is left is taken for data, unless it is a single bit or looks like control. A memory counts once.
  std::vector<GuessedPort*> unclaimed(bool is_input) {
    std::vector<GuessedPort*> found;
    for (GuessedPort& port : guess_.ports) {
      if (!port.has_role() && port.is_input == is_input && port.lane_bits > 1 && !has_word(port.stem, control_words) &&
          first_port_of_memory(port) == &port)
        found.push_back(&port);
    }
    return found;
  }

  // The first that is unclaimed; null if there is none.
  GuessedPort* next_input() {
    const std::vector<GuessedPort*> inputs = unclaimed(true);
    return inputs.empty() ? nullptr : inputs.front();
  }

  void give_next_input(Role role) {
    if (GuessedPort* port = next_input()) guess_.claim(*port, role);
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
    const bool converts = guess_.has(Role::shift) || guess_.has(Role::zero_point) || guess_.has(Role::rounding);
    const GuessedPort* factor = guess_.find(Role::multiplier);
    if (factor != nullptr && !converts && !guess_.has(Role::w) && !guess_.has(Role::acc)) {
      const GuessedPort* other = guess_.has(Role::x) ? guess_.find(Role::x) : next_input();
      if (other != nullptr && other->bits() == factor->bits()) rename(Role::multiplier, Role::w);
    }
    const bool two_unnamed =
        !guess_.has(Role::x) && !guess_.has(Role::w) && !guess_.has(Role::multiplier) && unclaimed(true).size() >= 2;
    if (two_unnamed) give_next_input(Role::x);
    if (guess_.has(Role::x)) give_next_input(Role::w);
    if (guess_.has(Role::w)) give_next_input(Role::x);
  }

  // The widest, but not an operand that is handed on to the next cell.
  void guess_result() {
    std::vector<GuessedPort*> outputs = unclaimed(false);
    std::erase_if(outputs, [&](const GuessedPort* port) {
      const auto hands_on = [&](Role role, std::string_view words) {
        return guess_.has(role) && guess_.find(role)->bits() == port->bits() && has_word(port->stem, words);
      };
      return (outputs.size() > 1 || guess_.has(Role::raw)) &&
             (hands_on(Role::x, x_words) || hands_on(Role::w, w_words));
    });
    if (!outputs.empty()) guess_.claim(**std::ranges::max_element(outputs, {}, &GuessedPort::bits), Role::out);
  }

  Guess& guess_;
};

}  // namespace

void guess_fields(Guess& guess) { FieldGuesser(guess).guess(); }

}  // namespace bitexact
