#include "golden/case.hpp"

namespace bitexact {

Case::Case(const Contract& contract) {
  for (const Key key : std::span(all_keys).subspan(static_cast<int>(Key::acc))) {
    const Range& range = contract[key].range;
    const Wide value = key == Key::clamp_min ? range.min : key == Key::clamp_max ? range.max : range.nearest(0);
    values[key].assign(contract.values_per_case(key), value);
  }
  set_terms(contract, terms());
}

void Case::set_terms(const Contract& contract, int terms) {
  values[Key::terms] = {terms};
  if (!contract.multiplies) return;
  const auto count = static_cast<std::size_t>(terms);
  x.resize(count * contract.rows, static_cast<std::int64_t>(contract[Key::x].range.nearest(at(Key::x_zero))));
  const std::size_t kept = w.size(), cols = contract.cols;
  w.resize(count * cols);
  for (std::size_t col = 0; col < cols; ++col) {
    const auto zero = static_cast<std::int64_t>(contract[Key::w].range.nearest(at(Key::w_zero, static_cast<int>(col))));
    for (std::size_t i = kept + col; i < w.size(); i += cols) w[i] = zero;
  }
}

Wide product(const Contract& contract, const Case& tile, int row, int col, int k) {
  return (tile.x[k * contract.rows + row] - tile.at(Key::x_zero, col)) *
         (tile.w[k * contract.cols + col] - tile.at(Key::w_zero, col));
}

Wide raw_sum(const Contract& contract, const Case& tile, int row, int col) {
  if (!contract.multiplies) return tile.values[Key::acc][row * contract.cols + col];
  const Range& acc = contract[Key::acc].range;
  const auto rule = static_cast<AccOverflow>(static_cast<int>(tile.at(Key::acc_overflow, col)));
  return accumulate(tile.at(Key::bias, col), tile.terms(), contract.terms_per_beat, rule, acc.min, acc.max,
                    [&](int k) { return product(contract, tile, row, col, k); });
}

Conversion<> conversion_of(const Contract& contract, const Case& tile, int col) {
  const Range out = contract.out.value().range();
  return gather_conversion(out.min, out.max, [&](Key key) -> const Wide& { return tile.at(key, col); });
}

std::optional<Key> first_misfit(const Contract& contract, const Case& tile) {
  for (const Key key : std::span(all_keys).subspan(static_cast<int>(Key::acc))) {
    const auto allowed = [&](const Wide& value) { return contract[key].allows(value); };
    const auto& values = tile.values[key];
    if (std::ssize(values) != contract.values_per_case(key) || !std::ranges::all_of(values, allowed)) return key;
  }
  const std::int64_t terms = contract.multiplies ? tile.terms() : 0;
  const auto fits = [&](Key key, const std::vector<std::int64_t>& operands, int lanes) {
    if (std::ssize(operands) != terms * lanes) return false;
    if (operands.empty()) return true;
    const auto [least, greatest] = std::ranges::minmax(operands);
    return contract[key].range.contains(Range{least, greatest});
  };
  if (!fits(Key::x, tile.x, contract.rows)) return Key::x;
  if (!fits(Key::w, tile.w, contract.cols)) return Key::w;
  return std::nullopt;
}

}  // namespace bitexact
