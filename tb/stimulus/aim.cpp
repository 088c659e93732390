#include "tb/stimulus/aim.hpp"

#include "golden/width.hpp"

namespace bitexact {
namespace {

constexpr std::array steps{0, -1, 1};

void add_sum_aims(const Contract& contract, std::vector<Aim>& aims) {
  const Range sums = sum_width(contract).sums;
  for (int exponent = bit_length(sums.largest_magnitude()); exponent >= 0; --exponent) {
    for (const int step : steps) {
      for (const bool negative : {false, true}) {
        const Wide sum = (negative ? -power_of_two(exponent) : power_of_two(exponent)) + step;
        if (sums.contains(sum)) aims.push_back({Target::power_of_sum, negative, step, 0, exponent});
      }
    }
  }
}

void add_operand_aims(const Contract& contract, std::vector<Aim>& aims) {
  for (int pair = 0; pair < corners_of_operand * corners_of_operand; ++pair)
    aims.push_back({.target = Target::corner_pair, .detail = pair});
  // Every short length, and those around each power of two, where a counter wraps.
  for (int terms = static_cast<int>(contract[Key::terms].range.min); terms <= contract.max_terms(); ++terms) {
    const auto is_power = [](int value) { return std::has_single_bit(static_cast<unsigned>(value)); };
    if (terms <= 40 || terms == contract.max_terms() || is_power(terms - 1) || is_power(terms) || is_power(terms + 1)) {
      aims.push_back({.target = Target::small_terms, .forced = {{Key::terms, terms}}});
    }
  }
}

// Once for each mix of choices.
std::vector<Aim> round_of_aims(const Contract& contract) {
  std::vector<Aim> aims;
  const auto both_signs = [&](Target target, int step = 0, int side = 0, std::optional<int> detail = {}) {
    for (const bool negative : {false, true}) aims.push_back({target, negative, step, side, detail});
  };
  for (const int step : {0, 0, 1}) both_signs(Target::end_of_sums, step);
  both_signs(Target::zero_sum);
  both_signs(Target::power_of_sum);
  for (int repeat = 0; repeat < 3; ++repeat) both_signs(Target::all_corners);
  if (contract.multiplies) {
    for (const Target target :
         {Target::corner_pair, Target::extreme_neighbours, Target::there_and_back, Target::small_terms})
      both_signs(target);
  }
  if (!contract.out) return aims;

  if (contract[Key::shift].range.max > 0) {
    for (const int parity : {0, 1}) {
      for (const int step : {0, 0, -1, 1}) both_signs(Target::half, step, 0, parity);
      for (const int side : {-1, 1}) both_signs(Target::half, 0, side, parity);
    }
    for (const int side : steps) both_signs(Target::whole, 0, side);
    for (const Target target : {Target::half_and_a_bit, Target::half_less_a_bit, Target::whole_and_a_bit})
      both_signs(target);
    for (const int side : steps) {
      if (contract[Key::shift].range.max > first_rounding_shift)
        both_signs(Target::under_half_of_first, 0, side), both_signs(Target::over_half_of_first, 0, side);
      const Wide largest_product =
          raw_range(contract).largest_magnitude() * contract[Key::multiplier].range.largest_magnitude();
      if (bit_length(largest_product) > float32_digits) both_signs(Target::float_edge, 0, side);
    }
  }
  for (const int step : steps) {
    for (const int side : steps) {
      for (const Target target : {Target::lower_limit, Target::upper_limit})
        aims.push_back({target, false, step, side});
    }
    both_signs(Target::type_limit, step);
    both_signs(Target::power_of_output, step);
    aims.push_back({Target::zero_point, false, step});
  }
  both_signs(Target::power_of_product);
  return aims;
}

}  // namespace

std::vector<PerKey<int>> mode_combinations(const Contract& contract) {
  std::vector<PerKey<int>> combinations(1);
  for (const Key key : choice_keys) {
    std::vector<PerKey<int>> longer;
    for (PerKey<int> combination : combinations) {
      const bool matters = key != Key::rounding || combination[Key::recipe] == static_cast<int>(Recipe::exact);
      for (const int choice : matters ? contract[key].choices : std::vector{-1}) {
        combination[key] = choice;
        longer.push_back(combination);
      }
    }
    combinations = std::move(longer);
  }
  return combinations;
}

std::vector<Aim> directed_aims(const Contract& contract) {
  std::vector<Aim> aims;
  for (const bool negative : {false, true})
    aims.push_back({.target = Target::end_of_sums, .negative = negative, .every_lane = true});
  const bool tile = contract.lanes() > 1;
  for (int repeat = 0; repeat < (tile ? 2 : 1); ++repeat) add_sum_aims(contract, aims);
  for (int repeat = 0; repeat < 2 && contract.multiplies; ++repeat) add_operand_aims(contract, aims);

  // Small cases are cheap, so they get more rounds. A mix of choices gets two at least.
  const int modes = static_cast<int>(mode_combinations(contract).size());
  const std::int64_t products = std::int64_t{contract.lanes()} * contract.max_terms();
  const int rounds = std::max(2 * modes, products <= 1024 ? 48 : products <= 1 << 18 ? 10 : 4);
  std::vector<Aim> round = round_of_aims(contract);
  for (int index = 0; index < rounds; ++index) {
    for (Aim& aim : round) aim.modes = index % modes;
    aims.insert(aims.end(), round.begin(), round.end());
  }
  return aims;
}

}  // namespace bitexact
