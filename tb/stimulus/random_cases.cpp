#include "tb/stimulus/random_cases.hpp"

#include "tb/stimulus/spread.hpp"

namespace bitexact {
namespace {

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
    // One hash gives four values.
    const std::uint32_t quarter = count / 4, mask = span - 1;
    std::int32_t* __restrict second = values + quarter;
    std::int32_t* __restrict third = second + quarter;
    std::int32_t* __restrict fourth = third + quarter;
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

// Cases are drawn in groups. A group has one window for each input, and one configuration.
template <class T>
class Drawer {
 public:
  Drawer(Batch& batch, const Draw& draw, std::span<const Windows> windows, Random& random)
      : batch_(batch), contract_(batch.contract()), draw_(draw), windows_(windows), random_(random) {
    for (const InputId input : contract_.inputs()) {
      const Domain& domain = contract_.domains[input];
      if (input == terms_input || (!contract_.is_operand(input) && batch.stride(input) == 0)) continue;
      slots_.push_back({.input = input,
                        .domain = &domain,
                        .all = window_of(domain.range),
                        .bits = bit_length(domain.range.largest_magnitude()),
                        .lanes = contract_.width(contract_.axes(input)),
                        .is_operand = contract_.is_operand(input)});
      has_configuration_ |= domain.held;
      has_operands_ |= slots_.back().is_operand;
    }
    has_configuration_ |= contract_.domains[terms_input].held;
  }

  void draw() {
    batch_.first_term.resize(draw_.count + 1);
    for (const InputId input : contract_.inputs()) {
      if (batch_.stride(input) != 0) batch_.values[input].resize(draw_.count * batch_.stride(input));
    }
    std::vector<std::size_t> starts{0};
    while (starts.back() < draw_.count) {
      const std::size_t length = has_configuration_ ? short_or_long_run() : 2 + random_.below(has_operands_ ? 6 : 30);
      starts.push_back(std::min(draw_.count, starts.back() + length));
      draw_lengths(starts[starts.size() - 2], starts.back());
    }
    for (const Slot& slot : slots_) {
      if (slot.is_operand) batch_.operands(slot.input).resize(batch_.first_term.back() * slot.lanes);
    }
    for (std::size_t group = 0; group + 1 < starts.size(); ++group) draw_group(starts[group], starts[group + 1]);
    put_in_order(batch_);
  }

 private:
  struct Window {
    T min, max;
  };
  struct Slot {
    InputId input = 0;
    const Domain* domain = nullptr;
    Window all;
    int bits = 0;
    std::size_t lanes = 1;
    bool is_operand = false;
  };
  enum class Style { matched, any_size, uniform };

  static Window window_of(const Range& range) { return {static_cast<T>(range.min), static_cast<T>(range.max)}; }

  std::size_t short_or_long_run() { return 2 + random_.below(random_.one_in(2) ? 14 : 126); }

  // Whether a case has the configuration of the one before it.
  [[nodiscard]] bool repeats(std::size_t index, std::size_t group_start) const {
    return index > (draw_.one_configuration ? 0 : group_start);
  }

  void draw_lengths(std::size_t from, std::size_t to) {
    const Range& lengths = draw_.terms ? *draw_.terms : contract_.terms();
    const int least = static_cast<int>(lengths.min), most = static_cast<int>(lengths.max);
    const bool held = contract_.domains[terms_input].held;
    for (std::size_t index = from; index < to; ++index) {
      // Only a run of short sums fills every stage of a design while its output waits.
      if (index == run_end_) {
        run_end_ += short_or_long_run();
        short_sums_ = draw_.spread != Spread::uniform && random_.one_in(4);
      }
      int terms = least;
      if (!draw_.lengths.empty()) {
        terms = draw_.lengths[index];
      } else if (least < most && held && repeats(index, from)) {
        terms = batch_.terms(index - 1);
      } else if (least < most) {
        terms = random_.between(least, short_sums_ ? std::min(least + 2, most) : most);
      }
      batch_.first_term[index + 1] = batch_.first_term[index] + terms;
      if (batch_.stride(terms_input) != 0) batch_.values[terms_input].template as<T>()[index] = terms;
    }
  }

  Style draw_style() {
    const std::uint64_t eighth = random_.below(8);
    if (draw_.spread == Spread::uniform) return Style::uniform;
    if (windows_.empty()) return eighth < 3 ? Style::any_size : Style::uniform;
    if (eighth == 0) return Style::any_size;
    return eighth == 1 ? Style::uniform : Style::matched;
  }

  // Where the cases of a group end that have values of their own. The others repeat a configuration.
  [[nodiscard]] std::size_t end_of_drawn(const Slot& slot, std::size_t from, std::size_t to) const {
    if (!slot.domain->held) return to;
    return repeats(from, from) ? from : from + 1;
  }

  void draw_group(std::size_t from, std::size_t to) {
    const Style style = draw_style();
    // Windows suit only the configuration that was drawn from them.
    if (from == 0 || !draw_.one_configuration || !has_configuration_)
      chosen_ = random_.below(std::max<std::size_t>(windows_.size(), 1));
    // Now and then one input leaves its window.
    const std::size_t unmatched = random_.below(8 * std::max<std::size_t>(slots_.size(), 1));
    for (const Slot& slot : slots_) {
      Window window = slot.all;
      if (style == Style::matched && unmatched != static_cast<std::size_t>(&slot - slots_.data()))
        window = window_of(windows_[chosen_][slot.input]);
      if (style == Style::any_size) {
        const int bits = static_cast<int>(random_.below(slot.bits + 1));
        const T reach = T{1} << bits;
        if (bits < slot.bits)
          window = {std::clamp<T>(T{0} - reach, window.min, window.max), std::clamp<T>(reach, window.min, window.max)};
      }
      if (slot.is_operand) {
        draw_operands(slot, window, from, to);
      } else {
        draw_values(slot, window, from, to);
      }
    }
  }

  void draw_operands(const Slot& slot, const Window& window, std::size_t from, std::size_t to) {
    std::int32_t* values = batch_.operands(slot.input).data();
    const auto at = [&](std::size_t index) { return values + batch_.first_term[index] * slot.lanes; };
    if (const std::vector<Wide>& fixed = slot.domain->fixed; !fixed.empty()) {
      for (std::size_t index = from; index < to; ++index)
        std::transform(fixed.data(), fixed.data() + (at(index + 1) - at(index)), at(index),
                       [](const Wide& value) { return static_cast<std::int32_t>(value); });
      return;
    }
    const std::size_t drawn_to = end_of_drawn(slot, from, to);
    fill_operands(at(from), at(drawn_to) - at(from), static_cast<std::int64_t>(window.min),
                  static_cast<std::int64_t>(window.max), random_.next());
    // Designs skip zeros, which uniform values seldom give side by side.
    if (draw_.spread != Spread::uniform && random_.one_in(32) && slot.all.min <= 0 && slot.all.max >= 0) {
      const std::uint64_t key = random_.next();
      const std::uint32_t mask = random_.pick({1U, 7U, 31U});
      for (std::uint32_t i = 0; at(from) + i < at(drawn_to); ++i)
        at(from)[i] = (scrambled(key, i) & mask) == 0 ? at(from)[i] : 0;
    }
    for (std::size_t index = drawn_to; index < to; ++index) {
      const std::ptrdiff_t before = at(index) - at(index - 1);
      for (std::ptrdiff_t i = 0; i < at(index + 1) - at(index); ++i)
        at(index)[i] = at(index - 1)[i < before ? i : i % before];
    }
  }

  void draw_values(const Slot& slot, const Window& window, std::size_t from, std::size_t to) {
    const Domain& domain = *slot.domain;
    T* values = batch_.values[slot.input].template as<T>().data();
    const std::size_t drawn_to = end_of_drawn(slot, from, to);
    const std::span<T> drawn(values + from * slot.lanes, values + drawn_to * slot.lanes);
    Random random(random_.next());  // A local one stays in a register.
    if (!domain.fixed.empty()) {
      for (std::size_t i = 0; i < drawn.size(); ++i) drawn[i] = static_cast<T>(domain.fixed[i % slot.lanes]);
    } else if (!domain.choices.empty()) {
      const bool changes = draw_.spread == Spread::uniform || random.one_in(4);
      // A switch such as a ReLU hides half of the values, so it is off more often than on.
      const int lasting =
          domain.choices.size() == 2 && random.one_in(2) ? domain.choices.front() : random.pick(domain.choices);
      for (T& value : drawn) value = changes ? random.pick(domain.choices) : lasting;
    } else {
      // Trailing zeros make exact results and ties, which uniform bits hardly ever do.
      const int size = std::max(bit_length(window.min), bit_length(window.max));
      const int zeros =
          draw_.spread != Spread::uniform && size > 6 && random.one_in(4) ? static_cast<int>(random.below(size)) : 0;
      // A scale may leave its window for them, but a zero point or a bound that did would put results on a limit.
      const T least = size > 16 && window.min >= 0 ? slot.all.min : window.min;
      for (T& value : drawn) value = std::max<T>(random.between(window.min, window.max) >> zeros << zeros, least);
    }
    for (std::size_t i = drawn_to * slot.lanes; i < to * slot.lanes; ++i) values[i] = values[i - slot.lanes];
  }

  Batch& batch_;
  const Contract& contract_;
  const Draw& draw_;
  std::span<const Windows> windows_;
  Random& random_;
  std::vector<Slot> slots_;
  bool has_configuration_ = false, has_operands_ = false, short_sums_ = false;
  std::size_t run_end_ = 0, chosen_ = 0;
};

// A pair in the wrong order is opened. A value that is configuration changes only if the other is too, or else if the
// other's whole range is on the wrong side of it, so that all the cases which share it change alike.
template <class T>
void order_pair(Batch& batch, InputId low_input, InputId high_input) {
  const Domain &low = batch.contract().domains[low_input], &high = batch.contract().domains[high_input];
  const std::size_t low_stride = batch.stride(low_input), high_stride = batch.stride(high_input);
  std::vector<T>& lows = batch.values[low_input].as<T>();
  std::vector<T>& highs = batch.values[high_input].as<T>();
  const auto least = static_cast<T>(low.range.min), greatest = static_cast<T>(high.range.max);
  for (T& lower : lows) lower = std::min(lower, greatest);
  for (T& upper : highs) upper = std::max(upper, least);
  for (std::size_t index = 0; index < batch.size(); ++index) {
    for (std::size_t col = 0; col < std::max({low_stride, high_stride, std::size_t{1}}); ++col) {
      T& lower = lows[index * low_stride + (low_stride > 1 ? col : 0)];
      T& upper = highs[index * high_stride + (high_stride > 1 ? col : 0)];
      if (lower <= upper) continue;
      if (low.held) {
        upper = greatest;
      } else {
        lower = least;
      }
    }
  }
}

}  // namespace

void draw_random_cases(Batch& batch, const Draw& draw, std::span<const Windows> windows, Random& random) {
  with_host(batch.host(), [&]<class T>() { Drawer<T>(batch, draw, windows, random).draw(); });
}

void put_in_order(Batch& batch) {
  const Contract& contract = batch.contract();
  for (InputId input = first_named_input; input < contract.domains.size(); ++input) {
    const std::size_t lanes = contract.width(contract.axes(input));
    for (std::size_t index = 0; index < batch.size() && contract.domains[input].sorted; ++index) {
      sort_along_k(
          std::span(batch.operands(input)).subspan(batch.first_term[index] * lanes, batch.terms(index) * lanes), lanes,
          batch.operand_mask(input));
    }
  }
  if (const auto pair = contract.ordered_pair())
    with_host(batch.host(), [&]<class T>() { order_pair<T>(batch, pair->first, pair->second); });
}

}  // namespace bitexact
