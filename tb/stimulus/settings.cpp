#include "tb/stimulus/settings.hpp"

namespace bitexact {

Wide corner_of(const Range& range, Random& random) {
  if (range.constant()) return range.min;
  switch (random.below(8)) {
    case 0:
    case 1: return range.min;
    case 2:
    case 3: return range.max;
    case 4: return random.one_in(2) ? range.min + 1 : range.max - 1;
    case 5:
    case 6: return range.nearest(random.between(-1, 1));
    default: {
      const Wide power = power_of_two(static_cast<int>(random.below(bit_length(range.largest_magnitude()))));
      return range.nearest((random.one_in(2) ? power : -power) + random.between(-1, 1));
    }
  }
}

void SettingsChooser::set(Key key, const Wide& value) {
  if (!fixed_[key]) settings_[key] = range(key).nearest(value);
}

void SettingsChooser::choose_all(const Aim& aim, const PerKey<int>& modes) {
  const bool corners = aim.target == Target::all_corners;
  for (const Key key : choice_keys) {
    if (!fixed_[key]) settings_[key] = modes[key] >= 0 ? modes[key] : random_.pick(contract_[key].choices);
  }
  for (const Key key : {Key::x_zero, Key::w_zero, Key::zero_point, Key::multiplier, Key::shift}) {
    if (fixed_[key]) continue;
    settings_[key] =
        corners || random_.one_in(3) ? corner_of(range(key), random_) : random_.between(range(key).min, range(key).max);
  }
  if (contract_.out) choose_clamps(aim.target != Target::lower_limit && aim.target != Target::upper_limit && !corners);
}

void SettingsChooser::choose_clamps(bool mostly_open) {
  const auto choose = [&](Key key, const Range& allowed, const Wide& open) {
    if (fixed_[key]) return;
    const bool is_open = mostly_open ? !random_.one_in(6) : random_.one_in(3);
    settings_[key] = is_open             ? open
                     : random_.one_in(3) ? corner_of(allowed, random_)
                                         : random_.between(allowed.min, allowed.max);
  };
  const Range &low = range(Key::clamp_min), &high = range(Key::clamp_max);
  choose(Key::clamp_min, {low.min, std::min(low.max, fixed_[Key::clamp_max] ? settings_[Key::clamp_max] : high.max)},
         low.min);
  choose(Key::clamp_max, {std::max(high.min, settings_[Key::clamp_min]), high.max}, high.max);
}

Wide SettingsChooser::multiplier_of(int bits, bool round) {
  const Range& all = range(Key::multiplier);
  const bool negative = all.min < 0 && (all.max <= 0 || random_.one_in(4));
  const Range sizes =
      negative ? Range{std::max<Wide>(-all.max, 1), -all.min} : Range{std::max<Wide>(all.min, 1), all.max};
  bits = std::clamp(bits, bit_length(sizes.min), bit_length(sizes.max));
  Wide size = random_.between(sizes.nearest(power_of_two(bits - 1)), sizes.nearest(power_of_two(bits) - 1));
  const int style = static_cast<int>(round && !random_.one_in(8) ? 0 : random_.below(6));
  if (style < 3) {
    const int zeros = std::max(0, bits - 1 - static_cast<int>(random_.below(random_.one_in(2) ? 3 : 8)));
    size = size >> zeros << zeros;
    if (size < sizes.min) size += power_of_two(zeros);
    // One low bit more or less puts products just beside the ties.
    if (style > 0)
      size += power_of_two(style == 1 ? 0 : static_cast<int>(random_.below(zeros + 1))) * random_.pick({-1, 1});
  }
  return negative ? -sizes.nearest(size) : sizes.nearest(size);
}

void SettingsChooser::choose_scale(int sum_bits, bool strictly, bool round) {
  if (!contract_.out) return;
  const int gain_bits = contract_.out->bits - 1 - sum_bits;
  if (!fixed_[Key::multiplier]) {
    settings_[Key::multiplier] = multiplier_of(static_cast<int>(settings_[Key::shift]) + gain_bits, round);
  }
  if (strictly) set(Key::shift, bit_length(settings_[Key::multiplier]) - gain_bits);
}

}  // namespace bitexact
