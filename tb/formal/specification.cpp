#include "tb/formal/specification.hpp"

#include "tb/formula/operator.hpp"

namespace bitexact::formal {

bool is_provable(const Contract& contract) {
  const auto joins_terms = [](const Node& node) { return node.op->signature.reduces && !is_a(node, OpKind::index); };
  if (contract.formula->has_history() || !contract.terms().constant()) return false;
  return contract.max_terms() == 1 || std::ranges::none_of(contract.formula->nodes, joins_terms);
}

AnyCase::AnyCase(Logic& logic, const Contract& contract, bool ordered_clamps) : values(contract.domains.size()) {
  for (const InputId input : contract.inputs()) {
    const Domain& domain = contract.domains[input];
    const std::size_t lanes = contract.width(contract.axes(input));
    const std::size_t terms = !contract.is_operand(input) ? 1 : is_provable(contract) ? contract.max_terms() : 0;
    std::vector<Word>& words = values[input];
    for (std::size_t i = 0; i < terms * lanes; ++i) {
      words.push_back(domain.fixed.empty() ? any_value(logic, domain) : constant(domain.fixed[i]));
      // A sorted value that would fall stays level.
      if (domain.sorted && i >= lanes)
        words[i] = mux(logic, less(logic, words[i], words[i - lanes]), words[i - lanes], words[i]);
    }
  }
  if (!ordered_clamps || !contract.ordered_pair()) return;
  // Clamps that cross become the widest pair.
  std::vector<Word>& low = values[Key::clamp_min];
  std::vector<Word>& high = values[Key::clamp_max];
  Word crossed;
  for (int col = 0; col < contract.cols; ++col)
    crossed.push_back(less(logic, at(input_of(Key::clamp_max), col), at(input_of(Key::clamp_min), col)));
  if (low.size() != high.size()) crossed = {any(logic, crossed)};
  for (std::size_t col = 0; col < low.size(); ++col)
    low[col] = mux(logic, bit_at(crossed, col), constant(contract[Key::clamp_min].range.min), low[col]);
  for (std::size_t col = 0; col < high.size(); ++col)
    high[col] = mux(logic, bit_at(crossed, col), constant(contract[Key::clamp_max].range.max), high[col]);
}

Case AnyCase::under(const Logic& logic, const Contract& contract, const Assignment& assignment) const {
  Case tile(contract);
  for (const InputId input : contract.inputs()) {
    for (std::size_t i = 0; i < values[input].size(); ++i)
      tile.set(contract, input, i, value_of(logic, values[input][i], assignment));
  }
  return tile;
}

FormulaCircuit AnyCase::lane(Logic& logic, const Contract& contract, int row, int col) const {
  FormulaCircuit circuit(logic, *contract.formula);
  circuit.input = [this, &contract, row, col](const Node& leaf, int k) {
    return at(leaf.input, contract.position(contract.axes(leaf.input), row, col, k));
  };
  return circuit;
}

}  // namespace bitexact::formal
