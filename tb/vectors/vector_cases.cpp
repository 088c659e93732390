// What a row of vectors means: its golden result, and the case that drives it.
#include "golden/host.hpp"
#include "tb/vectors/terms.hpp"
#include "tb/vectors/vectors.hpp"

namespace bitexact {
namespace {

Conversion<> widened(const Conversion<Int128>& how) {
  return {.multiplier = how.multiplier,
          .shift = how.shift,
          .recipe = how.recipe,
          .rounding = how.rounding,
          .zero_point = how.zero_point,
          .relu = how.relu,
          .out_min = how.out_min,
          .out_max = how.out_max,
          .clamp_min = how.clamp_min,
          .clamp_max = how.clamp_max,
          .overflow = how.overflow};
}

// Sets the choices that make the contract's recipe the same function as the row's.
bool set_recipe(const Conversion<>& how, const Contract& contract, Case& tile) {
  const bool rounds_once =
      how.recipe == Recipe::single || (how.recipe == Recipe::exact && how.rounding == Rounding::half_up);
  std::vector<std::pair<Recipe, Rounding>> ways{{how.recipe, how.rounding}};
  if (rounds_once) ways.insert(ways.end(), {{Recipe::single, how.rounding}, {Recipe::exact, Rounding::half_up}});
  for (const auto& [recipe, rounding] : ways) {
    if (!contract[Key::recipe].allows(static_cast<int>(recipe))) continue;
    if (recipe == Recipe::exact && !contract[Key::rounding].allows(static_cast<int>(rounding))) continue;
    tile.fill(Key::recipe, static_cast<int>(recipe));
    if (recipe == Recipe::exact) tile.fill(Key::rounding, static_cast<int>(rounding));
    return true;
  }
  return false;
}

// Looks for clamps, ReLU and an overflow rule that limit every value as the row does.
bool set_limits(const Conversion<>& how, const Contract& contract, Case& tile) {
  const Range wanted{lower_limit(how), upper_limit(how)};
  const Range &low = contract[Key::clamp_min].range, &high = contract[Key::clamp_max].range;
  tile.fill(Key::clamp_min, low.nearest(wanted.min));
  tile.fill(Key::clamp_max, high.nearest(wanted.max));
  for (const int relu : contract[Key::relu].choices) {
    for (const Overflow overflow : {how.overflow, Overflow::saturate, Overflow::saturate_symmetric}) {
      const int rule = static_cast<int>(overflow);
      if (!contract[Key::overflow].allows(rule)) continue;
      tile.fill(Key::relu, relu);
      tile.fill(Key::overflow, rule);
      const Conversion<> ours = conversion_of(contract, tile, 0);
      const bool wraps = how.overflow == Overflow::wrap;
      const bool same_kind =
          wraps == (ours.overflow == Overflow::wrap) && (!wraps || (relu == 0 && wanted == contract.out->range()));
      if (same_kind && Range{lower_limit(ours), upper_limit(ours)} == wanted) return true;
    }
  }
  return false;
}

bool set_sum(const Wide& sum, const Contract& contract, Case& tile, Random& random) {
  if (!contract.multiplies) {
    tile.fill(Key::acc, sum);
    return true;
  }
  const Wide x_zero = tile.at(Key::x_zero), w_zero = tile.at(Key::w_zero);
  TermBuilder builder(contract[Key::x].range - Range{x_zero, x_zero}, contract[Key::w].range - Range{w_zero, w_zero},
                      random);
  for (const Wide& count : {contract[Key::terms].range.nearest(8), contract[Key::terms].range.max}) {
    const std::vector<TermFactors> terms =
        builder.adding_to(Range{sum, sum} - contract[Key::bias].range, static_cast<int>(count));
    tile.values[Key::terms] = {count};
    tile.fill(Key::bias, contract[Key::bias].range.nearest(sum - sum_of(terms)));
    tile.x.clear();
    tile.w.clear();
    for (const TermFactors& term : terms) {
      tile.x.insert(tile.x.end(), contract.rows, static_cast<std::int64_t>(x_zero + term.x));
      tile.w.insert(tile.w.end(), contract.cols, static_cast<std::int64_t>(w_zero + term.w));
    }
    if (raw_sum(contract, tile, 0, 0) == sum) return true;
  }
  return false;
}

}  // namespace

Converted<> convert(const VectorRow& row) {
  const Conversion<Int128>& how = row.how;
  // In 128 bits if every step is sure to fit: a float32 rounding may add a bit to each factor.
  const int widest =
      std::max({bit_length(row.acc) + bit_length(how.multiplier) + 2 + std::max(0, -how.shift), how.shift,
                bit_length(how.zero_point), bit_length(how.out_min), bit_length(how.out_max)});
  if (host_for_bits(widest + 3) == Host::gmp) return convert(Wide{row.acc}, widened(how));
  const Converted<Int128> result = convert(row.acc, how);
  return {.pre_clip = result.pre_clip, .out = result.out};
}

std::optional<Case> case_for(const VectorRow& row, const Contract& contract) {
  if (!contract.out) return std::nullopt;
  const Conversion<> how = widened(row.how);
  Case tile(contract);
  tile.fill(Key::multiplier, how.multiplier);
  tile.fill(Key::shift, how.shift);
  tile.fill(Key::zero_point, how.zero_point);
  Random random(row.line);
  const bool expressed =
      set_recipe(how, contract, tile) && set_limits(how, contract, tile) && set_sum(row.acc, contract, tile, random);
  return expressed && !first_misfit(contract, tile) ? std::optional(tile) : std::nullopt;
}

}  // namespace bitexact
