#include "tb/formal/specification.hpp"

namespace bitexact::formal {
namespace {

template <class Choice>
Word code_of(Choice choice) {
  return constant(static_cast<int>(choice));
}

// One lane's conversion, step by step as docs/numerics.md defines it.
class Specification {
 public:
  Specification(Logic& logic, const Contract& contract, const AnyCase& tile, int lane)
      : logic_(logic), contract_(contract), tile_(tile), lane_(lane) {}

  Word pre_clip() { return add(logic_, rescale(), value(Key::zero_point)); }
  Word out(const Word& pre_clip) { return wrapped(limit(pre_clip), contract_.out.value()); }

 private:
  [[nodiscard]] const Word& value(Key key) const {
    return tile_.at(key, key == Key::acc ? lane_ : lane_ % contract_.cols);
  }

  template <class Choice>
  Bit is(Key key, Choice choice) {
    return contract_[key].allows(static_cast<int>(choice)) ? equal(logic_, value(key), code_of(choice)) : no;
  }

  // The lowest bit that is kept, where `dropped` has a 1 for each that is not.
  Word step_of(const Word& dropped) {
    return bitwise_and(logic_, inverse(dropped), inverse(shifted(inverse(dropped), 1)));
  }

  // Whether the value, without its dropped bits, goes up by a step.
  Bit rounds_up(const Word& number, const Word& dropped, const Word& rounding) {
    const Word rest = bitwise_and(logic_, number, dropped), step = step_of(dropped), twice_rest = shifted(rest, 1);
    const Bit inexact = any(logic_, rest), above = less(logic_, step, twice_rest),
              tie = equal(logic_, step, twice_rest);
    const Bit negative = sign_of(number), odd = any(logic_, bitwise_and(logic_, number, step));
    const auto nearest = [&](Bit tie_goes_up) { return logic_.either(above, logic_.both(tie, tie_goes_up)); };
    Bit up = no;
    const auto rule = [&](Rounding name, Bit condition) {
      up = logic_.choose(equal(logic_, rounding, code_of(name)), condition, up);
    };
    rule(Rounding::ceil, inexact);
    rule(Rounding::trunc, logic_.both(inexact, negative));
    rule(Rounding::odd, logic_.both(inexact, inverse(odd)));
    rule(Rounding::half_up, nearest(yes));
    rule(Rounding::half_down, nearest(no));
    rule(Rounding::half_away, nearest(inverse(negative)));
    rule(Rounding::half_zero, nearest(negative));
    rule(Rounding::half_even, nearest(odd));
    return up;
  }

  // number / 2^places, for places from 0 to `most`.
  Word round(const Word& number, const Word& places, int most, const Word& rounding) {
    const Word dropped = inverse(shift_left(logic_, {yes}, places, most + 1));
    return add(logic_, shift_right(logic_, number, places), {no},
               rounds_up(number, wrapped(dropped, {most + 1, false}), rounding));
  }

  Word float32_digits_of(const Word& number) {
    Word dropped = shifted(negated_if(logic_, sign_of(number), number), -float32_digits);
    dropped.back() = no;
    for (std::size_t i = dropped.size() - 1; i-- > 0;) dropped[i] = logic_.either(dropped[i], dropped[i + 1]);
    const Bit up = rounds_up(number, dropped, code_of(Rounding::half_even));
    return add(logic_, bitwise_and(logic_, number, inverse(dropped)), bitwise_and(logic_, step_of(dropped), {up}));
  }

  Word product(Bit in_float32) {
    const auto narrowed = [&](const Word& number) {
      return in_float32 == no ? number : choose(logic_, in_float32, float32_digits_of(number), number);
    };
    const auto range = [&](Key key) {
      const Range& all = contract_[key].range;
      return in_float32 == no ? all : hull(all, {to_float32_digits(all.min), to_float32_digits(all.max)});
    };
    const auto operand = [&](Key key) { return wrapped(narrowed(value(key)), Format::narrowest_for(range(key))); };
    const Word acc = operand(Key::acc), multiplier = operand(Key::multiplier);
    return narrowed(multiply(logic_, acc, multiplier, range(Key::acc) * range(Key::multiplier)));
  }

  Word rescale() {
    const Bit in_float32 = is(Key::recipe, Recipe::float32), away = is(Key::recipe, Recipe::double_away);
    const Word first = constant(first_rounding_shift), half_up = code_of(Rounding::half_up);
    const Bit twice =
        logic_.both(logic_.either(away, is(Key::recipe, Recipe::double_up)), less(logic_, first, value(Key::shift)));
    Word number = product(in_float32);
    number = choose(logic_, twice, round(number, first, first_rounding_shift, half_up), number);
    const Word places = choose(logic_, twice, subtract(logic_, value(Key::shift), first), value(Key::shift));

    Word rounding = choose(logic_, logic_.both(twice, away), code_of(Rounding::half_away), half_up);
    rounding = choose(logic_, in_float32, code_of(Rounding::half_even), rounding);
    rounding = choose(logic_, is(Key::recipe, Recipe::exact), value(Key::rounding), rounding);

    // Where the shift can be negative, both the number and its divisor get as many more factors of 2.
    const Range& shifts = contract_[Key::shift].range;
    const int extra = std::max(0, -static_cast<int>(shifts.min)), most = static_cast<int>(shifts.max) + extra;
    return round(shifted(number, extra),
                 wrapped(add(logic_, places, constant(extra)), Format::narrowest_for({0, most})), most, rounding);
  }

  Word limit(Word number) {
    const Range limits = contract_.out.value().range();
    const auto at_least = [&](Bit applies, const Word& bound) {
      number = choose(logic_, logic_.both(applies, less(logic_, number, bound)), bound, number);
    };
    const auto at_most = [&](Bit applies, const Word& bound) {
      number = choose(logic_, logic_.both(applies, less(logic_, bound, number)), bound, number);
    };
    at_least(is(Key::relu, true), value(Key::zero_point));
    at_least(inverse(equal(logic_, value(Key::clamp_min), constant(limits.min))), value(Key::clamp_min));
    at_most(inverse(equal(logic_, value(Key::clamp_max), constant(limits.max))), value(Key::clamp_max));
    const Bit saturates = inverse(is(Key::overflow, Overflow::wrap));
    at_least(saturates, choose(logic_, is(Key::overflow, Overflow::saturate_symmetric),
                               constant(std::max(limits.min, -limits.max)), constant(limits.min)));
    at_most(saturates, constant(limits.max));
    return number;
  }

  Logic& logic_;
  const Contract& contract_;
  const AnyCase& tile_;
  int lane_;
};

}  // namespace

Word any_value(Logic& logic, const Domain& domain) {
  const Wide count = domain.choices.empty() ? domain.range.count() : Wide{domain.choices.size()};
  const Word index = new_unsigned(logic, bit_length(count - 1));
  Word value = constant(domain.range.min);
  if (domain.choices.empty()) {
    value = add(logic, value, bitwise_and(logic, index, {less(logic, index, constant(count))}));
  } else {
    for (std::size_t i = 1; i < domain.choices.size(); ++i)
      value = choose(logic, equal(logic, index, constant(i)), constant(domain.choices[i]), value);
  }
  return wrapped(value, Format::narrowest_for(domain.range));
}

AnyCase::AnyCase(Logic& logic, const Contract& contract, bool ordered_clamps) {
  for (const Key key : std::span(all_keys).subspan(static_cast<int>(Key::acc))) {
    for (int i = 0; i < contract.values_per_case(key); ++i) values[key].push_back(any_value(logic, contract[key]));
  }
  if (!ordered_clamps) return;
  // Clamps that cross become the widest pair.
  std::vector<Word>&low = values[Key::clamp_min], &high = values[Key::clamp_max];
  Word crossed;
  for (int col = 0; col < contract.cols; ++col)
    crossed.push_back(less(logic, at(Key::clamp_max, col), at(Key::clamp_min, col)));
  if (low.size() != high.size()) crossed = {any(logic, crossed)};
  for (std::size_t col = 0; col < low.size(); ++col)
    low[col] = choose(logic, bit_at(crossed, col), constant(contract[Key::clamp_min].range.min), low[col]);
  for (std::size_t col = 0; col < high.size(); ++col)
    high[col] = choose(logic, bit_at(crossed, col), constant(contract[Key::clamp_max].range.max), high[col]);
}

Case AnyCase::under(const Logic& logic, const Contract& contract, const Assignment& assignment) const {
  Case tile(contract);
  for (const Key key : all_keys) {
    for (std::size_t i = 0; i < values[key].size(); ++i)
      tile.values[key][i] = value_of(logic, values[key][i], assignment);
  }
  return tile;
}

Word specified_pre_clip(Logic& logic, const Contract& contract, const AnyCase& tile, int lane) {
  return Specification(logic, contract, tile, lane).pre_clip();
}

Word specified_out(Logic& logic, const Contract& contract, const AnyCase& tile, int lane, const Word& pre_clip) {
  return Specification(logic, contract, tile, lane).out(pre_clip);
}

}  // namespace bitexact::formal
