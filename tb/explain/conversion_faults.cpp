// Faults of the conversion that no contract describes.
#include "golden/width.hpp"
#include "tb/explain/hypothesis.hpp"

namespace bitexact {
namespace {

using How = Conversion<>;

constexpr std::array conversion_keys{Key::multiplier, Key::shift,  Key::zero_point, Key::clamp_min, Key::clamp_max,
                                     Key::relu,       Key::recipe, Key::rounding,   Key::overflow};

Wide product_of(const Sample& sample) { return sample.acc * sample.how.multiplier; }

// Rounds a product that was made some other way.
Wide rescaled_product(const Wide& product, How how) {
  how.multiplier = 1;
  return rescale(product, how);
}

class ConversionFaults {
 public:
  explicit ConversionFaults(const Evidence& evidence)
      : evidence_(evidence),
        contract_(evidence.contract),
        sums_(raw_range(contract_)),
        product_bits_((sums_ * contract_[Key::multiplier].range).signed_bits()) {}

  Hypotheses list() {
    add_change(FaultKind::overflow, "The port for pre_clip is too narrow for its values",
               [](How&, Wide&, const Sample&) {});
    add_most_negative();
    add_shifts();
    add_roundings();
    add_zero_points();
    add_limits();
    add_widths();
    add_lanes();
    return std::move(list_);
  }

 private:
  template <class Change>
  void add_change(FaultKind kind, std::string says, Change change) {
    list_.push_back({kind, std::move(says), with_conversion(evidence_, change)});
  }

  // scaled(sample) replaces the rounded product.
  template <class Scaled>
  void add_scaled(FaultKind kind, std::string says, Scaled scaled) {
    list_.push_back({kind, std::move(says), [&evidence = evidence_, scaled](const Sample& sample) {
                       const Wide pre_clip = scaled(sample) + sample.how.zero_point;
                       return evidence.shows(sample, {pre_clip, limit(pre_clip, sample.how)});
                     }});
  }

  // limited(pre_clip, sample) replaces the output. The flag of such a design may follow either, so it is not judged.
  template <class Limited>
  void add_limited(FaultKind kind, std::string says, Limited limited) {
    list_.push_back({kind, std::move(says), [&evidence = evidence_, limited](const Sample& sample) {
                       const Wide pre_clip = convert(sample.acc, sample.how).pre_clip;
                       return evidence.shows(sample, Result::pre_clip, pre_clip) &&
                              evidence.shows(sample, Result::out, limited(pre_clip, sample)) &&
                              sample.observed(Result::out);
                     }});
  }

  void add_most_negative() {
    const Wide least = contract_[Key::acc].format.range().min;
    for (const Wide& taken_as : {Wide{0}, -least, least + 1}) {
      if (least == 0) return;
      add_change(FaultKind::most_negative, fmt::format("The most negative sum, {}, is taken as {}", least, taken_as),
                 [=](How&, Wide& acc, const Sample&) {
                   if (acc == least) acc = taken_as;
                 });
    }
  }

  void add_shifts() {
    for (const int error : {1, -1, 2, -2}) {
      add_change(FaultKind::shift,
                 fmt::format("The shift is {} too {}", std::abs(error), error > 0 ? "large" : "small"),
                 [=](How& how, Wide&, const Sample&) { how.shift += error; });
    }
    const Range& shifts = contract_[Key::shift].range;
    if (shifts.constant()) return;
    for (int bits = 1; bits <= bit_length(shifts.largest_magnitude()); ++bits) {
      add_change(FaultKind::shift, fmt::format("Only the low {} of the shift are used", counted(bits, "bit")),
                 [=](How& how, Wide&, const Sample&) { how.shift &= (1 << bits) - 1; });
    }
    const int least = std::min(static_cast<int>(shifts.min), 0) - 1,
              options = 2 * std::max(static_cast<int>(shifts.max), 0) + 3 - least;
    list_.push_back({FaultKind::shift, "Some values of the shift move the sum by another number of places",
                     for_each_group(
                         evidence_, [](const Sample& sample) { return sample.how.shift; }, options,
                         [&evidence = evidence_, least](const Sample& sample, int option) {
                           return with_conversion(
                               evidence, [&](How& how, Wide&, const Sample&) { how.shift = least + option; })(sample);
                         })});
  }

  void add_roundings() {
    const auto name = [](int rounding) { return rounding_names.at(rounding); };
    const auto parts = [](const Sample& sample) {
      const int shift = std::max(sample.how.shift, 0);
      const Wide product = product_of(sample) << (shift - sample.how.shift), below = product >> shift;
      return std::pair(below, (product - (below << shift)) * 2 <=> power_of_two(shift));
    };
    add_scaled(FaultKind::rounding, "Ties go to the odd neighbour", [=](const Sample& sample) {
      const auto [below, rest] = parts(sample);
      return below + (rest > 0 || (rest == 0 && (below & 1) == 0) ? 1 : 0);
    });
    add_scaled(FaultKind::rounding, "The lowest bit is always set, even in exact results",
               [=](const Sample& sample) { return parts(sample).first | (sample.how.shift > 0 ? 1 : 0); });
    add_scaled(FaultKind::rounding, "Inexact results round away from zero", [](const Sample& sample) {
      return round_shift(product_of(sample), sample.how.shift,
                         product_of(sample) < 0 ? Rounding::floor : Rounding::ceil);
    });
    add_scaled(FaultKind::rounding,
               "A half is added or taken off by the sign, and the result is then rounded down, not towards zero",
               [](const Sample& sample) {
                 const int shift = sample.how.shift;
                 return round_shift(
                     product_of(sample) * 2 + (shift > 0 ? power_of_two(shift) : 0) * (product_of(sample) < 0 ? -1 : 1),
                     shift + 1, Rounding::floor);
               });
    // A narrow intermediate, or sticky logic that looks at too few bits.
    for (int first = 0; first < std::ssize(rounding_names); ++first) {
      const auto rounding = static_cast<Rounding>(first);
      for (int guard = 1;
           guard <= 32 && (rounding == Rounding::floor || rounding == Rounding::half_up || rounding == Rounding::trunc);
           ++guard) {
        add_scaled(
            rounding == Rounding::half_up ? FaultKind::recipe : FaultKind::rounding,
            fmt::format("The product is first rounded to {} ({}), so the last rounding does not see the bits below",
                        counted(guard, "fraction bit"), name(first)),
            [=](const Sample& sample) {
              const int dropped = std::max(sample.how.shift - guard, 0);
              return rescaled_product(round_shift(product_of(sample), dropped, rounding) << dropped, sample.how);
            });
      }
      for (int second = 0;
           second < std::ssize(rounding_names) && contract_[Key::shift].range.max > first_rounding_shift; ++second) {
        const bool twice = contract_[Key::recipe].allows(static_cast<int>(Recipe::double_away)) ||
                           contract_[Key::recipe].allows(static_cast<int>(Recipe::double_up));
        add_scaled(
            twice ? FaultKind::rounding : FaultKind::recipe,
            fmt::format("The product is rounded at 31 bits by {}, and at the end by {}", name(first), name(second)),
            [=](const Sample& sample) {
              const int at_first = std::min(sample.how.shift, first_rounding_shift);
              return round_shift(round_shift(product_of(sample), at_first, rounding), sample.how.shift - at_first,
                                 static_cast<Rounding>(second));
            });
      }
      add_scaled(FaultKind::recipe,
                 fmt::format("The sum is shifted and rounded ({}) before it is multiplied", name(first)),
                 [=](const Sample& sample) {
                   return round_shift(sample.acc, sample.how.shift, rounding) * sample.how.multiplier;
                 });
    }
  }

  void add_zero_points() {
    if (contract_[Key::zero_point].range == Range{}) return;
    for (const auto& [times, says] :
         {std::pair(0, "ignored"), std::pair(-1, "subtracted, not added"), std::pair(2, "added twice")}) {
      add_scaled(FaultKind::zero_point, fmt::format("The output's zero point is {}", says),
                 [times = times](const Sample& sample) {
                   return rescale(sample.acc, sample.how) + sample.how.zero_point * (times - 1);
                 });
      add_change(FaultKind::zero_point, fmt::format("The output's zero point is {}", says),
                 [times = times](How& how, Wide&, const Sample&) { how.zero_point = how.zero_point * times; });
    }
    add_scaled(FaultKind::zero_point, "The output's zero point is added before the rounding, not after it",
               [](const Sample& sample) {
                 return rescaled_product(product_of(sample) + (sample.how.zero_point << std::max(sample.how.shift, 0)),
                                         sample.how) -
                        sample.how.zero_point;
               });
    add_scaled(FaultKind::zero_point, "The output's zero point is added before the scaling", [](const Sample& sample) {
      return rescale(sample.acc + sample.how.zero_point, sample.how) - sample.how.zero_point;
    });
    for (const bool again : {false, true}) {
      add_limited(FaultKind::zero_point, "The output's zero point is added after the limits, not before them",
                  [=](const Wide& pre_clip, const Sample& sample) {
                    How without = sample.how;
                    without.zero_point = 0;
                    const Wide moved = limit(pre_clip - sample.how.zero_point, without) + sample.how.zero_point;
                    return again ? limit(moved, sample.how) : moved;
                  });
    }
  }

  void add_limits() {
    const auto no_relu = [](How how) {
      how.relu = false;
      return how;
    };
    add_limited(FaultKind::clamp, "ReLU puts its limit at 0, not at the zero point",
                [=](const Wide& pre_clip, const Sample& sample) {
                  return limit(sample.how.relu ? std::max<Wide>(pre_clip, 0) : pre_clip, no_relu(sample.how));
                });
    add_change(FaultKind::clamp, "The ReLU input has the other polarity",
               [](How& how, Wide&, const Sample&) { how.relu = !how.relu; });
    add_limited(FaultKind::overflow, "The range is checked before the rounding, which then steps over the limit",
                [](const Wide& pre_clip, const Sample& sample) {
                  const Wide floored =
                      round_shift(product_of(sample), sample.how.shift, Rounding::floor) + sample.how.zero_point;
                  return limit(floored, sample.how) == floored ? pre_clip : limit(floored, sample.how);
                });
    const bool clamps = !contract_[Key::clamp_min].constant() || !contract_[Key::clamp_max].constant() ||
                        contract_[Key::clamp_min].range.min != contract_.out->range().min ||
                        contract_[Key::clamp_max].range.max != contract_.out->range().max;
    FaultKind kind = clamps ? FaultKind::clamp : FaultKind::overflow;
    for (const int side : {1, -1}) {
      const char* which = side > 0 ? "upper" : "lower";
      const auto bound = [=](const Sample& sample) {
        return side > 0 ? upper_limit(sample.how) : lower_limit(sample.how);
      };
      const auto add_past = [&](FaultKind its_kind, const std::string& says, auto gives) {
        add_limited(its_kind, says, [=](const Wide& pre_clip, const Sample& sample) {
          const Wide past = (pre_clip - bound(sample)) * side;
          return past >= 0 ? gives(past, pre_clip, sample) : limit(pre_clip, sample.how);
        });
      };
      add_past(kind, fmt::format("A value just one past the {} limit gets through", which),
               [=](const Wide& past, const Wide& pre_clip, const Sample& sample) {
                 return past == 1 ? pre_clip : limit(pre_clip, sample.how);
               });
      add_past(kind, fmt::format("Values past the {} limit are not limited", which),
               [](const Wide&, const Wide& pre_clip, const Sample&) { return pre_clip; });
      for (const int from : {0, 1}) {
        add_past(FaultKind::clamp, fmt::format("The {} limit is one too tight", which),
                 [=](const Wide& past, const Wide& pre_clip, const Sample& sample) {
                   return past >= from ? bound(sample) - side : pre_clip;
                 });
      }
      add_past(FaultKind::overflow, fmt::format("Values past the {} limit go to the other limit", which),
               [=](const Wide& past, const Wide& pre_clip, const Sample& sample) {
                 return past == 0 ? pre_clip : side > 0 ? lower_limit(sample.how) : upper_limit(sample.how);
               });
    }
  }

  void add_widths() {
    for (int bits = std::max(product_bits_ + 2, 64); bits >= 2; --bits) {
      const Format type{bits}, no_sign{bits, false};
      if (bits < sums_.signed_bits()) {
        add_change(FaultKind::acc_width, fmt::format("Only the low {} bits of the sum reach the conversion", bits),
                   [=](How&, Wide& acc, const Sample&) { acc = type.wrap(acc); });
      }
      if (bits >= sums_.signed_bits()) {
        add_change(FaultKind::signedness, fmt::format("The sum is read as an unsigned number of {} bits", bits),
                   [=](How&, Wide& acc, const Sample&) { acc = no_sign.wrap(acc); });
      }
      add_scaled(FaultKind::signedness,
                 fmt::format("The shift is logical, not arithmetic: zeros come in at bit {}", bits - 1),
                 [=](const Sample& sample) { return rescaled_product(no_sign.wrap(product_of(sample)), sample.how); });
      add_scaled(
          FaultKind::signedness, fmt::format("The shift is logical, not arithmetic: zeros come in at bit {}", bits - 1),
          [=](const Sample& sample) {
            const Wide scaled = rescale(sample.acc, sample.how);
            return sample.how.shift > 0 && sample.how.shift < bits ? Format{bits - sample.how.shift, false}.wrap(scaled)
                                                                   : scaled;
          });
      if (bits > product_bits_ + 2) continue;
      add_scaled(FaultKind::overflow, fmt::format("The rounded value wraps at {} bits before it is limited", bits),
                 [=](const Sample& sample) { return type.wrap(rescale(sample.acc, sample.how)); });
      add_scaled(FaultKind::overflow, fmt::format("pre_clip wraps at {} bits before it is limited", bits),
                 [=](const Sample& sample) {
                   return type.wrap(convert(sample.acc, sample.how).pre_clip) - sample.how.zero_point;
                 });
      add_scaled(FaultKind::product_width, fmt::format("sum * multiplier wraps at {} bits", bits),
                 [=](const Sample& sample) { return rescaled_product(type.wrap(product_of(sample)), sample.how); });
      add_scaled(FaultKind::overflow, fmt::format("Adding the half for the rounding overflows {} bits", bits),
                 [=](const Sample& sample) {
                   const Wide scaled = rescale(sample.acc, sample.how);
                   return sample.how.shift > 0 && sample.how.shift < bits ? Format{bits - sample.how.shift}.wrap(scaled)
                                                                          : scaled;
                 });
      add_scaled(FaultKind::overflow, fmt::format("The value wraps at {} bits just before its last halving", bits),
                 [=](const Sample& sample) {
                   return sample.how.shift > 0 ? round_shift(type.wrap(product_of(sample) >> (sample.how.shift - 1)), 1,
                                                             Rounding::half_up)
                                               : rescale(sample.acc, sample.how);
                 });
      if (contract_[Key::multiplier].constant() || bits >= contract_[Key::multiplier].range.signed_bits()) continue;
      for (const Format& cut : {type, no_sign}) {
        add_change(FaultKind::product_width, fmt::format("Only the low {} bits of the multiplier are used", bits),
                   [=](How& how, Wide&, const Sample&) { how.multiplier = cut.wrap(how.multiplier); });
      }
    }
  }

  void add_lanes() {
    const Evidence& evidence = evidence_;
    if (contract_.lanes() > 1) {
      list_.push_back(
          {FaultKind::lane_order, "The outputs are right, but come out in other lanes",
           for_each_group(
               evidence, [&evidence](const Sample& sample) { return evidence.lane_of(sample); }, contract_.lanes(),
               [&evidence](const Sample& sample, int lane) {
                 const std::size_t at = evidence.position(sample.index, lane);
                 return evidence.shows(sample,
                                       {evidence.expected[Result::pre_clip][at], evidence.expected[Result::out][at]});
               })});
    }
    std::vector<std::vector<Key>> groups;
    std::vector<Key> all;
    for (const Key key : conversion_keys) {
      if (!contract_[key].constant()) {
        groups.push_back({key});
        all.push_back(key);
      }
    }
    groups.insert(groups.end(), {{Key::multiplier, Key::shift}, all});
    for (const std::vector<Key>& keys : groups) {
      const std::string which = keys.size() == 1 ? fmt::format("'{}'", name_of(keys[0]))
                                : keys == all    ? "its settings"
                                                 : "the scale";
      const auto taken_from = [&evidence, keys](const Sample& sample, std::size_t index, int col) {
        return index >= evidence.cases.size() || with_conversion(evidence, [&](How& how, Wide&, const Sample&) {
                 for (const Key key : keys) set_setting(how, key, evidence.cases[index].at(key, col));
               })(sample);
      };
      if (contract_.cols > 1) {
        list_.push_back({FaultKind::lane_order, fmt::format("A column takes {} from another column", which),
                         for_each_group(
                             evidence, [](const Sample& sample) { return sample.col; }, contract_.cols,
                             [=](const Sample& sample, int col) { return taken_from(sample, sample.index, col); })});
      }
      for (const int step : {1, 2, 3, -1}) {
        list_.push_back({FaultKind::latency,
                         fmt::format("A sum takes {} from the case {} {} its own: control is not delayed with its data",
                                     which, std::abs(step), step > 0 ? "after" : "before"),
                         [=](const Sample& sample) { return taken_from(sample, sample.index + step, sample.col); }});
      }
    }
  }

  const Evidence& evidence_;
  const Contract& contract_;
  Range sums_;
  int product_bits_;
  Hypotheses list_;
};

}  // namespace

Hypotheses conversion_faults(const Evidence& evidence) { return ConversionFaults(evidence).list(); }

}  // namespace bitexact
