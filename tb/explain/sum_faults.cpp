// Faults of the sum that no contract describes.
#include <set>

#include "golden/width.hpp"
#include "tb/explain/hypothesis.hpp"

namespace bitexact {
namespace {

class SumFaults {
 public:
  explicit SumFaults(const Evidence& evidence) : evidence_(evidence), contract_(evidence.contract) {}

  Hypotheses list() {
    add_products();
    add_operands();
    add_zero_points();
    add_bias();
    add_terms();
    add_rounded_terms();
    add_partial_sums();
    add_lanes();
    add_history();
    return std::move(list_);
  }

 private:
  [[nodiscard]] Range centred(Key key) const {
    return contract_[key].range - contract_[key == Key::x ? Key::x_zero : Key::w_zero].range;
  }
  [[nodiscard]] int product_bits() const { return (centred(Key::x) * centred(Key::w)).signed_bits(); }

  // The design adds term(lane, k) in place of each product.
  template <class Term>
  void add_term(FaultKind kind, std::string says, Term term) {
    list_.push_back({kind, std::move(says), [&evidence = evidence_, term](const Sample& sample) {
                       return evidence.shows_sum(sample,
                                                 accumulated(evidence, sample, sample.operands,
                                                             [&](int k) -> Wide { return term(sample.operands, k); }));
                     }});
  }

  template <class Change>
  void add_change(FaultKind kind, std::string says, Key key, Change change) {
    list_.push_back({kind, std::move(says), with_operands(evidence_, [=](Operands& lane, const Sample&) {
                       change_operands(lane, key, change);
                     })});
  }

  void add_products() {
    for (int bits = product_bits() + 2; bits >= 2; --bits) {
      const Format type{bits};
      add_term(FaultKind::product_width, fmt::format("Each product wraps at {} bits", bits),
               [=](const Operands& lane, int k) { return type.wrap(lane.product(k)); });
      add_term(FaultKind::product_width, fmt::format("Each product saturates at {} bits", bits),
               [limits = type.range()](const Operands& lane, int k) { return limits.nearest(lane.product(k)); });
      const bool loses_only_sign = bits >= product_bits() - 1 && (centred(Key::x) * centred(Key::w)).min < 0;
      add_term(loses_only_sign ? FaultKind::signedness : FaultKind::product_width,
               fmt::format("Each product is cut to {} bits and extended with zeros", bits),
               [=](const Operands& lane, int k) {
                 return Format{bits, false}.wrap(lane.product(k));
               });
      for (const int group : std::set{2, 4, 8, contract_.terms_per_beat}) {
        for (const Overflow rule : {Overflow::wrap, Overflow::saturate}) {
          if (group == 1 || bits < product_bits() - 1) continue;
          add_term(FaultKind::product_width,
                   fmt::format("Each group of {} products {} at {} bits before it reaches the accumulator", group,
                               rule == Overflow::wrap ? "wraps" : "saturates", bits),
                   [=, limits = type.range()](const Operands& lane, int k) {
                     Int128 sum = 0;
                     for (int i = k; k % group == 0 && i < std::min(k + group, lane.terms()); ++i)
                       sum += lane.product(i);
                     return apply_overflow<Wide>(sum, limits.min, limits.max, rule);
                   });
        }
      }
    }
    const auto x_min = static_cast<Int128>(contract_[Key::x].range.min),
               w_min = static_cast<Int128>(contract_[Key::w].range.min);
    if (x_min >= 0 && w_min >= 0) return;
    for (const auto& [factor, what] : {std::pair(0, "0"), std::pair(-1, "the wrong sign")}) {
      add_term(FaultKind::most_negative, fmt::format("{} * {} gives {}", Wide{x_min}, Wide{w_min}, what),
               [=, factor = factor](const Operands& lane, int k) {
                 return lane.product(k) * (lane.x[k] == x_min && lane.w[k] == w_min ? factor : 1);
               });
    }
  }

  void add_operands() {
    const Format x{contract_[Key::x].format.bits, !contract_[Key::x].format.is_signed},
        w{contract_[Key::w].format.bits, !contract_[Key::w].format.is_signed};
    add_term(FaultKind::signedness, "Both operands are read with the other signedness",
             [=](const Operands& lane, int k) {
               return (x.wrap(lane.x[k]) - lane.x_zero) * (w.wrap(lane.w[k]) - lane.w_zero);
             });
    for (const Key key : {Key::x, Key::w}) {
      const Format declared = contract_[key].format;
      for (int bits = declared.bits + 8; bits >= 1; --bits) {
        if (bits > declared.bits) {
          add_change(FaultKind::signedness,
                     fmt::format("'{}' is widened to {} bits and then read as unsigned", name_of(key), bits), key,
                     [=](const Wide& value) {
                       return Format{bits, false}.wrap(value);
                     });
        } else if (bits < declared.bits) {
          add_change(FaultKind::product_width,
                     fmt::format("The multiplier takes only the low {} bits of '{}'", bits, name_of(key)), key,
                     [=](const Wide& value) {
                       return Format{bits, declared.is_signed}.wrap(value);
                     });
        }
      }
      const Wide least = contract_[key].range.min;
      for (const Wide& taken_as : {Wide{0}, -least, least + 1}) {
        if (least < 0)
          add_change(FaultKind::most_negative, fmt::format("{} = {} is taken as {}", name_of(key), least, taken_as),
                     key, [=](const Wide& value) { return value == least ? taken_as : value; });
      }
    }
  }

  void add_zero_points() {
    for (const Key key : {Key::x_zero, Key::w_zero}) {
      if (contract_[key].range == Range{}) continue;
      add_change(FaultKind::zero_point, fmt::format("'{}' is ignored", name_of(key)), key,
                 [](const Wide&) { return 0; });
      add_change(FaultKind::zero_point, fmt::format("'{}' is added, not subtracted", name_of(key)), key,
                 [](const Wide& value) { return -value; });
    }
    if (contract_[Key::x_zero].range == Range{} && contract_[Key::w_zero].range == Range{}) return;
    add_term(FaultKind::zero_point, "Both zero points are ignored",
             [](const Operands& lane, int k) { return lane.x[k] * lane.w[k]; });
    add_term(FaultKind::zero_point, "Both zero points are added, not subtracted",
             [](const Operands& lane, int k) { return (lane.x[k] + lane.x_zero) * (lane.w[k] + lane.w_zero); });
    add_term(FaultKind::zero_point, "The zero points are swapped",
             [](const Operands& lane, int k) { return (lane.x[k] - lane.w_zero) * (lane.w[k] - lane.x_zero); });
    add_term(FaultKind::zero_point, "The product of the two zero points is left out",
             [](const Operands& lane, int k) { return lane.product(k) - lane.x_zero * lane.w_zero; });
    for (const int which : {1, 2, 3}) {
      for (const bool is_signed : {true, false}) {
        const Format x{contract_[Key::x].format.bits, is_signed}, w{contract_[Key::w].format.bits, is_signed};
        add_term(
            FaultKind::zero_point,
            fmt::format("{} wraps: taking a zero point off needs one more bit", which == 1   ? "x - x_zero"
                                                                                : which == 2 ? "w - w_zero"
                                                                                             : "Each centred operand"),
            [=](const Operands& lane, int k) {
              const Wide a = lane.x[k] - lane.x_zero, b = lane.w[k] - lane.w_zero;
              return ((which & 1) != 0 ? x.wrap(a) : a) * ((which & 2) != 0 ? w.wrap(b) : b);
            });
      }
    }
    for (const Key key : {Key::x, Key::w}) {
      add_term(
          FaultKind::zero_point,
          fmt::format("Where '{}' is at its zero point, as in padding, the integer 0 is used instead", name_of(key)),
          [=](const Operands& lane, int k) {
            const Int128 x = key == Key::x && lane.x[k] == lane.x_zero ? 0 : lane.x[k],
                         w = key == Key::w && lane.w[k] == lane.w_zero ? 0 : lane.w[k];
            return (x - lane.x_zero) * (w - lane.w_zero);
          });
    }
    const int per_beat = contract_.terms_per_beat;
    add_term(FaultKind::zero_point, "The padding of a short last beat counts as the integer 0, not as the zero point",
             [=](const Operands& lane, int k) {
               return lane.product(k) +
                      (k == 0 ? (per_beat - 1 - (lane.terms() - 1) % per_beat) * lane.x_zero * lane.w_zero : 0);
             });
  }

  void add_bias() {
    if (contract_[Key::bias].range == Range{}) return;
    add_change(FaultKind::bias, "The bias is ignored", Key::bias, [](const Wide&) { return 0; });
    add_change(FaultKind::bias, "The bias is subtracted", Key::bias, [](const Wide& bias) { return -bias; });
    for (int places = 1; places <= 16; ++places) {
      add_change(FaultKind::bias,
                 places == 1 ? "The bias is added twice" : fmt::format("The bias is shifted left by {}", places),
                 Key::bias, [=](const Wide& bias) { return bias << places; });
      add_change(FaultKind::bias, fmt::format("The bias is shifted right by {}", places), Key::bias,
                 [=](const Wide& bias) { return bias >> places; });
    }
    for (int bits = contract_[Key::bias].range.signed_bits() + 1; bits >= 2; --bits) {
      for (const bool is_signed : {true, false}) {
        add_change(FaultKind::bias,
                   fmt::format("The bias is cut to {} bits{}", bits, is_signed ? "" : " and extended with zeros"),
                   Key::bias, [=](const Wide& bias) {
                     return Format{bits, is_signed}.wrap(bias);
                   });
      }
    }
    const int per_beat = contract_.terms_per_beat;
    add_term(FaultKind::bias, "The bias is added with every beat", [=](const Operands& lane, int k) {
      return lane.product(k) + (k > 0 && k % per_beat == 0 ? lane.bias : 0);
    });
    if (!contract_.out || evidence_.sees_raw()) return;
    list_.push_back({FaultKind::bias, "The bias is added after the scaling",
                     with_conversion(evidence_, [](Conversion<>& how, Wide& acc, const Sample& sample) {
                       acc -= sample.operands.bias;
                       how.zero_point += sample.operands.bias;
                     })});
  }

  void add_terms() {
    const int per_beat = contract_.terms_per_beat, most = contract_.max_terms();
    const auto add_weighted = [&](const std::string& which, auto applies) {
      for (const int times : {0, 2}) {
        add_term(FaultKind::dropped_term, fmt::format("{} {}", which, times == 0 ? "is left out" : "is added twice"),
                 [=](const Operands& lane, int k) { return lane.product(k) * (applies(k, lane.terms()) ? times : 1); });
      }
    };
    add_weighted("The last term", [](int k, int terms) { return k == terms - 1; });
    add_weighted("The first term", [](int k, int) { return k == 0; });
    add_weighted("The last term of a sum of two or more", [](int k, int terms) { return k > 0 && k == terms - 1; });
    add_weighted("The first term of a sum of two or more", [](int k, int terms) { return k == 0 && terms > 1; });
    if (per_beat > 1) {
      add_weighted("The last beat", [=](int k, int terms) { return k / per_beat == (terms - 1) / per_beat; });
      add_weighted("The first beat", [=](int k, int) { return k < per_beat; });
      add_weighted("A short last beat", [=](int k, int terms) { return k >= terms / per_beat * per_beat; });
    }
    for (int at = 0; at < std::min(per_beat, 64) && per_beat > 1; ++at)
      add_weighted(fmt::format("Term {} of every beat", at + 1), [=](int k, int) { return k % per_beat == at; });
    for (int at = 1; at < most; ++at) {
      const auto near_power = [](unsigned value) {
        return std::has_single_bit(value) || std::has_single_bit(value + 1);
      };
      if (at > 64 && at + 1 < most && !near_power(at)) continue;
      add_weighted(fmt::format("Term {}", at + 1), [=](int k, int) { return k == at; });
      add_weighted(fmt::format("Every term after the first {}", at), [=](int k, int) { return k >= at; });
      if (near_power(at))
        add_weighted(fmt::format("Every term before the last restart of a count to {}", at),
                     [=](int k, int terms) { return k < (terms - 1) / at * at; });
    }
  }

  void add_rounded_terms() {
    for (int places = 1; places < product_bits(); ++places) {
      for (const Rounding rounding :
           {Rounding::floor, Rounding::half_up, Rounding::half_even, Rounding::half_away, Rounding::trunc}) {
        for (const int group : std::set{1, contract_.terms_per_beat}) {
          add_term(FaultKind::rounded_terms,
                   fmt::format(
                       "Each {} loses its low {} ({}) before it is added, where only the whole sum should be rounded",
                       group == 1 ? "product" : "beat's sum", counted(places, "bit"),
                       rounding_names.at(static_cast<int>(rounding))),
                   [=](const Operands& lane, int k) {
                     Int128 sum = 0;
                     for (int i = k; k % group == 0 && i < std::min(k + group, lane.terms()); ++i)
                       sum += lane.product(i);
                     return round_shift(sum, places, rounding) << places;
                   });
        }
      }
    }
    if (!contract_.out || evidence_.sees_raw()) return;
    list_.push_back({FaultKind::rounded_terms,
                     "Each product is scaled and rounded on its own, where only the whole sum should be",
                     [&evidence = evidence_](const Sample& sample) {
                       Wide scaled = rescale(sample.operands.bias, sample.how) + sample.how.zero_point;
                       for (int k = 0; k < sample.operands.terms(); ++k)
                         scaled += rescale<Wide>(sample.operands.product(k), sample.how);
                       return evidence.shows(sample, {scaled, limit(scaled, sample.how)});
                     }});
  }

  void add_partial_sums() {
    const int per_beat = contract_.terms_per_beat;
    for (int bits = sum_width(contract_).tight_bits(); bits >= 2; --bits) {
      for (const bool with_bias : {true, false}) {
        const auto add = [&](const char* says, auto in_part) {
          list_.push_back({FaultKind::acc_width, fmt::format("{} wraps at {} bits", says, bits),
                           [=, &evidence = evidence_](const Sample& sample) {
                             const Operands& lane = sample.operands;
                             Int128 part = 0, rest = 0;
                             bool any = false;
                             for (int k = 0; k < lane.terms(); ++k) {
                               any |= in_part(k, lane.terms());
                               (in_part(k, lane.terms()) ? part : rest) += lane.product(k);
                             }
                             const Wide narrow = with_bias ? lane.bias + part : part,
                                        wide = with_bias ? rest : lane.bias + rest;
                             return evidence.shows_sum(sample, (any ? Format{bits}.wrap(narrow) : narrow) + wide);
                           }});
        };
        add("The partial sum that is passed on",
            [=](int k, int terms) { return k / per_beat < (terms - 1) / per_beat; });
        if (per_beat > 1) add("The partial sum that is passed on", [](int k, int terms) { return k < terms - 1; });
        if (!with_bias) add("The sum of the products, before the bias is added,", [](int, int) { return true; });
      }
    }
  }

  void add_lanes() {
    const Evidence& evidence = evidence_;
    const int rows = contract_.rows, cols = contract_.cols, per_beat = contract_.terms_per_beat;
    const auto add = [&](FaultKind kind, const char* says, bool by_row, auto take) {
      if ((by_row ? rows : cols) == 1) return;
      list_.push_back(
          {kind, says,
           for_each_group(
               evidence, [=](const Sample& sample) { return by_row ? sample.row : sample.col; }, by_row ? rows : cols,
               [&evidence, by_row, take](const Sample& sample, int source) {
                 const Operands other =
                     evidence.operands(sample.index, by_row ? source : sample.row, by_row ? sample.col : source);
                 return with_operands(evidence, [&](Operands& lane, const Sample&) { take(lane, other); })(sample);
               })});
    };
    if (contract_.lanes() > 1) {
      list_.push_back(
          {FaultKind::lane_order, "The sums are right, but come out in other lanes",
           for_each_group(
               evidence, [&evidence](const Sample& sample) { return evidence.lane_of(sample); }, contract_.lanes(),
               [&evidence](const Sample& sample, int lane) {
                 return evidence.shows_sum(sample,
                                           evidence.expected[Result::raw][evidence.position(sample.index, lane)]);
               })});
    }
    add(FaultKind::lane_order, "A row takes x from another row", true,
        [](Operands& lane, const Operands& other) { lane.x = other.x; });
    add(FaultKind::lane_order, "A column takes w from another column", false,
        [](Operands& lane, const Operands& other) { lane.w = other.w; });
    add(FaultKind::bias, "A column takes the bias of another column", false,
        [](Operands& lane, const Operands& other) { lane.bias = other.bias; });
    add(FaultKind::zero_point, "A column takes w_zero from another column", false,
        [](Operands& lane, const Operands& other) { lane.w_zero = other.w_zero; });
    const auto add_pairing = [&](const char* says, auto partner) {
      add_term(FaultKind::lane_order, says, [=](const Operands& lane, int k) {
        const int other = partner(k, lane.terms());
        return other >= 0 && other < lane.terms() ? (lane.x[k] - lane.x_zero) * (lane.w[other] - lane.w_zero) : 0;
      });
    };
    add_pairing("The terms of x meet those of w in reverse order", [](int k, int terms) { return terms - 1 - k; });
    add_pairing("Within a beat, the terms of x meet those of w in reverse order",
                [=](int k, int) { return k / per_beat * per_beat + per_beat - 1 - k % per_beat; });
    add_pairing("Neighbouring terms of one operand are swapped", [](int k, int) { return k ^ 1; });
  }

  // Nothing is known of what came before the first case, so any result is allowed there.
  void add_history() {
    const Evidence& evidence = evidence_;
    const auto add = [&](FaultKind kind, const char* says, int lanes, auto extra) {
      list_.push_back({kind, says,
                       for_each_group(
                           evidence, [&evidence](const Sample& sample) { return evidence.lane_of(sample); }, lanes,
                           [&evidence, lanes, extra](const Sample& sample, int source) {
                             if (sample.index == 0) return true;
                             const Wide sum =
                                 sample.sum + extra(sample, lanes == 1 ? evidence.lane_of(sample) : source);
                             return evidence.shows_sum(sample, evidence.contract[Key::acc].format.wrap(sum));
                           })});
    };
    const auto sum_before = [&evidence](const Sample& sample, int lane) {
      return (evidence.sees_raw() ? evidence.observed
                                  : evidence.expected)[Result::raw][evidence.position(sample.index - 1, lane)];
    };
    const auto all_before = [&evidence](const Sample& sample, int lane) {
      Wide total;
      for (std::size_t index = 0; index < sample.index; ++index)
        total += evidence.expected[Result::raw][evidence.position(index, lane)];
      return total;
    };
    const char* never_cleared = "The accumulator is not cleared: each sum starts from the one before";
    add(FaultKind::stale_accumulator, never_cleared, 1, sum_before);
    add(FaultKind::stale_accumulator, never_cleared, 1,
        [=](const Sample& sample, int lane) { return sum_before(sample, lane) - sample.operands.bias; });
    if (!evidence.sees_raw()) add(FaultKind::stale_accumulator, never_cleared, 1, all_before);
    if (contract_.lanes() > 1)
      add(FaultKind::stale_accumulator, "Sums start from a sum that the case before left in another lane",
          contract_.lanes(), sum_before);
    add(FaultKind::stale_accumulator, "The last product of the case before is added too", 1,
        [&evidence](const Sample& sample, int) {
          const Operands before = evidence.operands(sample.index - 1, sample.row, sample.col);
          return Wide{before.product(before.terms() - 1)};
        });
    for (const int step : {-1, 1}) {
      add(FaultKind::bias, step < 0 ? "The bias is that of the case before" : "The bias is that of the next case", 1,
          [&evidence, step](const Sample& sample, int) {
            return evidence.cases[std::min(sample.index + step, evidence.cases.size() - 1)].at(Key::bias, sample.col) -
                   sample.operands.bias;
          });
    }
  }

  const Evidence& evidence_;
  const Contract& contract_;
  Hypotheses list_;
};

}  // namespace

Hypotheses sum_faults(const Evidence& evidence) { return SumFaults(evidence).list(); }

}  // namespace bitexact
