#include "tb/stimulus/random_cases.hpp"

#include <cmath>

namespace bitexact {
namespace {

constexpr int unlimited_bits = 1 << 20;

// A hash of a counter, which vectorises.
[[gnu::always_inline]] inline std::uint32_t scrambled(std::uint64_t key, std::uint32_t counter) {
  std::uint32_t bits = static_cast<std::uint32_t>(key) + counter * 0x9e3779b9U;
  bits = (bits ^ (bits >> 16) ^ static_cast<std::uint32_t>(key >> 32)) * 0x21f0aaadU;
  bits = (bits ^ (bits >> 15)) * 0x735a2d97U;
  return bits ^ (bits >> 15);
}

BITEXACT_VECTORISED void fill_operands(std::int32_t* __restrict values, std::uint32_t count, std::int64_t min,
                                       std::int64_t max, std::uint64_t key) {
  const auto span = static_cast<std::uint64_t>(max - min) + 1;
  const auto least = static_cast<std::uint32_t>(min);
  std::uint32_t done = 0;
  if (span <= 256 && std::has_single_bit(span)) {
    const std::uint32_t quarter = count / 4, mask = span - 1;
    std::int32_t* __restrict second = values + quarter, * __restrict third = second + quarter, * __restrict fourth = third + quarter;
    for (std::uint32_t i = 0; i < quarter; ++i) {
      const std::uint32_t bits = scrambled(key, i);
      values[i] = static_cast<std::int32_t>(least + (bits & mask));
      second[i] = static_cast<std::int32_t>(least + (bits >> 8 & mask));
      third[i] = static_cast<std::int32_t>(least + (bits >> 16 & mask));
      fourth[i] = static_cast<std::int32_t>(least + (bits >> 24 & mask));
    }
    done = quarter * 4;
  }
  if (span <= 65536) {
    const auto narrow_span = static_cast<std::uint32_t>(span);
    for (std::uint32_t i = done; i < count; ++i)
      values[i] = static_cast<std::int32_t>(least + ((scrambled(key, i) >> 16) * narrow_span >> 16));
  } else {
    for (std::uint32_t i = done; i < count; ++i)
      values[i] = static_cast<std::int32_t>(least + static_cast<std::uint32_t>(scrambled(key, i) * span >> 32));
  }
}

template <class T>
class Drawer {
 public:
  Drawer(Batch& batch, std::size_t count, const Range& terms, const Random& random)
      : batch_(batch), contract_(batch.contract()), count_(count), random_(random) {
    batch.first_term.resize(count + 1);
    for (const Key key : all_keys) {
      Slot& slot = slots_[key];
      slot = {static_cast<T>(contract_[key].range.min), static_cast<T>(contract_[key].range.max), nullptr,
              batch.stride(key), contract_[key].held};
      slot.bits = bit_length(contract_[key].range.largest_magnitude());
      if (key == Key::x || key == Key::w) continue;
      if (slot.stride != 0) batch.values[key].resize(count * slot.stride);
      slot.values = batch.values[key].template as<T>().data();
      if (!is_setting(key) || slot.stride == 0) continue;
      (is_choice(key) ? choices_ : numbers_).push_back(key);
      all_held_ &= slot.held || is_choice(key);
    }
    slots_[Key::terms].min = static_cast<T>(terms.min);
    slots_[Key::terms].max = static_cast<T>(terms.max);
    out_bits_ = contract_.out ? contract_.out->bits : 0;
  }

  Random draw(Spread spread, bool one_configuration) {
    std::size_t group_end = 0;
    std::uint64_t shared_dice = 0;
    for (index_ = 0; index_ < count_; ++index_) {
      new_group_ = index_ == group_end;
      if (new_group_) group_end = one_configuration ? count_ : index_ + 2 + random_.below(random_.one_in(2) ? 14 : 126);
      // Only a run of short sums fills every stage of a design while its output waits.
      if (new_group_ && contract_.multiplies) short_sums_ = spread != Spread::uniform && random_.one_in(4);
      // Cases this small cost less than a mispredicted branch, so several in a row share their small decisions.
      const bool new_run = contract_.multiplies || index_ % 8 == 0;
      if (new_run) shared_dice = random_.next();
      dice_ = shared_dice;
      wild_ = spread == Spread::uniform || roll(3) == 0;
      const bool same_choices = roll(1) == 0 || roll(1) == 0;
      for (const Key key : choices_) {
        // A ReLU hides half of the sums, so it is on less often than off.
        const bool off = key == Key::relu && !wild_ && roll(1) == 0;
        if (same_choices && !new_run && !wild_ && !slots_[key].held) {
          repeat(key);
        } else {
          each(key, [&] { return T{off ? 0 : random_.pick(contract_[key].choices)}; });
        }
      }
      if (contract_.multiplies) {
        draw_tile();
      } else {
        draw_sums();
      }
    }
    if (contract_.multiplies) resize_operands(batch_.first_term.back());
    return random_;
  }

 private:
  struct Slot {
    T min, max;
    T* values = nullptr;
    std::size_t stride = 0;
    bool held = false;
    int bits = 0;
  };
  struct Window {
    T min, max;
  };

  // A few bits of this case's one draw for small decisions.
  int roll(int bits) {
    const auto value = static_cast<int>(dice_ & ((1U << bits) - 1));
    dice_ >>= bits;
    return value;
  }

  [[gnu::always_inline]] void repeat(Key key) {
    const std::size_t stride = slots_[key].stride;
    T* values = slots_[key].values + index_ * stride;
    if (stride == 1) [[likely]] {
      *values = values[-1];
    } else {
      std::copy(values - stride, values, values);
    }
  }

  template <class Draw>
  [[gnu::always_inline]] void each(Key key, Draw draw) {
    const Slot& slot = slots_[key];
    if (slot.held && !new_group_) return repeat(key);
    T* values = slot.values + index_ * slot.stride;
    if (slot.stride == 1) [[likely]] {
      *values = draw();
    } else {
      std::generate_n(values, slot.stride, draw);
    }
  }

  [[gnu::always_inline]] void each_in(Key key, const Window& window) {
    each(key, [&] { return random_.between(window.min, window.max); });
  }

  [[nodiscard]] const T& first(Key key) const { return slots_[key].values[index_ * slots_[key].stride]; }
  [[nodiscard]] Window whole(Key key) const { return {slots_[key].min, slots_[key].max}; }

  // The key's values within 2^bits of `centre`, or the one nearest to that.
  [[nodiscard, gnu::always_inline]] Window near(Key key, const T& centre, int bits) const {
    const Slot& slot = slots_[key];
    if (wild_ || bits > slot.bits) return whole(key);
    const T reach = T{1} << std::max(bits, 0);
    return {std::clamp<T>(centre - reach, slot.min, slot.max), std::clamp<T>(centre + reach - 1, slot.min, slot.max)};
  }

  // Draws the conversion so that it suits sums of `sum_bits`, and gives the bits of sum that it really has room for.
  [[gnu::always_inline]] int draw_conversion(int sum_bits) {
    if (!contract_.out) return unlimited_bits;
    const Slot &multiplier = slots_[Key::multiplier], &shift = slots_[Key::shift];
    const int gain_bits = out_bits_ - 2 - sum_bits;  // Of the scale that we want.
    if (multiplier.stride != 0) {
      const int most = static_cast<int>(shift.max) + gain_bits;
      each_in(Key::multiplier,
              near(Key::multiplier, 0,
                   std::max(1, std::min(most, roll(2) == 0 ? static_cast<int>(random_.below(multiplier.bits + 1))
                                                           : multiplier.bits))));
    }
    const int multiplier_bits = bit_length(first(Key::multiplier));
    if (shift.stride != 0) {
      const int fitting = multiplier_bits - gain_bits, least = static_cast<int>(shift.min),
                most = static_cast<int>(shift.max);
      each(Key::shift, [&] {
        return T{wild_ ? random_.between(least, most) : std::clamp(fitting + random_.between(-1, 2), least, most)};
      });
    }
    if (const Slot& zero = slots_[Key::zero_point]; zero.stride != 0) {
      const T margin = wild_ || roll(2) == 0 ? T{0} : (zero.max - zero.min) >> 2;
      each_in(Key::zero_point, {zero.min + margin, zero.max - margin});
    }
    if (slots_[Key::clamp_min].stride + slots_[Key::clamp_max].stride != 0) draw_clamps();
    return static_cast<int>(first(Key::shift)) - multiplier_bits + out_bits_ - 1;
  }

  // Each clamp stays on its own side of a pivot, which lasts as long as either of them does.
  void draw_clamps() {
    const Slot &low = slots_[Key::clamp_min], &high = slots_[Key::clamp_max];
    if (new_group_ || !(low.held || high.held)) pivot_ = random_.between(low.min, high.max);
    const auto narrowed = [&](const T& room) { return wild_ ? room : roll(1) == 0 ? T{0} : room >> 2; };
    const T low_room = std::min(low.max, pivot_) - low.min, high_room = high.max - std::max(high.min, pivot_);
    if (!wild_ && roll(3) == 0) {
      // One bit away from a limit, which tries each bit of a comparison with that limit.
      const auto one_bit = [&](const T& room) {
        const auto bit = static_cast<int>(random_.below(bit_length(room) + 1));
        return bit == 0 ? T{0} : T{1} << (bit - 1);
      };
      each(Key::clamp_min, [&] { return low.min + one_bit(low_room); });
      each(Key::clamp_max, [&] { return high.max - one_bit(high_room); });
      return;
    }
    each_in(Key::clamp_min, {low.min, low.min + narrowed(low_room)});
    each_in(Key::clamp_max, {high.max - narrowed(high_room), high.max});
  }

  [[gnu::always_inline]] void draw_sums() {
    batch_.first_term[index_ + 1] = index_ + 1;
    const Slot& acc = slots_[Key::acc];
    const int wanted = 1 + (roll(16) * (acc.bits + 1) >> 16);
    if (new_group_ || !all_held_) {
      room_ = draw_conversion(wanted);
    } else {
      for (const Key key : numbers_) repeat(key);
    }
    const Window window = near(Key::acc, 0, roll(2) == 0 ? wanted : room_ + 1 - roll(2));
    // Trailing zeros make exact results and ties, which uniform bits hardly ever do.
    const int zeros = !wild_ && roll(2) == 0 ? static_cast<int>(random_.below(acc.bits + 1)) : 0;
    each(Key::acc, [&] { return std::max<T>(random_.between(window.min, window.max) >> zeros << zeros, acc.min); });
  }

  // About how many bits a sum of uniform products has.
  [[nodiscard]] int product_sum_bits(int terms) const {
    const auto moments = [&](Key key, Key zero) {
      const auto min = static_cast<double>(slots_[key].min), max = static_cast<double>(slots_[key].max);
      const double span = static_cast<double>(slots_[zero].max) - static_cast<double>(slots_[zero].min);
      const double mean = slots_[zero].stride > 1 ? span / 3 : (min + max) / 2 - static_cast<double>(first(zero));
      return std::pair(mean * mean, mean * mean + (max - min) * (max - min) / 12);
    };
    const auto [x_mean, x_power] = moments(Key::x, Key::x_zero);
    const auto [w_mean, w_power] = moments(Key::w, Key::w_zero);
    return std::ilogb(1 + terms * (x_power * w_power + terms * x_mean * w_mean)) / 2 + 1;
  }

  void draw_tile() {
    const Window lengths = whole(Key::terms);
    each_in(Key::terms, short_sums_ ? Window{lengths.min, std::min<T>(lengths.min + 2, lengths.max)} : lengths);
    for (const Key key : {Key::x_zero, Key::w_zero}) each_in(key, whole(key));
    const int terms = static_cast<int>(first(Key::terms));
    const std::size_t start = batch_.first_term[index_];
    batch_.first_term[index_ + 1] = start + terms;
    const int natural = product_sum_bits(terms);
    int product_bits = roll(3) == 0 ? static_cast<int>(random_.below(natural + 1)) : natural;
    int bias_bits = std::min(slots_[Key::bias].bits,
                             roll(1) == 0 ? product_bits : static_cast<int>(random_.below(slots_[Key::bias].bits + 2)));
    const int room = draw_conversion(std::max(product_bits, bias_bits));
    if (roll(3) != 0) product_bits = std::min(product_bits, room), bias_bits = std::min(bias_bits, room);
    each_in(Key::bias, near(Key::bias, 0, bias_bits));

    if (batch_.x.size() < (start + terms) * contract_.rows) resize_operands(start + terms);
    // Operands near their zero points have no mean, so their sum grows as the root of the terms.
    const int pair_bits = product_bits - bit_length(std::int64_t{terms}) / 2 + 1;
    const int x_bits = pair_bits * slots_[Key::x].bits / std::max(1, slots_[Key::x].bits + slots_[Key::w].bits);
    const auto fill = [&](Key key, Key zero, int bits, std::vector<std::int32_t>& values, std::size_t lanes) {
      const Window window = product_bits < natural ? near(key, first(zero), std::max(bits, 1)) : whole(key);
      fill_operands(&values[start * lanes], terms * lanes, static_cast<std::int64_t>(window.min),
                    static_cast<std::int64_t>(window.max), random_.next());
    };
    fill(Key::x, Key::x_zero, x_bits, batch_.x, contract_.rows);
    fill(Key::w, Key::w_zero, pair_bits - x_bits, batch_.w, contract_.cols);
  }

  void resize_operands(std::size_t terms) {
    batch_.x.resize(terms * contract_.rows);
    batch_.w.resize(terms * contract_.cols);
  }

  Batch& batch_;
  const Contract& contract_;
  std::size_t count_, index_ = 0;
  Random random_;
  PerKey<Slot> slots_;
  std::vector<Key> choices_, numbers_;  // The settings that vary.
  bool all_held_ = true;                // Of numbers_.
  int out_bits_ = 0, room_ = 0;
  std::uint64_t dice_ = 0;
  bool new_group_ = true, wild_ = false, short_sums_ = false;
  T pivot_ = 0;
};

}  // namespace

void draw_random_cases(Batch& batch, std::size_t count, Spread spread, bool one_configuration, Random& random,
                       const std::optional<Range>& terms) {
  const Range lengths = terms.value_or(batch.contract()[Key::terms].range);
  with_host(batch.host(),
            [&]<class T>() { random = Drawer<T>(batch, count, lengths, random).draw(spread, one_configuration); });
}

}  // namespace bitexact
