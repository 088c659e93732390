#include "tb/explain/worked_example.hpp"

#include "tb/formula/operator.hpp"
#include "tb/sim/traffic.hpp"

namespace bitexact {
namespace {

// The lane's sum, written out as far as that is short: "1000 + 27 x (-128 * -128)".
std::string sum_text(const Contract& contract, const Case& tile, int row, int col) {
  constexpr std::size_t most_shown = 4;
  const auto operand = [&](std::int64_t value, Key zero_key) {
    const Wide& zero = tile.at(zero_key, col);
    return zero == 0 ? std::to_string(value) : fmt::format("({} {} {})", value, zero < 0 ? '+' : '-', magnitude(zero));
  };
  std::vector<std::pair<std::string, int>> runs;
  for (int k = 0; k < tile.terms(); ++k) {
    if (product(contract, tile, row, col, k) == 0 && tile.terms() > 1) continue;
    const std::string term = operand(tile.x[k * contract.rows + row], Key::x_zero) + " * " +
                             operand(tile.w[k * contract.cols + col], Key::w_zero);
    if (runs.empty() || runs.back().first != term) runs.emplace_back(term, 0);
    ++runs.back().second;
  }
  std::vector<std::string> parts;
  if (tile.at(Key::bias, col) != 0) parts.push_back("bias " + tile.at(Key::bias, col).str());
  for (const auto& [term, count] : std::span(runs).first(std::min(runs.size(), most_shown)))
    parts.push_back(count == 1 ? term : fmt::format("{} terms of {}", count, term));
  if (runs.size() > most_shown) parts.emplace_back("...");
  return parts.empty() ? "A sum of zero products" : join(parts, " + ");
}

// With the true sum, where the accumulator is to wrap or saturate on the way to `held`.
std::string sum_equation(const Contract& contract, const Case& tile, const Mismatch& at, const Wide& held) {
  Wide exact = tile.at(Key::bias, at.col);
  for (int k = 0; k < tile.terms(); ++k) exact += product(contract, tile, at.row, at.col, k);
  const std::string terms = sum_text(contract, tile, at.row, at.col);
  return exact == held ? fmt::format("{} = {}", terms, held)
                       : fmt::format("{} = {} ({} in the contract's accumulator)", terms, exact, held);
}

Wide converted_sum(const Contract& contract, const Case& tile, const Mismatch& at, const Results& observed) {
  if (!observed.has(Result::raw)) return raw_sum(contract, tile, at.row, at.col);
  return observed[Result::raw][at.index * contract.lanes() + static_cast<std::size_t>(at.row) * contract.cols + at.col];
}

// "9 * 1/2 = 4.5"
std::string scaled_text(const Wide& sum, const Conversion<>& how) {
  const std::string divisor =
      how.shift > 10 || how.shift < 0 ? fmt::format("2^{}", how.shift) : power_of_two(how.shift).str();
  if (how.multiplier == 1 && how.shift == 0) return sum.str();
  const std::string scale = how.multiplier == 1
                                ? " / " + divisor
                                : fmt::format(" * {}{}", how.multiplier, how.shift == 0 ? "" : "/" + divisor);
  return fmt::format("{}{} = {}", sum, scale, decimal(sum * how.multiplier, how.shift));
}

std::string with_hex(const Wide& value, const Field& field) {
  const int width = field.width;
  if (field.mapped()) return value.str();
  if (Format{width, field.is_signed}.wrap(value) != value)
    return fmt::format("{} (does not fit in the port's {} bits)", value, width);
  return fmt::format("{} (0x{})", value, floor_mod(value, power_of_two(width)).str(16));
}

std::string where_text(const Design& design, const Field& field, const Mismatch& mismatch) {
  const auto address = address_of_result(design, field, mismatch.row, mismatch.col);
  const std::string lane =
      design.contract.lanes() > 1 ? fmt::format(", row {}, column {}", mismatch.row, mismatch.col) : "";
  return fmt::format("{} on '{}'{}{}, in case {} of those saved", field.name, field.port,
                     address ? " of " + *address : "", lane, mismatch.index + 1);
}

std::string standard_sentence(const Contract& contract, const Case& tile, const Mismatch& mismatch,
                              const Results& observed) {
  if (mismatch.result == Result::raw) {
    return fmt::format("{}, but the design gave {}.",
                       contract.multiplies ? sum_equation(contract, tile, mismatch, mismatch.expected)
                                           : "acc = " + mismatch.expected.str(),
                       mismatch.got);
  }
  const Conversion<> how = conversion_of(contract, tile, mismatch.col);
  const std::string zero = how.zero_point == 0 ? "" : fmt::format(", with zero point {},", how.zero_point);
  const std::string field = mismatch.result == Result::out ? "" : fmt::format("{} = ", name_of(mismatch.result));
  const Wide sum = converted_sum(contract, tile, mismatch, observed);
  // Where the sum is not observed, the fault may be in any of its terms.
  const std::string terms = contract.multiplies && !observed.has(Result::raw)
                                ? "The sum should be " + sum_equation(contract, tile, mismatch, sum) + ". "
                                : "";
  return fmt::format("{}{}{} gave {}{}, expected {}.", terms, scaled_text(sum, how), zero, field, mismatch.got,
                     mismatch.expected);
}

// The values of the keys that vary and have a say in the wrong result.
std::string settings_text(const Contract& contract, const Case& tile, const Mismatch& mismatch) {
  std::vector<std::string> inputs;
  if (!contract.multiplies) inputs.push_back("acc = " + raw_sum(contract, tile, mismatch.row, mismatch.col).str());
  for (const Key key : column_keys) {
    const bool is_of_sum =
        key == Key::bias || key == Key::terms || key == Key::x_zero || key == Key::w_zero || key == Key::acc_overflow;
    if (contract[key].constant() || (mismatch.result == Result::raw && !is_of_sum)) continue;
    const Wide& value = tile.at(key, mismatch.col);
    inputs.push_back(fmt::format("{} = {}", name_of(key),
                                 is_choice(key) ? std::string(words_of(key)[static_cast<int>(value)]) : value.str()));
  }
  return join(inputs);
}

std::string unrounded_text(const Contract& contract, const Case& tile, const Mismatch& at, const Results& observed) {
  if (at.result == Result::raw) return {};
  const Conversion<> how = conversion_of(contract, tile, at.col);
  return decimal(converted_sum(contract, tile, at, observed) * how.multiplier, how.shift, std::max(how.shift, 0));
}

// Of any formula, in the user's own names: the lane's inputs that the wrong line depends on, and the lines between. It
// stops at those that the design shows.
class WorkedLane {
 public:
  WorkedLane(const Contract& contract, const Player& player, const Mismatch& at)
      : contract_(contract),
        formula_(*contract.formula),
        batch_(player.batch),
        at_(at),
        observed_(player.observed),
        expected_(player.checker.expected()) {
    const NodeId wrong = formula_.find(at.result)->node;
    std::vector<bool> needed(wrong + 1);
    needed[wrong] = true;
    for (NodeId id = wrong + 1; id-- > 0;) {
      if (!needed[id]) continue;
      const Node& node = formula_[id];
      const Line* line =
          is_a(node, OpKind::line) && id != wrong ? &formula_.lines[static_cast<std::size_t>(node.number)] : nullptr;
      if (line != nullptr) add_line(*line);
      if (is_a(node, OpKind::input) || is_a(node, OpKind::past)) add_input(node);
      if (line != nullptr && observed_.has(line->result)) continue;
      for (const NodeId operand : node.operands) needed[operand] = true;
    }
    std::ranges::reverse(inputs);
    std::ranges::reverse(lines);
  }

  std::vector<std::string> inputs, lines;

 private:
  void add_line(const Line& line) {
    const Results& source = observed_.has(line.result) ? observed_ : expected_;
    if (!source.has(line.result)) return;
    const Wide value =
        source[line.result][at_.index * contract_.width(line.axes) + contract_.position(line.axes, at_.row, at_.col)];
    lines.push_back(fmt::format("{} = {}", line.name, value));
  }

  void add_input(const Node& node) {
    constexpr std::size_t most_terms_shown = 8;
    const std::size_t terms = node.axes.k ? batch_.terms(at_.index) : 1;
    std::vector<std::string> values;
    for (std::size_t k = 0; k < std::min(terms, most_terms_shown); ++k) {
      const std::size_t index = is_a(node, OpKind::past) ? at_.index - std::min(at_.index, k) : at_.index;
      const Wide value =
          batch_.get(node.input, index, contract_.position(contract_.axes(node.input), at_.row, at_.col, k));
      values.push_back(contract_.value_text(node.input, value));
    }
    if (terms > most_terms_shown) values.push_back(fmt::format("... {} in all", terms));
    inputs.push_back(fmt::format("{} = {}", node.text, node.axes.k ? "[" + join(values) + "]" : values.front()));
  }

  const Contract& contract_;
  const Formula& formula_;
  const Batch& batch_;
  const Mismatch& at_;
  const Results& observed_;
  const Results& expected_;
};

}  // namespace

WorkedExample worked_example(const Design& design, const Player& player, const Mismatch& mismatch) {
  const Contract& contract = design.contract;
  const Field& field = *design.binding.find(mismatch.result);
  WorkedExample worked{.wrong = {.where = where_text(design, field, mismatch),
                                 .expected = with_hex(mismatch.expected, field),
                                 .got = with_hex(mismatch.got, field)}};
  if (contract.is_standard()) {
    const Case tile = player.batch[mismatch.index];
    worked.sentence = standard_sentence(contract, tile, mismatch, player.observed);
    worked.wrong.input = settings_text(contract, tile, mismatch);
    worked.wrong.unrounded = unrounded_text(contract, tile, mismatch, player.observed);
    return worked;
  }
  const Line& line = *contract.formula->find(mismatch.result);
  const WorkedLane lane(contract, player, mismatch);
  worked.sentence =
      fmt::format("{} = {} is {}, but the design gave {}.", line.name, line.text, mismatch.expected, mismatch.got);
  worked.wrong.input = join(lane.inputs);
  worked.wrong.lines = join(lane.lines);
  return worked;
}

}  // namespace bitexact
