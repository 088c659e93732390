// Hypotheses of the form "the design is right under a contract that differs in this one respect".
#include <set>

#include "golden/width.hpp"
#include "tb/explain/hypothesis.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_guesses = 6;  // Of a constant that is read off the samples.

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

// Tallies the values that samples suggest for a constant.
class Guesses {
 public:
  void add(const Wide& value) { ++counts_[value]; }
  [[nodiscard]] std::vector<Wide> likeliest() const {
    std::vector<Wide> values;
    for (const auto& [value, count] : counts_) values.push_back(value);
    std::ranges::stable_sort(values, std::greater(), [&](const Wide& value) { return counts_.at(value); });
    values.resize(std::min(values.size(), most_guesses));
    return values;
  }

 private:
  std::map<Wide, int> counts_;
};

class Lister {
 public:
  explicit Lister(const Evidence& evidence) : evidence_(evidence), contract_(evidence.contract) {}

  Hypotheses sums() {
    add_accumulators();
    for (const Key key : {Key::x, Key::w, Key::bias, Key::x_zero, Key::w_zero}) {
      add_other_sign(key, [&](const Format& type) {
        return with_operands(evidence_, [=](Operands& lane, const Sample&) {
          change_operands(lane, key, [&](const Wide& value) { return type.wrap(value); });
        });
      });
    }
    for (const Key key : {Key::bias, Key::x_zero, Key::w_zero}) {
      if (!contract_[key].constant()) continue;
      for (const Wide& value : sum_constants(key)) {
        add(key == Key::bias ? FaultKind::bias : FaultKind::zero_point,
            fmt::format("The design uses {} = {}", name_of(key), value), {{key, value}},
            with_operands(evidence_, [=](Operands& lane, const Sample&) {
              change_operands(lane, key, [&](const Wide&) { return value; });
            }));
      }
    }
    return std::move(list_);
  }

  Hypotheses conversions() {
    add_roundings();
    for (int rule = 0; rule < std::ssize(overflow_names); ++rule)
      add_constants(FaultKind::overflow, overflow_sentences.at(rule), {{Key::overflow, rule}});
    add_other_codes();
    add_signs();
    add_scales();
    for (const Wide& zero : zero_points())
      add_constants(FaultKind::zero_point, fmt::format("The output's zero point is {}", zero),
                    {{Key::zero_point, zero}});
    add_limits();
    return std::move(list_);
  }

 private:
  using Constants = std::vector<std::pair<Key, Wide>>;

  // A key that a port carries cannot be given another constant: that would change the stimulus, not the arithmetic.
  void add(FaultKind kind, std::string says, const Constants& constants, std::function<bool(const Sample&)> predicts,
           Value keys = Value::table()) {
    bool expressible = true, differs = !keys.entries().empty();
    for (const auto& [key, value] : constants) {
      if (contract_[key].range == Range{value, value}) continue;
      differs = true;
      expressible &= evidence_.design.binding.find(key) == nullptr;
      keys.set(name_of(key), key == Key::relu ? Value(value != 0)
                             : is_choice(key) ? Value(words_of(key)[static_cast<int>(value)])
                                              : Value(value));
    }
    if (differs) list_.push_back({kind, std::move(says), std::move(predicts), expressible ? keys : Value::table()});
  }

  void add_constants(FaultKind kind, std::string says, const Constants& constants) {
    add(kind, std::move(says), constants,
        with_conversion(evidence_, [constants](Conversion<>& how, Wide&, const Sample&) {
          for (const auto& [key, value] : constants) set_setting(how, key, value);
        }));
  }

  template <class Predictor>
  void add_other_sign(Key key, Predictor predictor) {
    const Domain& domain = contract_[key];
    const Field* field = evidence_.design.binding.find(key);
    if (field == nullptr || field->mapped() || domain.constant()) return;
    const Format type{domain.range == domain.format.range() ? domain.format.bits : field->width,
                      !domain.format.is_signed};
    if (type.range().contains(domain.range)) return;
    const std::string says = fmt::format("'{}' is read as {}", name_of(key), type.is_signed ? "signed" : "unsigned");
    list_.push_back(
        {FaultKind::signedness, says, predictor(type),
         domain.range == domain.format.range() ? Value::table({{name_of(key), type.name()}}) : Value::table()});
  }

  void add_accumulators() {
    const Format declared = contract_[Key::acc].format;
    const int needed = sum_width(contract_).tight_bits();
    // One that never overflows shows no width, so that of its port is the best guess.
    const Field* raw = evidence_.design.binding.find(Result::raw);
    const Format roomy{std::min(128, raw != nullptr ? raw->width : std::max(needed, declared.bits)),
                       declared.is_signed};
    if (roomy.range().contains(sum_width(contract_).sums)) {
      add(FaultKind::acc_width, "The accumulator holds every sum",
          {{Key::acc_overflow, static_cast<int>(AccOverflow::never)}}, accumulator({}, AccOverflow::never),
          declared.bits < needed ? Value::table({{"acc", roomy.name()}}) : Value::table());
    }
    std::vector<Format> types{declared};
    for (int bits = std::min(128, std::max(needed, declared.bits)); bits >= 2; --bits) {
      if (bits != declared.bits) types.push_back({bits, declared.is_signed});
    }
    types.push_back({declared.bits, !declared.is_signed});
    for (const Format& type : types) {
      for (const AccOverflow rule : {AccOverflow::wrap, AccOverflow::saturate}) {
        const bool same_type = type.range() == declared.range();
        if (same_type && contract_[Key::acc_overflow].choices == std::vector{static_cast<int>(rule)}) continue;
        const bool expects_true_sum = contract_[Key::acc_overflow].allows(static_cast<int>(AccOverflow::never));
        FaultKind kind = type.is_signed != declared.is_signed ? FaultKind::signedness
                         : same_type && !expects_true_sum     ? FaultKind::overflow
                                                              : FaultKind::acc_width;
        add(kind,
            fmt::format(
                "The {} {} at {} {}bits{}", raw != nullptr ? "accumulator" : "sum",
                rule == AccOverflow::wrap ? "wraps" : "saturates", type.bits, type.is_signed ? "" : "unsigned ",
                expects_true_sum && needed > type.bits ? fmt::format(", and this contract needs {}", needed) : ""),
            {{Key::acc_overflow, static_cast<int>(rule)}}, accumulator(type.range(), rule),
            Value::table({{"acc", type.name()}}));
      }
    }
  }

  [[nodiscard]] std::function<bool(const Sample&)> accumulator(const Range& range, AccOverflow rule) const {
    return [&evidence = evidence_, range, rule](const Sample& sample) {
      const Operands& lane = sample.operands;
      const Wide sum = accumulate(lane.bias, lane.terms(), evidence.contract.terms_per_beat, rule, range.min, range.max,
                                  [&](int k) { return lane.product(k); });
      // The port shows the same bits for either signedness; only the conversion tells them apart.
      const bool other_sign =
          rule != AccOverflow::never && (range.min < 0) != evidence.contract[Key::acc].format.is_signed;
      return evidence.shows_sum(sample, sum) &&
             !(other_sign && evidence.contract.out && !evidence.shows(sample, convert(sum, sample.how)));
    };
  }

  // The error of a sum is linear in each of these. Where it is not seen, the usual values are tried.
  [[nodiscard]] std::vector<Wide> sum_constants(Key key) const {
    const Wide& declared = contract_[key].range.min;
    Guesses guesses;
    for (const Sample& sample : evidence_.samples) {
      if (!sample.wrong_raw) continue;
      Int128 slope = key == Key::bias ? 1 : 0;
      const Operands& lane = sample.operands;
      for (int k = 0; k < lane.terms() && key != Key::bias; ++k)
        slope -= key == Key::x_zero ? lane.w[k] - lane.w_zero : lane.x[k] - lane.x_zero;
      if (slope != 0 && (sample.acc - sample.sum) % slope == 0)
        guesses.add(declared + (sample.acc - sample.sum) / slope);
    }
    if (evidence_.sees_raw()) return guesses.likeliest();
    const Wide half = power_of_two(contract_[key == Key::w_zero ? Key::w : Key::x].format.bits - 1);
    return {0, -declared, declared - 1, declared + 1, half, -half};
  }

  void add_roundings() {
    const auto exact = static_cast<int>(Recipe::exact);
    const bool is_exact = contract_[Key::recipe].allows(exact);
    // Where two mean the same, the word that is nearer to the contract's comes first.
    for (const bool roundings : {is_exact, !is_exact}) {
      for (int value = roundings ? 0 : 1; value < std::ssize(words_of(roundings ? Key::rounding : Key::recipe));
           ++value) {
        if (!roundings) {
          add_constants(FaultKind::recipe, recipe_sentences.at(value), {{Key::recipe, value}});
        } else {
          add_constants(is_exact ? FaultKind::rounding : FaultKind::recipe, rounding_sentences.at(value),
                        {{Key::recipe, exact}, {Key::rounding, value}});
        }
      }
    }
  }

  // One code of a port selects another mode than its table says, or two are swapped.
  void add_other_codes() {
    for (const Key key : {Key::rounding, Key::recipe, Key::overflow}) {
      const Field* field = evidence_.design.binding.find(key);
      if (field == nullptr || contract_[key].constant()) continue;
      const Value* in_file = evidence_.design.document.at("contract").find(name_of(key));
      for (const int from : contract_[key].choices) {
        for (int to = 0; to < std::ssize(words_of(key)); ++to) {
          const bool swapped = contract_[key].allows(to);
          if (swapped && to <= from) continue;
          const auto mapped = [=](int choice) { return choice == from ? to : swapped && choice == to ? from : choice; };
          Value table = Value::table();
          for (const int choice : contract_[key].choices)
            table.set(words_of(key)[mapped(choice)], field->codes.at(choice));
          list_.push_back({key == Key::rounding ? FaultKind::rounding
                           : key == Key::recipe ? FaultKind::recipe
                                                : FaultKind::overflow,
                           fmt::format("The code for {} = {} selects {}{}", name_of(key), words_of(key)[from],
                                       words_of(key)[to], swapped ? ", and the other way round" : ""),
                           with_conversion(evidence_,
                                           [=](Conversion<>& how, Wide&, const Sample& sample) {
                                             set_setting(how, key,
                                                         mapped(static_cast<int>(sample.tile->at(key, sample.col))));
                                           }),
                           in_file != nullptr && in_file->is(Value::Kind::table) ? Value::table({{name_of(key), table}})
                                                                                 : Value::table()});
        }
      }
    }
  }

  void add_signs() {
    add_other_sign(Key::acc, [&](const Format& type) {
      return with_conversion(evidence_, [=](Conversion<>&, Wide& acc, const Sample&) { acc = type.wrap(acc); });
    });
    for (const Key key : {Key::multiplier, Key::zero_point, Key::clamp_min, Key::clamp_max}) {
      add_other_sign(key, [&](const Format& type) {
        return with_conversion(evidence_, [=](Conversion<>& how, Wide&, const Sample& sample) {
          set_setting(how, key, type.wrap(sample.tile->at(key, sample.col)));
        });
      });
    }
    const Format out = contract_.out.value();
    add_output_type(FaultKind::signedness, {out.bits, !out.is_signed});
  }

  void add_output_type(FaultKind kind, const Format& type) {
    list_.push_back({kind, fmt::format("The output has the limits of {}", type.name()),
                     with_conversion(evidence_,
                                     [limits = type.range()](Conversion<>& how, Wide&, const Sample&) {
                                       if (how.clamp_min == how.out_min) how.clamp_min = limits.min;
                                       if (how.clamp_max == how.out_max) how.clamp_max = limits.max;
                                       how.out_min = limits.min;
                                       how.out_max = limits.max;
                                     }),
                     Value::table({{"out", type.name()}})});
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

  void add_scales() {
    const int product_bits =
        bit_length(raw_range(contract_).largest_magnitude() * contract_[Key::multiplier].range.largest_magnitude());
    const bool shift_fixed = contract_[Key::shift].constant();
    const int declared = static_cast<int>(contract_[Key::shift].range.min);
    std::vector<int> shifts{declared};
    for (int distance = 1; distance <= std::max(product_bits, declared) + 8 && shift_fixed; ++distance) {
      for (const int shift : {declared - distance, declared + distance}) {
        if (shift >= -16 && shift <= std::min(product_bits + 1, 255)) shifts.push_back(shift);
      }
    }
    for (const int shift : shifts) {
      if (shift_fixed)
        add_constants(FaultKind::shift, fmt::format("The shift is {}, not {}", shift, declared), {{Key::shift, shift}});
    }
    if (!contract_[Key::multiplier].constant()) return;
    // Few different outputs say little about the scale, so the small multipliers are simply tried.
    constexpr int small_multipliers = 32;
    for (int multiplier = 1; multiplier <= small_multipliers; ++multiplier) {
      add_constants(FaultKind::shift, fmt::format("The multiplier is {}", multiplier), {{Key::multiplier, multiplier}});
    }
    constexpr std::size_t most_scales = 64;
    const std::size_t limit = list_.size() + most_scales;
    std::ranges::sort(shifts.begin() + 1, shifts.end());
    for (const int shift : shifts) {
      const Range multipliers = multipliers_for(shift - declared);
      for (Wide multiplier = multipliers.min;
           multiplier <= multipliers.max && multipliers.count() <= 32 && list_.size() < limit; multiplier += 1) {
        if (shift != declared && (multiplier & 1) == 0) continue;
        Constants constants{{Key::multiplier, multiplier}};
        if (shift_fixed) constants.emplace_back(Key::shift, shift);
        add_constants(FaultKind::shift,
                      fmt::format("The multiplier is {}{}", multiplier,
                                  shift != declared ? fmt::format(" and the shift {}", shift) : ""),
                      constants);
      }
    }
  }

  // The multipliers that are within one output step of the samples, from the smallest sums up until none is left:
  // larger sums may have wrapped.
  [[nodiscard]] Range multipliers_for(int further_shift) {
    if (by_size_.empty()) {
      const Range outputs = outputs_seen();
      for (const Sample& sample : evidence_.samples) {
        if (const auto scaled = scaled_in(sample, outputs); scaled && sample.acc != 0)
          by_size_.emplace_back(&sample, *scaled);
      }
      std::ranges::sort(by_size_, {},
                        [](const auto& entry) { return bit_length(entry.first->acc) - entry.first->how.shift; });
    }
    std::optional<Range> fitting;
    constexpr std::size_t most_looked_at = 200;
    for (std::size_t i = 0; i < by_size_.size(); i += by_size_.size() / most_looked_at + 1) {
      const auto& [sample, scaled] = by_size_[i];
      const auto end = [&, &sample = sample, &scaled = scaled](int side, Rounding rounding) {
        return round_shift(scaled * sample->acc.sign() + side, -(sample->how.shift + further_shift), rounding);
      };
      const Range allowed{ceil_div(end(-1, Rounding::ceil), magnitude(sample->acc)),
                          floor_div(end(1, Rounding::floor), magnitude(sample->acc))};
      if (fitting && intersection(*fitting, allowed).empty()) break;
      fitting = intersection(fitting.value_or(allowed), allowed);
    }
    return fitting.value_or(Range{1, 0});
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
    const Range seen = outputs_seen(), type = out.range();
    const Field* field = evidence_.design.binding.find(Result::out);
    const auto add_types = [&](FaultKind kind) {
      for (int bits = field != nullptr ? std::min(field->width, 128) : 1; bits >= 2; --bits) {
        if (bits != out.bits) add_output_type(kind, {bits, out.is_signed});
      }
    };
    add_types(FaultKind::overflow);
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

  const Evidence& evidence_;
  const Contract& contract_;
  Hypotheses list_;
  std::vector<std::pair<const Sample*, Wide>> by_size_;
};

}  // namespace

Hypotheses other_sum_contracts(const Evidence& evidence) { return Lister(evidence).sums(); }
Hypotheses other_conversion_contracts(const Evidence& evidence) { return Lister(evidence).conversions(); }

}  // namespace bitexact
