#include "tb/stimulus/goals.hpp"

#include "golden/width.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

using Kind = Goal::Kind;

class GoalLister {
 public:
  explicit GoalLister(const Contract& contract) : contract_(contract), sums_(raw_range(contract)) {}

  std::vector<Goal> list() {
    add_sums();
    add_settings();
    if (contract_.out) add_conversions();
    for (Goal& goal : goals_) {
      goal.aim.forced = goal.condition;
      goal.aim.every_lane = true;
    }
    return std::move(goals_);
  }

 private:
  static Goal on(Trait trait, std::string name, Aim aim, std::string proof = {}) {
    return {std::move(name), Kind::trait, static_cast<int>(trait), {}, std::move(aim), std::move(proof)};
  }
  static std::string unless(bool reachable, const std::string& proof) { return reachable ? "" : proof; }

  void add(Goal goal, bool in_every_lane = false) {
    goals_.push_back(goal);
    if (!in_every_lane || contract_.lanes() == 1) return;
    goal.kind = Kind::trait_in_all;
    goal.name += " in every lane";
    goals_.push_back(std::move(goal));
  }

  void add_sums() {
    const std::string span = "sums stay within " + sums_.str();
    add(on(Trait::negative_sum, "a negative sum", {Target::power_of_sum, true}, unless(sums_.min < 0, span)), true);
    add(on(Trait::positive_sum, "a positive sum", {Target::power_of_sum}, unless(sums_.max > 0, span)), true);
    add(on(Trait::zero_sum, "a sum of 0", {Target::zero_sum}, unless(sums_.contains(0), span)));
    // Past the accumulator's ends, its own ends are the extremes.
    const Range true_sums = sum_width(contract_).sums;
    const int top = contract_[Key::acc].format.bits - (contract_[Key::acc].format.is_signed ? 1 : 0);
    add(on(Trait::least_sum, "the least sum",
           true_sums.min == sums_.min ? Aim{Target::end_of_sums, true}
           : sums_.min == 0           ? Aim{Target::zero_sum}
                                      : Aim{Target::power_of_sum, true, 0, 0, top}));
    add(on(Trait::greatest_sum, "the greatest sum",
           true_sums.max == sums_.max ? Aim{Target::end_of_sums} : Aim{Target::power_of_sum, false, -1, 0, top}));
    for (int bits = 2; bits <= sums_.signed_bits(); ++bits) {
      const Wide least = power_of_two(bits - 2);
      const auto add_width = [&](bool negative, const Range& values) {
        const Range reachable = intersection(values, sums_);
        const bool at_end = negative ? reachable.min == true_sums.min : reachable.max == true_sums.max;
        const Aim aim = at_end ? Aim{Target::end_of_sums, negative}
                               : Aim{Target::power_of_sum, negative, 0, 0, negative ? bits - 1 : bits - 2};
        add({fmt::format("a {} sum of {} bits", negative ? "negative" : "positive", bits),
             Kind::sum_bits,
             negative ? -bits : bits,
             {},
             aim,
             unless(!reachable.empty(), span)});
      };
      add_width(false, {least, least * 2 - 1});
      if (sums_.min < 0) add_width(true, {-least * 2, -least - 1});
    }
    for (int pair = 0; pair < 4 && contract_.multiplies; ++pair) {
      const auto end = [&](Key key, bool greatest) {
        return greatest ? contract_[key].range.max : contract_[key].range.min;
      };
      add({fmt::format("x = {} with w = {}", end(Key::x, pair / 2 != 0), end(Key::w, pair % 2 != 0)),
           Kind::operand_pair,
           pair,
           {},
           {.target = Target::corner_pair, .detail = pair / 2 * corners_of_operand + pair % 2}});
    }
  }

  [[nodiscard]] static std::string setting_text(Key key, const Wide& value) {
    return fmt::format("{} = {}", name_of(key),
                       is_choice(key) ? std::string(words_of(key)[static_cast<int>(value)]) : value.str());
  }

  void add_settings() {
    for (const Key key : column_keys) {
      const Domain& domain = contract_[key];
      if (domain.constant()) continue;
      for (const Wide& value : is_choice(key) ? std::vector<Wide>(domain.choices.begin(), domain.choices.end())
                                              : std::vector{domain.range.min, domain.range.max}) {
        const bool ordered = key == Key::clamp_min
                                 ? value <= contract_[Key::clamp_max].range.max
                                 : key != Key::clamp_max || value >= contract_[Key::clamp_min].range.min;
        add({setting_text(key, value),
             Kind::setting,
             0,
             {{key, value}},
             {Target::all_corners},
             unless(ordered, "clamp_min is never above clamp_max")});
      }
    }
  }

  // `narrowed` is the contract with a goal's condition made a constant.
  [[nodiscard]] static std::vector<Goal> conversion_goals(const Contract& narrowed) {
    const Range products = raw_range(narrowed) * narrowed[Key::multiplier].range, &shift = narrowed[Key::shift].range;
    const Range pre_clip = pre_clip_range(narrowed, raw_range(narrowed));
    const Wide least_half = power_of_two(static_cast<int>(std::max<Wide>(shift.min, 1)) - 1);
    const bool always_relu = !narrowed[Key::relu].allows(0);
    const Range lower = always_relu ? hull(narrowed[Key::clamp_min].range, narrowed[Key::zero_point].range)
                                    : narrowed[Key::clamp_min].range;
    const auto rounds = [&](bool negative, int fewest_bits, bool to_half) -> std::string {
      if (shift.max < fewest_bits) return fmt::format("the shift is at most {}", shift.max);
      if (negative ? products.min >= 0 : products.max <= 0)
        return fmt::format("sum * multiplier is never {}", negative ? "negative" : "positive");
      if (to_half && (negative ? -products.min : products.max) < least_half)
        return "no scaled sum is as large as a half";
      const bool wraps = narrowed[Key::overflow].allows(static_cast<int>(Overflow::wrap));
      return unless(!negative || (!always_relu && (wraps || narrowed[Key::zero_point].range.max > lower.min)),
                    "every negative value is clamped");
    };
    std::vector<Goal> goals;
    for (const bool negative : {false, true}) {
      const char* sign = negative ? "negative" : "positive";
      goals.push_back(on(negative ? Trait::negative_even_tie : Trait::even_tie,
                         fmt::format("a {} tie above an even integer", sign), {Target::half, negative, 0, 0, 0},
                         rounds(negative, 1, true)));
      goals.push_back(on(negative ? Trait::negative_odd_tie : Trait::odd_tie,
                         fmt::format("a {} tie above an odd integer", sign), {Target::half, negative, 0, 0, 1},
                         rounds(negative, 1, true)));
      goals.push_back(on(negative ? Trait::negative_under_half : Trait::under_half,
                         fmt::format("a {} value under a half", sign), {Target::whole, negative, 0, 1},
                         rounds(negative, 2, negative)));
      goals.push_back(on(negative ? Trait::negative_over_half : Trait::over_half,
                         fmt::format("a {} value over a half", sign), {Target::whole, negative, 0, -1},
                         rounds(negative, 2, !negative)));
      for (const Recipe recipe : {Recipe::double_away, Recipe::double_up}) {
        if (narrowed[Key::recipe].choices != std::vector{static_cast<int>(recipe)}) continue;
        const Target target =
            negative && recipe == Recipe::double_away ? Target::over_half_of_first : Target::under_half_of_first;
        goals.push_back(on(negative ? Trait::negative_first_tie : Trait::first_tie,
                           fmt::format("a {} tie that decides in the first rounding", sign), {target, negative},
                           rounds(negative, first_rounding_shift + 1, true)));
      }
    }
    const std::string span = "pre_clip stays within " + pre_clip.str();
    const bool raised =
        narrowed[Key::relu].allows(1) || narrowed[Key::overflow].allows(static_cast<int>(Overflow::saturate_symmetric));
    const auto down_to = [&](int step) {
      return unless(raised || pre_clip.min <= std::max(lower.max, narrowed.out->range().min) + step, span);
    };
    const auto up_to = [&](int step) {
      return unless(pre_clip.max >= std::min(narrowed[Key::clamp_max].range.min, narrowed.out->range().max) + step,
                    span);
    };
    goals.push_back(on(Trait::on_lower_limit, "pre_clip on the lower limit", {Target::lower_limit}, down_to(0)));
    goals.push_back(on(Trait::one_under_limit, "pre_clip one under the lower limit", {Target::lower_limit, false, -1},
                       down_to(-1)));
    goals.push_back(on(Trait::clipped_low, "a value under the lower limit", {Target::end_of_sums, true}, down_to(-1)));
    goals.push_back(on(Trait::on_upper_limit, "pre_clip on the upper limit", {Target::upper_limit}, up_to(0)));
    goals.push_back(
        on(Trait::one_over_limit, "pre_clip one over the upper limit", {Target::upper_limit, false, 1}, up_to(1)));
    goals.push_back(on(Trait::clipped_high, "a value over the upper limit", {Target::end_of_sums}, up_to(1)));
    const bool floors = narrowed[Key::recipe].range.max == static_cast<int>(Recipe::exact) &&
                        narrowed[Key::rounding].range.max == static_cast<int>(Rounding::floor);
    goals.push_back(on(Trait::carry_over_limit, "a rounding that carries over the upper limit",
                       {Target::upper_limit, false, 0, 1},
                       floors          ? "floor never rounds up"
                       : shift.max < 1 ? rounds(false, 1, false)
                                       : up_to(1)));
    return goals;
  }

  void add_conversions() {
    const std::vector<Goal> plain = conversion_goals(contract_);
    goals_.insert(goals_.end(), plain.begin(), plain.end());
    add(on(Trait::not_clipped, "an output within the limits", {Target::zero_point}), true);
    add(on(Trait::tie, "a tie", {Target::half}, plain.front().proof), true);
    for (const Key key : {Key::relu, Key::recipe, Key::rounding, Key::overflow, Key::shift}) {
      const Domain& domain = contract_[key];
      for (Wide value = domain.range.min; value <= domain.range.max && !domain.constant(); value += 1) {
        if (!domain.allows(value)) continue;
        Contract narrowed = contract_;
        if (is_choice(key)) narrowed[key].set_choices({static_cast<int>(value)});
        narrowed[key].set(Range{value, value});
        std::vector<Goal> goals = conversion_goals(narrowed);
        if (key == Key::shift) goals = {on(Trait::tie, "a tie", {Target::half}, goals.front().proof)};
        for (Goal& goal : goals) {
          goal.name += " with " + setting_text(key, value);
          goal.condition = {key, value};
          add(std::move(goal));
        }
      }
    }
  }

  const Contract& contract_;
  Range sums_;
  std::vector<Goal> goals_;
};

}  // namespace

std::vector<Goal> value_goals(const Contract& contract) { return GoalLister(contract).list(); }

}  // namespace bitexact
