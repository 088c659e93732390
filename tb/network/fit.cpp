#include "tb/network/fit.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "golden/case.hpp"
#include "golden/scale.hpp"

namespace bitexact {
namespace {

// A design's nearest scale stands in for the layer's if it has this many bits right, or if both are too small to
// matter.
constexpr int scale_bits_right = 8;
constexpr int negligible_scale_shift = 31;

void add_once(std::vector<std::string>& list, std::string text) {
  if (std::ranges::find(list, text) == list.end()) list.push_back(std::move(text));
}

// The amounts that, added to every value, keep it in the domain.
Range offsets_into(const Range& domain, const Range& values) {
  return {domain.min - values.min, domain.max - values.max};
}

// The zero points with which the domain can carry these centred values. The whole type is tried before the values
// that occur, so that an operand is moved as a compiler would move it.
Range zero_points_for(const Range& domain, const Range& wanted, const Tensor& operand, const Range& occurring,
                      std::int64_t zero) {
  const Range centre{zero, zero};
  const Range for_type = intersection(offsets_into(domain, operand.type().range() - centre), wanted);
  return for_type.empty() ? intersection(offsets_into(domain, hull(occurring, centre) - centre), wanted) : for_type;
}

// x is moved so that its zero point is one that the design subtracts. If there is none, it is moved to any place where
// it fits, and the rest of its zero point is folded into the bias: sum((x - z) * w) = sum(x * w) - z * sum(w).
void fit_x(const Layer& layer, const Contract& contract, Fit& fit) {
  const Range& domain = contract[Key::x].range;
  const Range& zeros = contract[Key::x_zero].range;
  const Range values = layer.x.values();
  Range centres = zero_points_for(domain, zeros, layer.x, values, layer.x_zero);
  if (centres.empty()) centres = zero_points_for(domain, domain, layer.x, values, layer.x_zero);
  if (centres.empty()) {
    fit.obstacles.push_back(fmt::format("x is {}, and the design takes {}", layer.x.type().name(), domain.str()));
    return;
  }
  const Wide centre = centres.nearest(layer.x_zero);
  const Wide zero = zeros.nearest(centre);
  fit.x_offset = static_cast<std::int64_t>(centre - layer.x_zero);
  fit.folded_zero = static_cast<std::int64_t>(centre - zero);
  for (PerKey<Wide>& settings : fit.settings) settings[Key::x_zero] = zero;
}

void fit_w(const Layer& layer, const Contract& contract, Fit& fit) {
  const Range& domain = contract[Key::w].range;
  const Range& zeros = contract[Key::w_zero].range;
  const Range values = layer.w.values();
  for (std::size_t channel = 0; channel < fit.settings.size(); ++channel) {
    const std::int64_t zero = layer.w_zero[channel];
    const Range centres = zero_points_for(domain, zeros, layer.w, values, zero);
    if (centres.empty()) {
      fit.obstacles.push_back(fmt::format("w is {} with zero point {}, and the design takes {} with w_zero = {}",
                                          values.str(), zero, domain.str(), zeros.str()));
      return;
    }
    fit.settings[channel][Key::w_zero] = centres.nearest(zero);
  }
}

// What keeps the design from forming a whole sum in one case, as a conversion needs.
void check_whole_sums(const Lowering& lowering, const Contract& contract, Fit& fit) {
  const std::int64_t terms = lowering.longest_sum();
  std::optional<Range> biases;
  for (const Product& product : lowering.products()) {
    for (std::int64_t channel = 0; channel < lowering.layer().channels(); ++channel) {
      const Wide bias = fit.bias(lowering, product, channel);
      biases = hull(biases.value_or(Range{bias, bias}), {bias, bias});
    }
  }
  if (terms > contract.max_terms()) {
    fit.obstacles.push_back(fmt::format("a sum has {} terms, and the design takes {}", terms, contract.max_terms()));
  }
  if (!contract[Key::bias].range.contains(*biases)) {
    fit.obstacles.push_back(fmt::format("the bias{} is {}, and the design takes {}",
                                        fit.folded_zero == 0 ? "" : ", with x's zero point folded in,", biases->str(),
                                        contract[Key::bias].range.str()));
  }
}

// Maps one channel's conversion onto the design's settings.
class ConversionFitter {
 public:
  ConversionFitter(const Contract& contract, Fit& fit) : contract_(contract), fit_(fit) {}

  void fit(const Conversion<Int128>& wanted, PerKey<Wide>& settings) {
    fit_rounding(wanted.recipe, settings);
    fit_scale({wanted.multiplier, wanted.shift}, settings);
    fit_limits(wanted, settings);
  }

 private:
  void differs(Cause cause, std::string text) { fit_.differences.emplace(std::move(text), cause); }

  // The first of the values that the design offers, or else any that it does.
  template <class Enum>
  Enum pick(Key key, std::initializer_list<Enum> preferred, PerKey<Wide>& settings) const {
    const auto offered = [&](Enum value) { return contract_[key].allows(static_cast<int>(value)); };
    const auto found = std::ranges::find_if(preferred, offered);
    settings[key] = found == preferred.end() ? contract_[key].choices.front() : static_cast<int>(*found);
    return static_cast<Enum>(static_cast<int>(settings[key]));
  }

  void fit_rounding(Recipe wanted, PerKey<Wide>& settings) {
    using enum Recipe;
    const Rounding nearest = wanted == float32 ? Rounding::half_even : Rounding::half_up;
    const Rounding rounding = pick(Key::rounding, {nearest, Rounding::half_away, Rounding::half_even}, settings);
    const Recipe second = rounding == nearest ? exact : single;
    const Recipe recipe = pick(Key::recipe, {wanted, second, double_away, double_up, float32}, settings);
    if (recipe == wanted || (wanted == single && recipe == exact && rounding == Rounding::half_up)) return;
    const auto name = [](Recipe of) { return recipe_names[static_cast<int>(of)]; };
    differs(Cause::rounding,
            fmt::format("the design rounds by {} and the runtime by {}",
                        recipe == exact ? rounding_names[static_cast<int>(rounding)] : name(recipe), name(wanted)));
  }

  // A scale that the design cannot hold gets the longest multiplier that fits, and the shift to go with it. The two
  // scales are then compared at a common shift.
  void fit_scale(const Scale& wanted, PerKey<Wide>& settings) {
    const Range& multipliers = contract_[Key::multiplier].range;
    const Range& shifts = contract_[Key::shift].range;
    Scale scale = wanted;
    if (!multipliers.contains(scale.multiplier) || !shifts.contains(scale.shift)) {
      const auto at_shift = [&](int shift) {
        return round_shift(wanted.multiplier, wanted.shift - shift, Rounding::half_up);
      };
      int shift = wanted.shift + bit_length(multipliers.max) - bit_length(wanted.multiplier);
      if (at_shift(shift) > multipliers.max) --shift;
      scale.shift = static_cast<int>(wanted.multiplier == 0 ? shifts.max : shifts.nearest(shift));
      scale.multiplier = multipliers.nearest(at_shift(scale.shift));
    }
    settings[Key::multiplier] = scale.multiplier;
    settings[Key::shift] = scale.shift;

    const int common = std::max({scale.shift, wanted.shift, negligible_scale_shift});
    const Wide exact = wanted.multiplier << (common - wanted.shift);
    const Wide error = magnitude((scale.multiplier << (common - scale.shift)) - exact);
    const auto recipe = static_cast<Recipe>(static_cast<int>(settings[Key::recipe]));
    const bool rounds_twice = recipe == Recipe::double_away || recipe == Recipe::double_up;
    if (rounds_twice && wanted.multiplier != 0 &&
        std::max(scale.shift, first_rounding_shift) != std::max(wanted.shift, first_rounding_shift)) {
      differs(Cause::rounding,
              "the design holds the scale with another shift, which moves the first of its two roundings");
    }
    if (error == 0) return;
    if (error <= exact >> scale_bits_right || error <= power_of_two(common - negligible_scale_shift)) {
      differs(Cause::scale, "the design's multiplier and shift only come near the runtime's scale");
    } else if (!std::exchange(scale_refused_, true)) {
      fit_.obstacles.push_back(fmt::format("a scale is {} / 2^{}, and the design takes multiplier = {}, shift = {}",
                                           wanted.multiplier.str(), wanted.shift, multipliers.str(), shifts.str()));
    }
  }

  void fit_limits(const Conversion<Int128>& wanted, PerKey<Wide>& settings) {
    const Range out = contract_.out->range();
    const Range limits{wanted.clamp_min, wanted.clamp_max};
    const Wide offset = fit_.out_offset;
    const Range moved = limits + Range{offset, offset};
    settings[Key::zero_point] = wanted.zero_point + offset;
    if (!contract_[Key::zero_point].allows(settings[Key::zero_point])) {
      add_once(fit_.obstacles, fmt::format("the output's zero point is {}, and the design takes {}",
                                           settings[Key::zero_point].str(), contract_[Key::zero_point].range.str()));
    }
    settings[Key::clamp_min] = contract_[Key::clamp_min].range.nearest(moved.min);
    settings[Key::clamp_max] = contract_[Key::clamp_max].range.nearest(moved.max);
    const bool needs_relu = settings[Key::clamp_min] != moved.min && settings[Key::zero_point] == moved.min;
    const Conversion<> how{.zero_point = settings[Key::zero_point],
                           .relu = pick(Key::relu, {needs_relu}, settings),
                           .out_min = out.min,
                           .out_max = out.max,
                           .clamp_min = settings[Key::clamp_min],
                           .clamp_max = settings[Key::clamp_max]};
    const Range reached{lower_limit(how), upper_limit(how)};
    if (reached != moved) {
      add_once(fit_.obstacles, fmt::format("outputs are limited to {}, and the design's nearest limits are {}",
                                           moved.str(), reached.str()));
    }
    const Overflow overflow = pick(Key::overflow, {Overflow::saturate, Overflow::saturate_symmetric}, settings);
    if (overflow != Overflow::saturate) {
      differs(Cause::overflow, fmt::format("the design's overflow rule is {} and the runtime's saturate",
                                           overflow_names[static_cast<int>(overflow)]));
    }
  }

  const Contract& contract_;
  Fit& fit_;
  bool scale_refused_ = false;
};

Fit with_neutral_settings(const Layer& layer, const Contract& contract) {
  const Case neutral(contract);
  PerKey<Wide> settings;
  for (const Key key : setting_keys) settings[key] = neutral.at(key);
  Fit fit;
  fit.settings.assign(layer.channels(), settings);
  return fit;
}

}  // namespace

std::int64_t Fit::bias(const Lowering& lowering, const Product& product, std::int64_t channel) const {
  const std::int64_t own = lowering.layer().bias[channel];
  if (folded_zero == 0) return own;
  const std::vector<std::int64_t> weights = lowering.centred_weights(product, channel);
  return own - folded_zero * std::reduce(weights.begin(), weights.end());
}

Fit fit_sums(const Layer& layer, const Contract& contract) {
  Fit fit = with_neutral_settings(layer, contract);
  fit_x(layer, contract, fit);
  fit_w(layer, contract, fit);
  fit.sums = fit.obstacles.empty();
  return fit;
}

// The whole layer is tried on top of its sums. If that meets an obstacle, the sums alone are left, with the reason.
Fit fit_layer(const Lowering& lowering, const Range& sums, const Contract& contract, Observed observed) {
  const Layer& layer = lowering.layer();
  Fit summing = contract.multiplies ? fit_sums(layer, contract) : with_neutral_settings(layer, contract);
  if (!summing.obstacles.empty()) return summing;
  summing.sums = summing.sums && observed.raw;
  if (layer.conversions.empty() || !observed.out) {
    if (!summing.sums) summing.obstacles.emplace_back("only its sums can be compared, and the design gives none");
    return summing;
  }

  Fit whole = summing;
  if (contract.multiplies) {
    check_whole_sums(lowering, contract, whole);
  } else if (!contract[Key::acc].range.contains(sums)) {
    whole.obstacles.push_back(
        fmt::format("its sums are {}, and the design takes {}", sums.str(), contract[Key::acc].range.str()));
  }
  const Format& out = contract.out.value();
  if (out.bits == layer.y.type().bits) {
    whole.out_offset = static_cast<std::int64_t>(out.range().min - layer.y.type().range().min);
  }
  ConversionFitter fitter(contract, whole);
  for (std::size_t channel = 0; channel < whole.settings.size(); ++channel) {
    fitter.fit(layer.conversions[channel], whole.settings[channel]);
  }
  whole.outputs = whole.obstacles.empty();
  if (whole.outputs) return whole;
  summing.obstacles = std::move(whole.obstacles);
  return summing;
}

// An experiment: the runtime's own recipe is given the design's scale. If that leaves the runtime's output, the scale
// is not at fault. If it gives the design's, the scale alone is. Otherwise it took both.
Cause cause_of(const Layer& layer, const Fit& fit, std::int64_t channel, std::int64_t sum, std::int64_t output) {
  const PerKey<Wide>& settings = fit.settings[channel];
  Conversion<Int128> how = layer.conversions[channel];
  const Converted<Int128> wanted = convert<Int128>(sum, how);
  const bool saturates = settings[Key::overflow] == static_cast<int>(Overflow::saturate);
  if (!saturates && (wanted.pre_clip <= how.out_min || wanted.pre_clip > how.out_max)) return Cause::overflow;
  how.multiplier = round_shift(static_cast<Int128>(settings[Key::multiplier]),
                               static_cast<int>(settings[Key::shift]) - how.shift, Rounding::half_up);
  const Int128 with_scale = convert<Int128>(sum, how).out;
  if (with_scale == wanted.out) return Cause::rounding;
  return with_scale == output ? Cause::scale : Cause::scale_and_rounding;
}

}  // namespace bitexact
