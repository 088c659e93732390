// A hypothesis predicts what the design gives. It is believed only if it predicts every sample, right or wrong.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "tb/explain/evidence.hpp"
#include "tb/explain/failure.hpp"

namespace bitexact {

struct Hypothesis {
  FaultKind kind = FaultKind::unknown;
  std::string says;  // A sentence without its full stop.
  std::function<bool(const Sample&)> predicts;
  // The contract keys that say the same, if there are any.
  Value keys = Value::table();
};

using Hypotheses = std::vector<Hypothesis>;

// Standard contracts that differ in one respect, in order of preference. The evidence must outlive them.
[[nodiscard]] Hypotheses other_sum_contracts(const Evidence& evidence);
[[nodiscard]] Hypotheses other_conversion_contracts(const Evidence& evidence);

// Helpers for writing those.

[[nodiscard]] inline AccOverflow acc_rule(const Sample& sample) {
  return static_cast<AccOverflow>(static_cast<int>(sample.tile->at(Key::acc_overflow, sample.col)));
}

// The sum that the contract's accumulator makes of product(k).
template <class Product>
[[nodiscard]] Wide accumulated(const Evidence& evidence, const Sample& sample, const Operands& lane, Product product) {
  const Range& acc = evidence.contract[Key::acc].range;
  return accumulate(lane.bias, lane.terms(), evidence.contract.terms_per_beat, acc_rule(sample), acc.min, acc.max,
                    product);
}

// The design adds up operands that `change(lane, sample)` has changed.
template <class Change>
[[nodiscard]] auto with_operands(const Evidence& evidence, Change change) {
  return [&evidence, change](const Sample& sample) {
    Operands lane = sample.operands;
    change(lane, sample);
    return evidence.shows_sum(sample, accumulated(evidence, sample, lane, [&](int k) { return lane.product(k); }));
  };
}

// The design converts as `change(how, acc, sample)` has it.
template <class Change>
[[nodiscard]] auto with_conversion(const Evidence& evidence, Change change) {
  return [&evidence, change](const Sample& sample) {
    Conversion<> how = sample.how;
    Wide acc = sample.acc;
    change(how, acc, sample);
    return evidence.shows(sample, convert(acc, how));
  };
}

// Gives a setting of a conversion another value.
void set_setting(Conversion<>& how, Key key, const Wide& value);
// Gives x, w, a zero point of theirs or the bias the value change(old value).
void change_operands(Operands& lane, Key key, const std::function<Wide(const Wide&)>& change);

}  // namespace bitexact
