#include "golden/batch.hpp"

namespace bitexact {
namespace {

constexpr auto stored_keys = std::span(all_keys).subspan<static_cast<int>(Key::acc)>();

}  // namespace

Batch::Batch(const Contract& contract, Host host) : contract_(&contract) {
  for (const Key key : stored_keys) {
    values[key] = Column(host);
    if (key != Key::acc && contract[key].constant()) {
      values[key].append({&contract[key].range.min, 1});
    } else {
      strides_[key] = contract.values_per_case(key);
    }
  }
}

void Batch::clear() {
  x.clear();
  w.clear();
  first_term.resize(1);
  for (const Key key : stored_keys) {
    if (strides_[key] != 0) values[key].resize(0);
  }
}

void Batch::push_back(const Case& tile) {
  x.insert(x.end(), tile.x.begin(), tile.x.end());
  w.insert(w.end(), tile.w.begin(), tile.w.end());
  first_term.push_back(first_term.back() + tile.terms());
  for (const Key key : stored_keys) {
    if (strides_[key] != 0) values[key].append(tile.values[key]);
  }
}

Case Batch::operator[](std::size_t index) const {
  Case tile;
  for (const Key key : stored_keys) {
    for (int i = 0; i < contract_->values_per_case(key); ++i) {
      tile.values[key].push_back(values[key][strides_[key] == 0 ? 0 : index * strides_[key] + i]);
    }
  }
  if (!contract_->multiplies) return tile;
  const auto operands = [&](Key key, const std::vector<std::int32_t>& stored, std::size_t lanes) {
    std::vector<std::int64_t> result(stored.data() + first_term[index] * lanes,
                                     stored.data() + first_term[index + 1] * lanes);
    for (std::int64_t& value : result) value &= operand_mask(key);
    return result;
  };
  tile.x = operands(Key::x, x, contract_->rows);
  tile.w = operands(Key::w, w, contract_->cols);
  return tile;
}

}  // namespace bitexact
