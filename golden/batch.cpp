#include "golden/batch.hpp"

namespace bitexact {

Batch::Batch(const Contract& contract, Host host)
    : values(contract.domains.size()),
      contract_(&contract),
      strides_(contract.domains.size()),
      named_operands_(contract.domains.size() - first_named_input) {
  for (InputId input = 0; input < values.size(); ++input) {
    const Domain& domain = contract.domains[input];
    values[input] = Column(host);
    if (contract.is_operand(input)) {
      if (contract.has(input)) operand_inputs_.push_back(input);
    } else if (input != input_of(Key::acc) && domain.constant()) {
      values[input].append({&domain.range.min, 1});
    } else {
      strides_[input] = contract.values_per_case(input);
    }
  }
}

void Batch::clear() {
  for (const InputId input : operand_inputs_) operands(input).clear();
  first_term.resize(1);
  for (InputId input = 0; input < values.size(); ++input) {
    if (strides_[input] != 0) values[input].resize(0);
  }
}

void Batch::push_back(const Case& tile) {
  for (const InputId input : operand_inputs_)
    operands(input).insert(operands(input).end(), tile.operands(input).begin(), tile.operands(input).end());
  first_term.push_back(first_term.back() + tile.terms());
  for (InputId input = 0; input < values.size(); ++input) {
    if (strides_[input] != 0) values[input].append(tile.values[input]);
  }
}

Wide Batch::get(InputId input, std::size_t index, std::size_t position) const {
  if (!contract_->is_operand(input))
    return values[input][strides_[input] == 0 ? 0 : index * strides_[input] + position];
  return operands(input)[first_term[index] * contract_->width(contract_->axes(input)) + position] & operand_mask(input);
}

Case Batch::operator[](std::size_t index) const {
  Case tile;
  tile.values.resize(values.size());
  tile.named_operands.resize(named_operands_.size());
  for (InputId input = 0; input < values.size(); ++input) {
    for (int i = 0; i < contract_->values_per_case(input); ++i) tile.values[input].push_back(get(input, index, i));
  }
  for (const InputId input : operand_inputs_) {
    const std::size_t lanes = contract_->width(contract_->axes(input));
    const std::int32_t* stored = operands(input).data();
    const std::int64_t mask = operand_mask(input);
    tile.operands(input).assign(stored + first_term[index] * lanes, stored + first_term[index + 1] * lanes);
    for (std::int64_t& value : tile.operands(input)) value &= mask;
  }
  return tile;
}

}  // namespace bitexact
