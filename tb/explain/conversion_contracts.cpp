// Other contracts for the conversion: another rounding, recipe, overflow rule, sign, scale, zero point or limit.
#include <set>

#include "golden/width.hpp"
#include "tb/explain/contract_list.hpp"

namespace bitexact {
namespace {

constexpr std::array<const char*, rounding_names.size()> rounding_sentences{
    "The dropped bits are cut off, which rounds down",
    "Inexact results round up",
    "Inexact results round towards zero",
    "Inexact results go to the odd neighbour",
    "Ties round up",
    "Ties round down",
    "Ties round away from zero",
    "Ties round towards zero",
    "Ties round to even"};
constexpr std::array<const char*, recipe_names.size()> recipe_sentences{
    "The product is rounded once", "The product is rounded once, with ties up",
    "The product is rounded twice: at 31 bits with ties up, then with ties away from zero",
    "The product is rounded twice, at 31 bits and at the end, with ties up both times", "The sum is scaled in float32"};
constexpr std::array<const char*, overflow_names.size()> overflow_sentences{"A result that is out of range saturates",
                                                                            "The lower limit is the upper one negated",
                                                                            "A result that is out of range wraps"};

void set_setting(Conversion<>& how, Key key, const Wide& value) {
  const auto number = static_cast<int>(value);
  switch (key) {
    case Key::multiplier: how.multiplier = value; break;
    case Key::shift: how.shift = number; break;
    case Key::zero_point: how.zero_point = value; break;
    case Key::clamp_min: how.clamp_min = value; break;
    case Key::clamp_max: how.clamp_max = value; break;
    case Key::relu: how.relu = number != 0; break;
    case Key::recipe: how.recipe = static_cast<Recipe>(number); break;
    case Key::rounding: how.rounding = static_cast<Rounding>(number); break;
    case Key::overflow: how.overflow = static_cast<Overflow>(number); break;
    default: throw std::logic_error("set_setting: not a setting of a conversion");
  }
}

class ConversionContracts : ContractList {
 public:
  using ContractList::ContractList;

  Hypotheses list() && {
    // Where a rounding and a recipe mean the same, the word that is nearer to the contract's comes first.
    if (is_exact_) add_roundings();
    add_recipes();
    if (!is_exact_) add_roundings();
    for (int rule = 0; rule < std::ssize(overflow_names); ++rule)
      add_constants(FaultKind::overflow, overflow_sentences.at(rule), {{Key::overflow, rule}});
    add_other_codes(Key::rounding, FaultKind::rounding);
    add_other_codes(Key::recipe, FaultKind::recipe);
    add_other_codes(Key::overflow, FaultKind::overflow);
    add_signs();
    add_scales();
    for (const Wide& zero : zero_points())
      add_constants(FaultKind::zero_point, fmt::format("The output's zero point is {}", zero),
                    {{Key::zero_point, zero}});
    add_limits();
    return std::move(list_);
  }

 private:
  static constexpr int exact = static_cast<int>(Recipe::exact);

  // The design converts as change(how, sample) has it.
  [[nodiscard]] Prediction with_conversion(const std::function<void(Conversion<>&, const Sample&)>& change) const {
    return [&evidence = evidence_, change](const Sample& sample) {
      Conversion<> how = sample.how;
      change(how, sample);
      return evidence.shows(sample, convert(sample.acc, how));
    };
  }

  void add_constants(FaultKind kind, std::string says, const Constants& constants) {
    const auto set_all = [constants](Conversion<>& how, const Sample&) {
      for (const auto& [key, value] : constants) set_setting(how, key, value);
    };
    add({.kind = kind, .says = std::move(says), .predicts = with_conversion(set_all)}, constants);
  }

  void add_roundings() {
    for (int rule = 0; rule < std::ssize(rounding_names); ++rule) {
      add_constants(is_exact_ ? FaultKind::rounding : FaultKind::recipe, rounding_sentences.at(rule),
                    {{Key::recipe, exact}, {Key::rounding, rule}});
    }
  }

  void add_recipes() {
    for (int recipe = 0; recipe < std::ssize(recipe_names); ++recipe) {
      if (recipe != exact) add_constants(FaultKind::recipe, recipe_sentences.at(recipe), {{Key::recipe, recipe}});
    }
  }

  // One code of a port selects another mode than its table says, or two are swapped.
  void add_other_codes(Key key, FaultKind kind) {
    const Field* field = evidence_.design.binding.find(key);
    if (field == nullptr || contract_[key].constant()) return;
    const Value* in_file = evidence_.design.document.at("contract").find(name_of(key));
    const bool has_table = in_file != nullptr && in_file->is(Value::Kind::table);
    const auto words = words_of(key);
    for (const int from : contract_[key].choices) {
      for (int to = 0; to < std::ssize(words); ++to) {
        const bool is_swap = contract_[key].allows(to);
        if (is_swap && to <= from) continue;
        const auto selected = [=](int choice) {
          if (choice == from) return to;
          return is_swap && choice == to ? from : choice;
        };
        const auto select = [=](Conversion<>& how, const Sample& sample) {
          set_setting(how, key, selected(static_cast<int>(sample.tile->at(key, sample.col))));
        };
        Value codes = Value::table();
        for (const int choice : contract_[key].choices) codes.set(words[selected(choice)], field->codes.at(choice));
        list_.push_back({.kind = kind,
                         .says = fmt::format("The code for {} = {} selects {}{}", name_of(key), words[from], words[to],
                                             is_swap ? ", and the other way round" : ""),
                         .predicts = with_conversion(select),
                         .keys = has_table ? Value::table({{name_of(key), codes}}) : Value::table()});
      }
    }
  }

  void add_signs() {
    add_other_sign(Key::acc, [&](const Format& type) -> Prediction {
      return [&evidence = evidence_, type](const Sample& sample) {
        return evidence.shows(sample, convert(type.wrap(sample.acc), sample.how));
      };
    });
    for (const Key key : {Key::multiplier, Key::zero_point, Key::clamp_min, Key::clamp_max}) {
      add_other_sign(key, [&](const Format& type) {
        return with_conversion([=](Conversion<>& how, const Sample& sample) {
          set_setting(how, key, type.wrap(sample.tile->at(key, sample.col)));
        });
      });
    }
    const Format out = contract_.out.value();
    add_output_type(FaultKind::signedness, {out.bits, !out.is_signed});
  }

  void add_output_type(FaultKind kind, const Format& type) {
    const auto set_limits = [limits = type.range()](Conversion<>& how, const Sample&) {
      if (how.clamp_min == how.out_min) how.clamp_min = limits.min;
      if (how.clamp_max == how.out_max) how.clamp_max = limits.max;
      how.out_min = limits.min;
      how.out_max = limits.max;
    };
    list_.push_back({.kind = kind,
                     .says = fmt::format("The output has the limits of {}", type.name()),
                     .predicts = with_conversion(set_limits),
                     .keys = Value::table({{"out", type.name()}})});
  }

  // What a sample shows of round(acc * scale), if no limit can have changed it.
  [[nodiscard]] std::optional<Wide> scaled_in(const Sample& sample, const Range& outputs) const {
    if (const auto& pre_clip = sample.observed(Result::pre_clip)) return *pre_clip - sample.how.zero_point;
    const auto& out = sample.observed(Result::out);
    const Range inside = intersection(outputs, {lower_limit(sample.how), upper_limit(sample.how)});
    return out && *out > inside.min && *out < inside.max ? std::optional(*out - sample.how.zero_point) : std::nullopt;
  }

  [[nodiscard]] Range outputs_seen() const {
    std::optional<Range> range;
    for (const Sample& sample : evidence_.samples) {
      if (const auto& out = sample.observed(Result::out)) widen(range, Range{*out, *out});
    }
    return range.value_or(contract_.out.value().range());
  }

  // The contract's, and then, if that is built in, the others by their distance from it.
  [[nodiscard]] std::vector<int> shifts_to_try() const {
    constexpr int least_shift = -16, greatest_shift = 255;
    const int declared = static_cast<int>(contract_[Key::shift].range.min);
    std::vector<int> shifts{declared};
    if (!contract_[Key::shift].constant()) return shifts;
    const int product_bits =
        bit_length(raw_range(contract_).largest_magnitude() * contract_[Key::multiplier].range.largest_magnitude());
    for (int distance = 1; distance <= std::max(product_bits, declared) + 8; ++distance) {
      for (const int shift : {declared - distance, declared + distance}) {
        if (shift >= least_shift && shift <= std::min(product_bits + 1, greatest_shift)) shifts.push_back(shift);
      }
    }
    return shifts;
  }

  void add_scales() {
    constexpr int small_multipliers = 32;
    const std::vector<int> shifts = shifts_to_try();
    for (const int shift : std::span(shifts).subspan(1))
      add_constants(FaultKind::shift, fmt::format("The shift is {}, not {}", shift, shifts[0]), {{Key::shift, shift}});
    if (!contract_[Key::multiplier].constant()) return;
    // Few different outputs say little about the scale, so the small multipliers are simply tried.
    for (int multiplier = 1; multiplier <= small_multipliers; ++multiplier)
      add_constants(FaultKind::shift, fmt::format("The multiplier is {}", multiplier), {{Key::multiplier, multiplier}});
    add_measured_scales(shifts);
  }

  // For each shift, the multipliers that the samples leave, if those are few. An even one would repeat a smaller shift.
  void add_measured_scales(std::vector<int> shifts) {
    constexpr std::size_t most_scales = 64;
    constexpr int most_multipliers = 32;
    const int declared = shifts[0];
    const std::size_t limit = list_.size() + most_scales;
    const std::vector<Scaled> samples = scaled_samples();
    std::sort(shifts.begin() + 1, shifts.end());
    for (const int shift : shifts) {
      const Range multipliers = multipliers_for(samples, shift - declared);
      if (multipliers.empty() || multipliers.count() > most_multipliers) continue;
      for (Wide multiplier = multipliers.min; multiplier <= multipliers.max && list_.size() < limit; multiplier += 1) {
        if (shift == declared) {
          add_constants(FaultKind::shift, fmt::format("The multiplier is {}", multiplier),
                        {{Key::multiplier, multiplier}});
        } else if ((multiplier & 1) != 0) {
          add_constants(FaultKind::shift, fmt::format("The multiplier is {} and the shift {}", multiplier, shift),
                        {{Key::multiplier, multiplier}, {Key::shift, shift}});
        }
      }
    }
  }

  struct Scaled {
    const Sample* sample = nullptr;
    Wide value;
  };

  // Those that show the scale, the smallest first.
  [[nodiscard]] std::vector<Scaled> scaled_samples() const {
    const Range outputs = outputs_seen();
    std::vector<Scaled> samples;
    for (const Sample& sample : evidence_.samples) {
      if (const auto value = scaled_in(sample, outputs); value && sample.acc != 0)
        samples.push_back({.sample = &sample, .value = *value});
    }
    std::ranges::sort(samples, {},
                      [](const Scaled& one) { return bit_length(one.sample->acc) - one.sample->how.shift; });
    return samples;
  }

  // The multipliers that are within one output step of the samples, from the smallest sums up until none is left:
  // larger sums may have wrapped.
  [[nodiscard]] static Range multipliers_for(const std::vector<Scaled>& samples, int further_shift) {
    constexpr std::size_t most_looked_at = 200;
    std::optional<Range> fitting;
    for (std::size_t i = 0; i < samples.size(); i += samples.size() / most_looked_at + 1) {
      const Wide& acc = samples[i].sample->acc;
      const Wide scaled = samples[i].value * acc.sign();
      const int shift = samples[i].sample->how.shift + further_shift;
      const Range allowed{.min = ceil_div(round_shift(scaled - 1, -shift, Rounding::ceil), magnitude(acc)),
                          .max = floor_div(round_shift(scaled + 1, -shift, Rounding::floor), magnitude(acc))};
      if (fitting && intersection(*fitting, allowed).empty()) break;
      fitting = intersection(fitting.value_or(allowed), allowed);
    }
    return fitting.value_or(Range{.min = 1, .max = 0});
  }

  [[nodiscard]] std::vector<Wide> zero_points() const {
    if (!contract_[Key::zero_point].constant()) return {};
    Guesses at_zero, anywhere;
    for (const Sample& sample : evidence_.samples) {
      const auto& seen =
          sample.observed(Result::pre_clip) ? sample.observed(Result::pre_clip) : sample.observed(Result::out);
      if (seen && sample.wrong_output)
        (sample.acc == 0 ? at_zero : anywhere).add(*seen - rescale(sample.acc, sample.how));
    }
    std::vector<Wide> values = at_zero.likeliest();
    for (const Wide& value : anywhere.likeliest()) {
      if (std::ranges::count(values, value) == 0) values.push_back(value);
    }
    return values;
  }

  void add_limits() {
    add_constants(FaultKind::clamp, "A ReLU is always applied", {{Key::relu, 1}});
    add_constants(FaultKind::clamp, "No ReLU is applied", {{Key::relu, 0}});
    const Format out = contract_.out.value();
    const Range seen = outputs_seen();
    const Range type = out.range();
    const Field* field = evidence_.design.binding.find(Result::out);
    for (int bits = field != nullptr ? std::min(field->width, 128) : 1; bits >= 2; --bits) {
      if (bits != out.bits) add_output_type(FaultKind::overflow, {bits, out.is_signed});
    }
    // Where outputs wrap, a clamp is not at an end of what was seen, but wrong values still pile up on it.
    Guesses piles;
    for (const Sample& sample : evidence_.samples) {
      if (sample.wrong_output && sample.observed(Result::out)) piles.add(sample.observed(Result::out).value());
    }
    const auto with_piles = [&](std::set<Wide> limits) {
      for (const Wide& pile : piles.likeliest()) limits.insert(pile);
      return limits;
    };
    for (const Wide& low : with_piles({seen.min, type.min}))
      add_constants(FaultKind::clamp,
                    low == type.min ? "There is no lower clamp" : fmt::format("The lower limit is {}", low),
                    {{Key::clamp_min, low}});
    for (const Wide& high : with_piles({seen.max, type.max}))
      add_constants(FaultKind::clamp,
                    high == type.max ? "There is no upper clamp" : fmt::format("The upper limit is {}", high),
                    {{Key::clamp_max, high}});
    for (const Range& limits : {seen, type}) {
      add_constants(FaultKind::clamp, fmt::format("The limits are {} and {}", limits.min, limits.max),
                    {{Key::clamp_min, limits.min}, {Key::clamp_max, limits.max}});
    }
  }

  const bool is_exact_ = contract_[Key::recipe].allows(exact);
};

}  // namespace

Hypotheses other_conversion_contracts(const Evidence& evidence) { return ConversionContracts(evidence).list(); }

}  // namespace bitexact
