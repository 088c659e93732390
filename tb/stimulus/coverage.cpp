#include "tb/stimulus/coverage.hpp"

#include <map>

#include "golden/sums.hpp"
#include "golden/width.hpp"

namespace bitexact {
namespace {

using Traits = std::uint32_t;

constexpr Traits when(bool condition, Trait trait) { return static_cast<Traits>(condition) << static_cast<int>(trait); }

template <class T>
Traits rounding_traits(const T& sum, const Conversion<T>& how) {
  const T product = how.recipe == Recipe::float32
                        ? to_float32_digits<T>(to_float32_digits(sum) * to_float32_digits(how.multiplier))
                        : sum * how.multiplier;
  const T below = product >> how.shift, rest = product - (below << how.shift), half = T{1} << (how.shift - 1);
  const T floored = below + how.zero_point;
  const Traits carry = when(floored == upper_limit(how) && rescale(sum, how) != below, Trait::carry_over_limit);
  if (rest == 0 || limit<T>(floored, how) == limit<T>(floored + 1, how)) return carry;
  const bool negative = product < 0, odd = (below & 1) != 0, tie = rest == half;
  Traits traits = carry | when(tie, Trait::tie) |
                  when(tie, negative ? (odd ? Trait::negative_odd_tie : Trait::negative_even_tie)
                                     : (odd ? Trait::odd_tie : Trait::even_tie)) |
                  when(rest < half, negative ? Trait::negative_under_half : Trait::under_half) |
                  when(rest > half, negative ? Trait::negative_over_half : Trait::over_half);
  if ((how.recipe == Recipe::double_away || how.recipe == Recipe::double_up) && how.shift > first_rounding_shift) {
    const T first_half = T{1} << (first_rounding_shift - 1);
    const T deciding = negative && how.recipe == Recipe::double_away ? half + first_half : half - first_half;
    traits |= when(rest == deciding, negative ? Trait::negative_first_tie : Trait::first_tie);
  }
  return traits;
}

template <class T>
Traits conversion_traits(const T& sum, const Conversion<T>& how) {
  const T pre_clip = rescale(sum, how) + how.zero_point, lower = lower_limit(how), upper = upper_limit(how);
  return when(pre_clip == lower, Trait::on_lower_limit) | when(pre_clip + 1 == lower, Trait::one_under_limit) |
         when(pre_clip == upper, Trait::on_upper_limit) | when(pre_clip - 1 == upper, Trait::one_over_limit) |
         when(pre_clip < lower, Trait::clipped_low) | when(pre_clip > upper, Trait::clipped_high) |
         when(lower <= pre_clip && pre_clip <= upper, Trait::not_clipped) |
         (how.shift > 0 ? rounding_traits(sum, how) : 0);
}

template <class T>
class Counter {
 public:
  Counter(const Batch& batch, const std::vector<T>& sums)
      : batch_(batch), contract_(batch.contract()), by_lane_(contract_.lanes()) {
    const Range ends = raw_range(contract_);
    const T least = static_cast<T>(ends.min), greatest = static_cast<T>(ends.max);
    const std::size_t rows = contract_.rows, cols = contract_.cols;
    const ConversionView<T> conversions(batch);
    for (std::size_t index = 0; index < batch.size(); ++index) {
      for (std::size_t col = 0; col < cols; ++col) {
        const Conversion<T> how = conversions(index, col);
        Traits in_column = 0;
        for (std::size_t row = 0; row < rows; ++row) {
          const T& sum = sums[(index * rows + row) * cols + col];
          const Traits traits = when(sum < 0, Trait::negative_sum) | when(sum == 0, Trait::zero_sum) |
                                when(sum > 0, Trait::positive_sum) | when(sum == least, Trait::least_sum) |
                                when(sum == greatest, Trait::greatest_sum) |
                                (contract_.out ? conversion_traits(sum, how) : 0);
          by_lane_[row * cols + col] |= traits;
          in_column |= traits;
          widths_[widest + signed_bits(sum) * (sum < 0 ? -1 : 1)] = true;
        }
        // The rounding is that of the exact recipe only.
        if (how.recipe == Recipe::exact) under(Key::rounding, static_cast<int>(how.rounding)) |= in_column;
        under(Key::recipe, static_cast<int>(how.recipe)) |= in_column;
        under(Key::overflow, static_cast<int>(how.overflow)) |= in_column;
        under(Key::relu, static_cast<int>(how.relu)) |= in_column;
        under(Key::shift, how.shift) |= in_column;
      }
    }
  }

  bool hits(const Goal& goal) {
    const auto has_trait = [&](Traits traits) { return (traits >> goal.index & 1) != 0; };
    switch (goal.kind) {
      case Goal::Kind::trait:
        return goal.condition ? has_trait(under(goal.condition->first, static_cast<int>(goal.condition->second)))
                              : std::ranges::any_of(by_lane_, has_trait);
      case Goal::Kind::trait_in_all: return std::ranges::all_of(by_lane_, has_trait);
      case Goal::Kind::sum_bits: return widths_[widest + goal.index];
      case Goal::Kind::setting:
        return std::ranges::count(batch_.values[goal.condition->first].template as<T>(),
                                  static_cast<T>(goal.condition->second)) > 0;
      case Goal::Kind::operand_pair: break;
    }
    const auto has_end = [&](Key key, bool greatest, const std::vector<std::int32_t>& values, std::size_t k,
                             std::size_t lanes) {
      const auto end = static_cast<std::int32_t>(greatest ? contract_[key].range.max : contract_[key].range.min);
      return std::count(&values[k * lanes], &values[k * lanes] + lanes, end) > 0;
    };
    for (std::size_t k = 0; k < batch_.first_term.back(); ++k) {
      if (has_end(Key::x, goal.index / 2 != 0, batch_.x, k, contract_.rows) &&
          has_end(Key::w, goal.index % 2 != 0, batch_.w, k, contract_.cols))
        return true;
    }
    return false;
  }

 private:
  static constexpr int widest = 256;  // Past any sum's bits and any shift.

  Traits& under(Key key, int value) {
    std::vector<Traits>& traits = by_setting_[key];
    if (traits.empty()) traits.resize(2 * widest + 1);
    return traits[widest + value];
  }

  const Batch& batch_;
  const Contract& contract_;
  std::vector<Traits> by_lane_;
  PerKey<std::vector<Traits>> by_setting_;
  std::array<bool, 2 * widest + 1> widths_{};
};

}  // namespace

std::vector<std::size_t> goals_hit(std::span<const Goal> goals, const Batch& batch, const Column& sums) {
  return with_host(batch.host(), [&]<class T>() {
    Counter<T> counter(batch, sums.as<T>());
    std::vector<std::size_t> hit;
    for (std::size_t i = 0; i < goals.size(); ++i) {
      if (counter.hits(goals[i])) hit.push_back(i);
    }
    return hit;
  });
}

std::optional<Case> find_witness(const Goal& goal, const Contract& contract, const CaseSolver& solver, Random& random) {
  const int attempts = std::int64_t{contract.lanes()} * contract.max_terms() > 1 << 18 ? 16 : 48;
  Batch batch(contract, host_for(contract));
  Column sums;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    // Later attempts also try beside the aim, and with the other sign where the goal has none.
    Aim aim = goal.aim;
    if (attempt % 4 == 2) aim.side = random.between(-1, 1), aim.step = random.between(-1, 1);
    if (attempt % 4 == 3) aim.negative = random.one_in(2);
    if (attempt % 8 == 5 && goal.kind != Goal::Kind::operand_pair)
      aim.target = random.pick({Target::all_corners, Target::small_terms, Target::end_of_sums});
    Case tile = solver.solve(aim, nullptr, random);
    batch.clear();
    batch.push_back(tile);
    raw_sums(batch, sums);
    if (!goals_hit({&goal, 1}, batch, sums).empty()) return tile;
  }
  return std::nullopt;
}

}  // namespace bitexact
