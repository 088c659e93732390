#include "golden/case.hpp"

namespace bitexact {

Case::Case(const Contract& contract)
    : values(contract.domains.size()), named_operands(contract.domains.size() - first_named_input) {
  for (InputId input = 0; input < values.size(); ++input) {
    const Domain& domain = contract.domains[input];
    Wide value = domain.range.nearest(0);
    if (input == input_of(Key::clamp_min)) value = domain.range.min;
    if (input == input_of(Key::clamp_max)) value = domain.range.max;
    values[input].assign(contract.values_per_case(input), value);
    if (!values[input].empty() && !domain.fixed.empty()) values[input] = domain.fixed;
  }
  set_terms(contract, terms());
}

void Case::set_terms(const Contract& contract, int terms) {
  values[Key::terms] = {terms};
  for (const InputId input : contract.inputs()) {
    if (!contract.is_operand(input)) continue;
    const Domain& domain = contract.domains[input];
    const std::vector<Wide>& padding = values[contract.padding_of(input)];
    std::vector<std::int64_t>& stored = operands(input);
    const std::size_t kept = stored.size(), lanes = contract.width(contract.axes(input));
    stored.resize(terms * lanes);
    const bool by_column = padding.size() > 1 && contract.axes(input).col;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const auto zero = static_cast<std::int64_t>(domain.range.nearest(padding[by_column ? lane : 0]));
      for (std::size_t i = kept + lane; i < stored.size(); i += lanes) {
        stored[i] = domain.fixed.empty() ? zero : static_cast<std::int64_t>(domain.fixed[i]);
        if (domain.sorted && i >= lanes) stored[i] = std::max(stored[i], stored[i - lanes]);
      }
    }
  }
}

std::size_t Case::count(const Contract& contract, InputId input) const {
  return contract.is_operand(input) ? operands(input).size() : values[input].size();
}

Wide Case::get(const Contract& contract, InputId input, std::size_t position) const {
  return contract.is_operand(input) ? Wide{operands(input)[position]} : values[input][position];
}

void Case::set(const Contract& contract, InputId input, std::size_t position, const Wide& value) {
  if (contract.is_operand(input)) {
    operands(input)[position] = static_cast<std::int64_t>(value);
  } else {
    values[input][position] = value;
  }
}

Wide product(const Contract& contract, const Case& tile, int row, int col, int k) {
  return (tile.x[k * contract.rows + row] - tile.at(Key::x_zero, col)) *
         (tile.w[k * contract.cols + col] - tile.at(Key::w_zero, col));
}

Wide raw_sum(const Contract& contract, const Case& tile, int row, int col) {
  if (!contract.multiplies) return tile.values[Key::acc][row * contract.cols + col] + tile.at(Key::bias, col);
  const Range& acc = contract[Key::acc].range;
  const auto rule = static_cast<AccOverflow>(static_cast<int>(tile.at(Key::acc_overflow, col)));
  return accumulate(tile.at(Key::bias, col), tile.terms(), contract.terms_per_beat, rule, acc.min, acc.max,
                    [&](int k) { return product(contract, tile, row, col, k); });
}

Conversion<> conversion_of(const Contract& contract, const Case& tile, int col) {
  const Range out = contract.out.value().range();
  return gather_conversion(out.min, out.max, [&](Key key) -> const Wide& { return tile.at(key, col); });
}

std::optional<InputId> misfit_input(const Contract& contract, const Case& tile) {
  for (InputId input = 0; input < contract.domains.size(); ++input) {
    const Domain& domain = contract.domains[input];
    const std::vector<Wide>& values = tile.values[input];
    if (std::ssize(values) != contract.values_per_case(input)) return input;
    if (!std::ranges::all_of(values, [&](const Wide& value) { return domain.allows(value); })) return input;
    if (!values.empty() && !domain.fixed.empty() && values != domain.fixed) return input;
  }
  for (InputId input = 0; input < contract.domains.size(); ++input) {
    if (!contract.is_operand(input)) continue;
    const Domain& domain = contract.domains[input];
    const std::vector<std::int64_t>& operands = tile.operands(input);
    const std::size_t lanes = contract.width(contract.axes(input));
    if (operands.size() != (contract.has(input) ? tile.terms() * lanes : 0)) return input;
    if (operands.empty()) continue;
    const auto [least, greatest] = std::ranges::minmax(operands);
    if (!domain.range.contains(Range{least, greatest})) return input;
    for (std::size_t i = 0; i < operands.size() && (domain.sorted || !domain.fixed.empty()); ++i) {
      if (domain.sorted && i >= lanes && operands[i] < operands[i - lanes]) return input;
      if (!domain.fixed.empty() && domain.fixed[i] != operands[i]) return input;
    }
  }
  return std::nullopt;
}

std::optional<Key> first_misfit(const Contract& contract, const Case& tile) {
  const std::optional<InputId> input = misfit_input(contract, tile);
  return input ? std::optional(static_cast<Key>(*input)) : std::nullopt;
}

}  // namespace bitexact
