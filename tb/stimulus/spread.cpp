#include "tb/stimulus/spread.hpp"

namespace bitexact {
namespace {

class Spreader {
 public:
  Spreader(const Contract& contract, std::span<const Solution> solutions, Axes apart, bool every_lane, Random& random)
      : contract_(contract),
        solutions_(solutions),
        apart_(apart),
        random_(random),
        every_row_(every_lane || random.one_in(4)),
        every_col_(every_lane || random.one_in(4)) {
    const std::vector<std::size_t>& counts = solutions.front().counts;
    for (std::size_t slot = 0; slot < counts.size(); ++slot) slots_.insert(slots_.end(), counts[slot], slot);
  }

  // The slot of each term.
  std::vector<std::size_t>& slots() { return slots_; }

  void fill_operand(InputId input, std::vector<std::int64_t>& values) {
    const Range& range = contract_.domains[input].range;
    const auto min = static_cast<std::int64_t>(range.min), max = static_cast<std::int64_t>(range.max);
    const std::vector<const Solution*> solved = solved_lanes(input);
    values.clear();
    values.reserve(slots_.size() * solved.size());
    for (const std::size_t slot : slots_) {
      for (const Solution* lane : solved)
        values.push_back(lane != nullptr ? static_cast<std::int64_t>(*lane->values[input][slot])
                                         : random_.between(min, max));
    }
  }

  void fill(InputId input, std::size_t slot, std::vector<Wide>& values) {
    const Domain& domain = contract_.domains[input];
    const std::vector<const Solution*> solved = solved_lanes(input);
    for (std::size_t lane = 0; lane < solved.size(); ++lane) {
      if (solved[lane] != nullptr) {
        values[lane] = *solved[lane]->values[input][slot];
      } else {
        values[lane] = neighbour(domain, *solutions_.front().values[input][slot]);
      }
    }
  }

 private:
  // The solution for each of an input's lanes that is to have one.
  [[nodiscard]] std::vector<const Solution*> solved_lanes(InputId input) const {
    const Axes axes = contract_.axes(input);
    const Solution& first = solutions_.front();
    std::vector<const Solution*> solved;
    for (int row = 0; row < (axes.row ? contract_.rows : 1); ++row) {
      for (int col = 0; col < (axes.col ? contract_.cols : 1); ++col) {
        const bool is_solved = (!axes.row || every_row_ || row % 2 == first.row % 2) &&
                               (!axes.col || every_col_ || col % 2 == first.col % 2);
        solved.push_back(is_solved ? &solutions_[contract_.position(apart_, row, col)] : nullptr);
      }
    }
    return solved;
  }

  // Mostly of the same size, so that the neighbour's result is not limited either.
  Wide neighbour(const Domain& domain, const Wide& value) {
    if (!domain.choices.empty()) return random_.pick(domain.choices);
    if (random_.one_in(4)) return any_of(domain.range, random_);
    const Wide mirrored = domain.range.contains(-value) && random_.one_in(2) ? -value : value;
    return domain.range.nearest(mirrored + random_.pick({-2, -1, 1, 2}));
  }

  const Contract& contract_;
  std::span<const Solution> solutions_;
  Axes apart_;
  Random& random_;
  bool every_row_, every_col_;
  std::vector<std::size_t> slots_;
};

Case add_cases(Spreader spreader, const Case* configured, Random& random, Batch& batch) {
  const Contract& contract = batch.contract();
  const Formula& formula = *contract.formula;
  std::vector<std::size_t>& slots = spreader.slots();
  const auto is_given = [&](InputId input) { return configured != nullptr && contract.domains[input].held; };
  const std::vector<InputId> inputs = contract.inputs();
  const bool keeps_order =
      formula.terms_differ() ||
      std::ranges::any_of(inputs, [&](InputId input) { return is_given(input) && contract.is_operand(input); }) ||
      std::ranges::any_of(formula.nodes, [](const Node& node) { return node.op->signature.orders_terms; });
  if (!keeps_order && random.one_in(2)) shuffle(slots, random);

  Case tile(contract);
  tile.set_terms(contract, static_cast<int>(slots.size()));
  for (const InputId input : inputs) {
    if (input == terms_input || !contract.domains[input].fixed.empty()) continue;
    if (!contract.is_operand(input)) {
      spreader.fill(input, 0, tile.values[input]);
      if (is_given(input)) tile.values[input] = configured->values[input];
    } else if (is_given(input)) {
      tile.operands(input) = configured->operands(input);
    } else {
      spreader.fill_operand(input, tile.operands(input));
    }
  }
  put_in_order(contract, tile);
  for (std::size_t age = formula.has_history() ? slots.size() - 1 : 0; age > 0; --age) {
    Case earlier = tile;
    for (const InputId input : inputs) {
      if (formula.recalls(input)) spreader.fill(input, age, earlier.values[input]);
    }
    batch.push_back(earlier);
  }
  batch.push_back(tile);
  return tile;
}

}  // namespace

Case spread(const Solution& solution, bool every_lane, const Case* configured, Random& random, Batch& batch) {
  return add_cases(Spreader(batch.contract(), {&solution, 1}, {}, every_lane, random), configured, random, batch);
}

Case spread(std::span<const Solution> solutions, Axes apart, const Case* configured, Random& random, Batch& batch) {
  return add_cases(Spreader(batch.contract(), solutions, apart, true, random), configured, random, batch);
}

void put_in_order(const Contract& contract, Case& tile) {
  for (InputId input = first_named_input; input < contract.domains.size(); ++input) {
    if (!contract.domains[input].sorted) continue;
    std::vector<std::int64_t>& values = tile.operands(input);
    sort_along_k(std::span(values), contract.width(contract.axes(input)), std::int64_t{-1});
  }
  const auto pair = contract.ordered_pair();
  if (!pair) return;
  const Domain &low = contract.domains[pair->first], &high = contract.domains[pair->second];
  std::vector<Wide>& lows = tile.values[pair->first];
  std::vector<Wide>& highs = tile.values[pair->second];
  for (std::size_t col = 0; col < std::max(lows.size(), highs.size()); ++col) {
    Wide &lower = lows[col % lows.size()], &upper = highs[col % highs.size()];
    if (lower > upper && low.held) upper = high.range.max;
    if (lower > upper) lower = low.range.min;
    if (lower > upper) upper = high.range.max;
  }
}

}  // namespace bitexact
