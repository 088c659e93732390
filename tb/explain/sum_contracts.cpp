// Other contracts for the sums: another accumulator, sign, bias or zero point of an operand.
#include "golden/width.hpp"
#include "tb/explain/contract_list.hpp"

namespace bitexact {
namespace {

constexpr int widest_accumulator = 128;

using OperandChange = std::function<Wide(const Wide&)>;

// Gives x, w, a zero point of theirs or the bias the value change(old value).
void change_operands(Operands& lane, Key key, const OperandChange& change) {
  const auto change_all = [&](std::span<Int128> values) {
    for (Int128& value : values) value = static_cast<Int128>(change(value));
  };
  switch (key) {
    case Key::x: change_all(lane.x); break;
    case Key::w: change_all(lane.w); break;
    case Key::x_zero: change_all({&lane.x_zero, 1}); break;
    case Key::w_zero: change_all({&lane.w_zero, 1}); break;
    case Key::bias: lane.bias = change(lane.bias); break;
    default: throw std::logic_error("change_operands: not an input of a sum");
  }
}

Wide accumulated(const Contract& contract, const Operands& lane, const Range& range, AccOverflow rule) {
  return accumulate(lane.bias, lane.terms(), contract.terms_per_beat, rule, range.min, range.max,
                    [&](int k) { return lane.product(k); });
}

class SumContracts : ContractList {
 public:
  using ContractList::ContractList;

  Hypotheses list() && {
    add_roomy_accumulator();
    add_overflowing_accumulators();
    for (const Key key : {Key::x, Key::w, Key::bias, Key::x_zero, Key::w_zero}) {
      add_other_sign(key, [&](const Format& type) {
        return with_operand(key, [type](const Wide& value) { return type.wrap(value); });
      });
    }
    for (const Key key : {Key::bias, Key::x_zero, Key::w_zero}) {
      if (!contract_[key].constant()) continue;
      for (const Wide& value : sum_constants(key)) {
        add({.kind = key == Key::bias ? FaultKind::bias : FaultKind::zero_point,
             .says = fmt::format("The design uses {} = {}", name_of(key), value),
             .predicts = with_operand(key, [value](const Wide&) { return value; })},
            {{key, value}});
      }
    }
    return std::move(list_);
  }

 private:
  // The design has the contract's accumulator, and other values for the key.
  [[nodiscard]] Prediction with_operand(Key key, const OperandChange& change) const {
    return [&evidence = evidence_, key, change](const Sample& sample) {
      const Contract& contract = evidence.contract;
      const auto rule = static_cast<AccOverflow>(static_cast<int>(sample.tile->at(Key::acc_overflow, sample.col)));
      Operands lane = sample.operands;
      change_operands(lane, key, change);
      return evidence.shows_sum(sample, accumulated(contract, lane, contract[Key::acc].range, rule));
    };
  }

  [[nodiscard]] Prediction with_accumulator(const Range& range, AccOverflow rule) const {
    return [&evidence = evidence_, range, rule](const Sample& sample) {
      const Contract& contract = evidence.contract;
      const Wide sum = accumulated(contract, sample.operands, range, rule);
      if (!evidence.shows_sum(sample, sum)) return false;
      // The port shows the same bits for either signedness; only the conversion tells them apart.
      const bool has_other_sign = rule != AccOverflow::never && (range.min < 0) != contract[Key::acc].format.is_signed;
      return !has_other_sign || !contract.out || evidence.shows(sample, convert(sum, sample.how));
    };
  }

  // One that never overflows shows no width, so that of its port is the best guess.
  void add_roomy_accumulator() {
    const int bits = raw_port_ != nullptr ? raw_port_->width : std::max(needed_bits_, declared_.bits);
    const Format roomy{std::min(widest_accumulator, bits), declared_.is_signed};
    if (!roomy.range().contains(sum_width(contract_).sums)) return;
    add({.kind = FaultKind::acc_width,
         .says = "The accumulator holds every sum",
         .predicts = with_accumulator({}, AccOverflow::never),
         .keys = declared_.bits < needed_bits_ ? Value::table({{"acc", roomy.name()}}) : Value::table()},
        {{Key::acc_overflow, static_cast<int>(AccOverflow::never)}});
  }

  void add_overflowing_accumulators() {
    std::vector<Format> types{declared_};
    for (int bits = std::min(widest_accumulator, std::max(needed_bits_, declared_.bits)); bits >= 2; --bits) {
      if (bits != declared_.bits) types.push_back({bits, declared_.is_signed});
    }
    types.push_back({declared_.bits, !declared_.is_signed});
    for (const Format& type : types) {
      add_accumulator(type, AccOverflow::wrap);
      add_accumulator(type, AccOverflow::saturate);
    }
  }

  void add_accumulator(const Format& type, AccOverflow rule) {
    const Domain& stated_rule = contract_[Key::acc_overflow];
    const bool is_same_type = type.range() == declared_.range();
    if (is_same_type && stated_rule.choices == std::vector{static_cast<int>(rule)}) return;
    const bool expects_true_sum = stated_rule.allows(static_cast<int>(AccOverflow::never));
    FaultKind kind = is_same_type && !expects_true_sum ? FaultKind::overflow : FaultKind::acc_width;
    if (type.is_signed != declared_.is_signed) kind = FaultKind::signedness;
    const std::string need =
        expects_true_sum && needed_bits_ > type.bits ? fmt::format(", and this contract needs {}", needed_bits_) : "";
    add({.kind = kind,
         .says = fmt::format("The {} {} at {} {}bits{}", raw_port_ != nullptr ? "accumulator" : "sum",
                             rule == AccOverflow::wrap ? "wraps" : "saturates", type.bits,
                             type.is_signed ? "" : "unsigned ", need),
         .predicts = with_accumulator(type.range(), rule),
         .keys = Value::table({{"acc", type.name()}})},
        {{Key::acc_overflow, static_cast<int>(rule)}});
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

  const Format declared_ = contract_[Key::acc].format;
  const int needed_bits_ = sum_width(contract_).tight_bits();
  const Field* const raw_port_ = evidence_.design.binding.find(Result::raw);
};

}  // namespace

Hypotheses other_sum_contracts(const Evidence& evidence) { return SumContracts(evidence).list(); }

}  // namespace bitexact
