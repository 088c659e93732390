#include "tb/run/pacing.hpp"

#include <bit>
#include <set>

#include "tb/run/stalls.hpp"

namespace bitexact {
namespace {

constexpr int longest_gap = 70000;  // Past a count of 16 bits.

int fewest_terms(const Design& design) { return static_cast<int>(design.contract.terms().min); }
Range shortest(const Design& design) { return {fewest_terms(design), fewest_terms(design)}; }

// A measure of what one cycle costs to simulate.
std::uint64_t products_per_cycle(const Design& design) {
  return static_cast<std::uint64_t>(design.contract.lanes()) * std::max(design.contract.terms_per_beat, 1);
}

// At least `length` cases. A lap has a prime number of them, so that no slip by a power of two finds the same case.
Drill drill_of(const Design& design, std::uint64_t length, const Range& terms, Timing timing = {}) {
  constexpr std::uint64_t most_operands = 200000;
  const Contract& contract = design.contract;
  const std::uint64_t operands = static_cast<std::uint64_t>(terms.max) * (contract.rows + contract.cols);
  const std::size_t lap = (operands + contract.lanes()) * 61 <= most_operands ? 61 : 7;
  const std::size_t cases = std::min<std::uint64_t>(length, lap);
  timing.laps = (length + cases - 1) / cases;
  return {.cases = cases, .terms = terms, .timing = std::move(timing)};
}

// Long enough for a design that is still working on a case to move a beat.
int rest_for(const Pace& pace, std::uint64_t stretch) {
  return static_cast<int>(
      std::min<std::uint64_t>(2 * stretch * std::max(pace.latency, pace.period) + 8, most_stall_cycles));
}

bool is_held_back(const Binding& binding, std::size_t index, std::uint32_t signals) {
  const Channel& input = binding.inputs[index];
  return input.configuration || input.ready || !input.overlap ||
         (input.valid && (signals & stall::valid(index)) != 0) ||
         (input.after && is_held_back(binding, *input.after, signals));
}

// Each kind of drill is listed with the most telling first, and gets the same number of cycles.
class DrillWriter {
 public:
  DrillWriter(const Design& design, const Pace& pace, const PacingOptions& options, Random& random)
      : design_(design),
        binding_(design.binding),
        pace_(pace),
        random_(random),
        stalls_(options.may_stall ? possible_stalls(binding_) : 0),
        cycles_each_(std::clamp<std::int64_t>(20'000'000 / products_per_cycle(design), 8000, 300000) /
                     (options.brief ? 8 : 1)) {
    // Sums of up to four beats have a start, a middle and an end.
    int step = 1;
    for (const Channel& input : binding_.inputs) {
      for (const TimeAxis& time : input.time) step = std::max(step, time.axis == Axis::k ? time.step : 1);
    }
    const Range& terms = design.contract.terms();
    short_ = {terms.min, terms.nearest(4 * step)};
    several_beats_ = {terms.nearest(2 * step + 1), short_.max};
    longest_ = {terms.nearest(2048 * step), terms.nearest(2048 * step)};
    longest_beats_ = input_beats(design, static_cast<int>(longest_.min));
    beats_ = input_beats(design, static_cast<int>(several_beats_.min));
    const std::size_t fewest_beats = input_beats(design, fewest_terms(design));
    stretch_ = (input_beats(design, static_cast<int>(short_.max)) + fewest_beats - 1) / fewest_beats;
    rest_ = rest_for(pace, stretch_);
  }

  std::vector<Drill> write() && {
    // Rests go first: other drills leave an input idle in passing, and would explain a fault in sleep less plainly.
    add_long_rests();
    add_waiting_receivers();
    for (const std::uint32_t inputs : groups(stall::inputs)) {
      add_gaps(inputs, 0);
      if (beats_ > 1) add_gaps(inputs, 1);
      add_steady_sources(inputs);
    }
    for (const std::uint32_t outputs : groups(stall::outputs)) {
      add_gaps(outputs, 0);
      add_steady_receivers(outputs);
    }
    add_full_inputs();
    add_bus_waits();
    if (binding_.reset) {
      add_resets_in_each_cycle({});
      for (const std::uint32_t outputs : groups(stall::outputs)) {
        add_resets_at_each_fill(outputs);
        add_resets_in_each_cycle({{.signals = outputs, .cycles = rest_}});
      }
    }
    return std::move(drills_);
  }

 private:
  // The signals among `side` that may be withheld for long: all together, and each alone.
  [[nodiscard]] std::vector<std::uint32_t> groups(std::uint32_t side) const {
    const std::uint32_t all = stalls_ & side;
    std::vector<std::uint32_t> found{all};
    for (std::uint32_t left = all; left != 0 && !std::has_single_bit(all); left &= left - 1)
      found.push_back(left & (0 - left));
    std::erase_if(found, [&](std::uint32_t signals) { return signals == 0 || !comes_to_rest(binding_, signals); });
    return found;
  }

  // How many beats of a result these outputs may have given when they pause: one, half of them, or all but one.
  [[nodiscard]] std::set<std::size_t> inner_beats(std::uint32_t outputs) const {
    std::set<std::size_t> found{1};
    for (std::size_t i = 0; i < binding_.outputs.size(); ++i) {
      const std::size_t beats = beats_per_case(design_.contract, binding_.outputs[i], 1);
      if ((outputs & stall::ready(i)) != 0 && beats > 1) found.insert({beats / 2, beats - 1});
    }
    return found;
  }

  // Starts a kind of drill. Single channels share one allowance, so that many channels make no long run.
  void allow_cycles(std::uint32_t signals = 0) {
    const std::uint32_t side = stalls_ & ((signals & stall::inputs) != 0 ? stall::inputs : stall::outputs);
    cycles_left_ = signals == 0 || signals == side ? cycles_each_ : cycles_each_ / std::popcount(side);
    is_first_ = true;
  }

  // The first of a kind is always afforded.
  bool afford(std::uint64_t cycles) {
    if (!std::exchange(is_first_, false) && std::cmp_greater(cycles, cycles_left_)) return false;
    cycles_left_ -= static_cast<std::int64_t>(cycles);
    return true;
  }

  [[nodiscard]] std::uint64_t cycles_for(std::uint64_t cases) const {
    return pace_.latency + cases * pace_.period * stretch_;
  }
  [[nodiscard]] std::uint64_t overfill() const { return pace_.capacity + pace_.capacity / 8 + 4; }

  void add(std::uint64_t length, const Range& terms, Timing timing) {
    drills_.push_back(drill_of(design_, length, terms, std::move(timing)));
  }

  void add_waiting_receivers() {
    const std::uint32_t receivers = stalls_ & possible_waits(binding_);
    if (receivers == 0) return;
    add(1, short_, {.waits_for_valid = receivers});
    for (const std::uint32_t outputs : groups(receivers)) {
      add(8, short_, {.waits_for_valid = outputs});
      add(overfill(), shortest(design_),
          {.pauses = {{.signals = outputs, .cycles = rest_}}, .waits_for_valid = outputs});
      add(8, short_,
          {.pauses = {{.signals = stall::inputs & stalls_, .cases = 4, .cycles = std::max(rest_, long_gap)}},
           .waits_for_valid = outputs});
    }
  }

  // For designs that go to sleep, and for timeouts.
  void add_long_rests() {
    const int longest = static_cast<int>(std::clamp<std::int64_t>(cycles_each_ / 4, long_gap, longest_gap));
    for (const std::uint32_t inputs : groups(stall::inputs)) {
      const int cycles = inputs == (stalls_ & stall::inputs) ? longest : long_gap;
      add(2, short_, {.pauses = {{.signals = inputs, .cycles = long_gap}}});
      add(4, short_, {.pauses = {{.signals = inputs, .cases = 2, .cycles = cycles}}});
      if (binding_.reset)
        add(4, short_,
            {.pauses = {{.signals = inputs, .cases = 1, .cycles = long_gap}}, .reset_after = most_stall_cycles});
      if (beats_ == 1) continue;
      add(3, several_beats_, {.pauses = {{.signals = inputs, .cases = 1, .beats = 1, .cycles = cycles}}});
      add(3, longest_, {.pauses = {{.signals = inputs, .cases = 1, .beats = longest_beats_ - 1, .cycles = long_gap}}});
    }
    // One result can wait in any design that has a ready.
    if (const std::uint32_t outputs = stalls_ & stall::outputs; outputs != 0)
      add(1, short_, {.pauses = {{.signals = outputs, .cycles = std::max(long_gap, rest_)}}});
    for (const std::uint32_t outputs : groups(stall::outputs)) {
      const int cycles = std::max(outputs == (stalls_ & stall::outputs) ? longest : long_gap, rest_);
      add(overfill(), shortest(design_), {.pauses = {{.signals = outputs, .cycles = cycles}}});
      add(std::min<std::uint64_t>(overfill(), 8), longest_, {.pauses = {{.signals = outputs, .cycles = rest_}}});
      for (const std::size_t beat : inner_beats(outputs)) {
        add(overfill() + 2, several_beats_,
            {.pauses = {{.signals = outputs, .cases = 1, .beats = beat, .cycles = std::max(rest_, long_gap)}}});
      }
    }
    if ((stalls_ & stall::enable) == 0) return;
    const auto add_freeze = [&](std::uint64_t cycle, const Range& terms) {
      std::vector<std::uint32_t> frozen(std::min<std::uint64_t>(cycle, long_gap));
      frozen.resize(frozen.size() + long_gap, stall::enable);
      add(4, terms, {.stalls = std::move(frozen)});
    };
    add_freeze(cycles_for(1), short_);
    if (beats_ > 1) add_freeze(longest_beats_ / 2 + 1, longest_);
  }

  // A queue at an input fills with no stall of an output, too: while another input is idle, or before a slow core.
  void add_full_inputs() {
    constexpr std::uint64_t most_cases = 20000;
    const auto length_for = [&](std::uint64_t cycles_a_case) {
      return std::clamp<std::uint64_t>(cycles_each_ / 2 / binding_.inputs.size() / cycles_a_case, 8, most_cases);
    };
    const std::uint64_t length = length_for(pace_.period);
    std::uint32_t with_ready = 0;
    for (std::size_t i = 0; i < binding_.inputs.size(); ++i)
      with_ready |= binding_.inputs[i].ready ? stall::valid(i) : 0;
    for (const std::uint32_t idle : groups(stall::inputs)) {
      if ((with_ready & ~idle) == 0) continue;
      add(length, shortest(design_),
          {.pauses = {{.signals = idle, .cases = 1, .cycles = rest_}},
           .reset_after = binding_.reset ? most_stall_cycles : 0});
      if (beats_ > 1) {
        add(length_for(pace_.period * stretch_) / 2, several_beats_,
            {.pauses = {{.signals = idle, .cases = 1, .beats = 1, .cycles = long_gap}}});
      }
    }
    if (with_ready == 0 || !binding_.reset || !groups(stall::outputs).empty()) return;
    // The first pass has half of the cases. Such a queue has room in one cycle of a few, so two in a row are tried.
    const int half_way = static_cast<int>(std::min<std::uint64_t>(length / 4 * pace_.period, most_stall_cycles - 1));
    for (const int cycle : {half_way, half_way + 1}) add(length, shortest(design_), {.reset_after = cycle});
  }

  // Each wait of a bus on every transfer. Then each that can last, once and for long, from each cycle of a case on: a
  // design may give up on half a write, on a response or on a result that nobody reads.
  void add_bus_waits() {
    constexpr std::uint32_t request = stall::of(BusWait::request);
    constexpr std::uint32_t data = stall::of(BusWait::data);
    constexpr std::uint32_t reply = stall::of(BusWait::reply);
    for (const std::uint32_t waits :
         {request | stall::of(BusWait::filler), data, reply, stall::of(BusWait::until_valid)}) {
      if ((stalls_ & waits) == 0) continue;
      // Primes, so that the free cycle falls in step neither with a filler of two cycles nor with the design.
      for (const int cycles : {7, 13}) add(3, shortest(design_), at_rates({{stalls_ & waits, {1, cycles}}}));
    }
    constexpr std::uint64_t longest_holds = 24, shorter_hold = 300;
    // A case's latency also counts the cycle after reset, and the one in which the last word is handed on.
    const std::uint64_t last = std::max<std::uint64_t>(pace_.latency, 3) - 3;
    const std::uint64_t places = std::min<std::uint64_t>(last + 1, long_gap);
    for (const std::uint32_t waits : {request | data, request, data, reply}) {
      if ((stalls_ & waits) != waits) continue;
      allow_cycles();
      cycles_left_ /= 2;
      for (std::uint64_t turn = 0; turn < places; ++turn) {
        // From both ends, since the last transfers are the polls and the reads.
        const std::uint64_t start = turn % 2 == 0 ? last - turn / 2 : turn / 2;
        const std::uint64_t hold = turn < longest_holds ? long_gap : shorter_hold;
        if (start + hold > most_stall_cycles || !afford(hold + cycles_for(2))) continue;
        std::vector<std::uint32_t> masks(start);
        masks.resize(start + hold, waits);
        add(2, shortest(design_), {.stalls = std::move(masks)});
      }
    }
  }

  // A beat that comes just as a timeout ends, or as the design turns idle, needs a gap of exactly the right length.
  void add_gaps(std::uint32_t signals, std::size_t beat) {
    constexpr int every_gap_to = 264;
    std::vector<int> gaps;
    for (int cycles = 1; cycles <= every_gap_to; ++cycles) gaps.push_back(cycles);
    // The design may have begun to count at its last input, before the pause did.
    const int early = static_cast<int>(std::min<std::uint64_t>(pace_.latency, 16)) + 3;
    for (const int timeout : {300, 500, 512, 1000, 1024, 2000, 2048, 4096}) {
      for (int cycles = timeout - early; cycles <= timeout + 3; ++cycles) gaps.push_back(cycles);
    }
    allow_cycles(signals);
    Timing timing;
    for (const int cycles : gaps) {
      if (!afford(cycles + cycles_for(1))) break;
      timing.pauses.push_back({.signals = signals, .cases = timing.pauses.size() + 1, .beats = beat, .cycles = cycles});
    }
    const std::uint64_t length = timing.pauses.size() + 2;
    add(length, beat == 0 ? short_ : several_beats_, std::move(timing));
  }

  [[nodiscard]] static std::vector<Rate> slow_rates() {
    std::vector<Rate> rates{{1, 2}, {1, 3}, {2, 3}, {1, 4}, {3, 4}, {1, 8}, {7, 8}, {15, 16}, {2, 5}, {1, 16}};
    for (const int cycles : {5, 6, 7, 32, 9, 10, 11, 12, 13, 14, 15, 64, 128, 256}) rates.push_back({1, cycles});
    for (int cycles = 17; cycles < 64; ++cycles) rates.push_back({1, cycles});
    return rates;
  }

  // Enough cases to fill the design at this rate, or to take its pointers round, but fewer the slower it is.
  [[nodiscard]] std::uint64_t cases_at(const Rate& rate) const {
    const std::uint64_t cycles = 4000;
    return std::max<std::uint64_t>(cycles * rate.beats / rate.cycles / (pace_.period * stretch_), 3);
  }

  void add_steady_sources(std::uint32_t inputs) {
    allow_cycles(inputs);
    for (const Rate& rate : slow_rates()) {
      const std::uint64_t cases = cases_at(rate);
      if (afford(cycles_for(cases) * rate.cycles / rate.beats)) add(cases, short_, at_rates({{inputs, rate}}));
    }
    if (longest_.min == short_.max) return;
    allow_cycles(inputs);
    for (const Rate& rate : slow_rates()) {
      if (afford(3 * longest_beats_ * rate.cycles / rate.beats)) add(3, longest_, at_rates({{inputs, rate}}));
    }
  }

  // Near the rate at which results are made, a queue stays long at each level, and is read and written in one cycle.
  void add_steady_receivers(std::uint32_t outputs) {
    std::size_t beats = 1;
    for (const Channel& output : binding_.outputs) beats = std::max(beats, beats_per_case(design_.contract, output, 1));
    const int even = static_cast<int>(std::clamp<std::uint64_t>(pace_.period / beats, 1, long_gap));
    const auto add_at = [&](const Rate& source, const Rate& receiver) {
      const std::uint64_t cases = std::max(std::min(cases_at(source), cases_at(receiver)), 3 * overfill());
      const std::uint64_t cycles = std::max(pace_.period * source.cycles / source.beats,
                                            std::uint64_t{beats} * receiver.cycles / receiver.beats);
      const std::uint32_t inputs = comes_to_rest(binding_, stalls_ & stall::inputs) ? stalls_ & stall::inputs : 0;
      if (afford(cases * cycles)) add(cases, shortest(design_), at_rates({{inputs, source}, {outputs, receiver}}));
    };
    allow_cycles(outputs);
    for (const int cycles : {2 * even, even + 1, even + 2, 3 * even + 1}) add_at({1, 1}, {1, cycles});
    for (const Rate& rate : slow_rates()) {
      add_at({1, 1}, rate);
      if (rate.cycles <= 8 && even == 1) add_at(rate, {rate.beats * 8, rate.cycles * 8 + 1});
      if (rate.cycles <= 8) add_at(rate, {1, rate.cycles * even / rate.beats + 1});
    }
  }

  // First in each cycle in which the first case passes from the inputs to the outputs, then in the others at random.
  void add_resets_in_each_cycle(const std::vector<Pause>& pauses) {
    constexpr std::uint64_t most_resets = 400;
    const std::uint64_t last = std::min<std::uint64_t>(pace_.latency * stretch_ + cycles_for(3) + 4, most_stall_cycles);
    const std::uint64_t inputs_end = std::min<std::uint64_t>(beats_, pace_.latency);
    std::vector<std::uint64_t> cycles;
    if (last > most_resets / 4) {
      for (std::uint64_t cycle = pace_.latency + 2; cycle >= inputs_end && cycles.size() < most_resets / 4; --cycle)
        cycles.push_back(cycle);
      for (std::uint64_t cycle = 1; cycle <= 4; ++cycle) cycles.push_back(cycle);
      while (cycles.size() < most_resets) cycles.push_back(random_.between<std::uint64_t>(1, last));
    } else {
      for (std::uint64_t cycle = 1; cycle <= last; ++cycle) cycles.push_back(cycle);
    }
    allow_cycles(pauses.empty() ? 0 : pauses.front().signals);
    for (const std::uint64_t cycle : cycles) {
      const std::uint64_t length = 2 * (cycle / pace_.period + 1);
      if (!afford(cycle + binding_.reset_cycles + cycles_for(length) + pauses.size() * rest_)) continue;
      add(length, several_beats_, {.pauses = pauses, .reset_after = static_cast<int>(std::min(cycle, last))});
    }
  }

  // The design is given just so many cases while its outputs are paused, from the start or after they have moved.
  void add_resets_at_each_fill(std::uint32_t outputs) {
    const auto add_at = [&](std::uint64_t fill, std::size_t beats) {
      const std::size_t moved = beats > 0 ? 1 : 0;
      const Pause pause{.signals = outputs, .cases = moved, .beats = beats, .cycles = rest_};
      // The first pass gets half of the cases, which is one for each lap.
      drills_.push_back({.cases = 2,
                         .terms = shortest(design_),
                         .timing = {.pauses = {pause}, .laps = fill + 2 * moved, .reset_after = most_stall_cycles}});
    };
    add_at(overfill(), 0);
    for (const std::size_t beats : inner_beats(outputs)) add_at(overfill(), beats);
    // The lowest levels, those at which flags such as "almost full" change, and then the rest.
    const std::uint64_t most = pace_.capacity;
    std::vector<std::uint64_t> fills;
    const auto want = [&](std::uint64_t fill) {
      if (fill > 0 && fill <= most + 1 && std::ranges::count(fills, fill) == 0) fills.push_back(fill);
    };
    for (std::uint64_t fill = 1; fill <= 8; ++fill) want(fill);
    for (const std::uint64_t fill : {most, most - 1, most - 2, most - 3, most / 2, most * 3 / 4}) want(fill);
    for (std::uint64_t fill = 9; fill <= most + 1; fill += 1 + fill / 64) want(fill);
    allow_cycles(outputs);
    for (const std::uint64_t fill : fills) {
      if (!afford(2 * (3 * (fill + 1) * pace_.period + std::uint64_t{2} * rest_ + binding_.reset_cycles))) continue;
      add_at(fill, 0);
      add_at(fill, 1);
    }
  }

  const Design& design_;
  const Binding& binding_;
  const Pace& pace_;
  Random& random_;
  const std::uint32_t stalls_;
  const std::int64_t cycles_each_;
  std::size_t longest_beats_ = 1;
  Range short_, several_beats_, longest_;  // Lengths of sums.
  std::size_t beats_ = 1;                  // The fewest in a case of `several_beats_`.
  std::uint64_t stretch_ = 1;              // How many times longer than the shortest case one of `short_` may take.
  int rest_ = 0;
  std::int64_t cycles_left_ = 0;
  bool is_first_ = true;
  std::vector<Drill> drills_;
};

}  // namespace

bool comes_to_rest(const Binding& binding, std::uint32_t signals) {
  for (std::size_t i = 0; i < binding.inputs.size(); ++i) {
    if (!is_held_back(binding, i, signals)) return false;
  }
  return true;
}

std::size_t input_beats(const Design& design, int terms) {
  std::size_t beats = 1;
  for (const Channel& input : design.binding.inputs)
    beats = std::max(beats, beats_per_case(design.contract, input, terms));
  return beats;
}

Pace likely_pace(const Design& design) {
  std::uint64_t beats_out = 1, latency = 8;
  for (const Channel& output : design.binding.outputs) {
    beats_out = std::max<std::uint64_t>(beats_out, beats_per_case(design.contract, output, 1));
    latency = std::max<std::uint64_t>(latency, output.latency.value_or(0));
  }
  const std::uint64_t beats_in = input_beats(design, fewest_terms(design));
  return {.latency = beats_in + latency + beats_out, .period = std::max(beats_in, beats_out), .capacity = 16};
}

std::vector<Drill> measuring_drills(const Design& design) {
  return {{.cases = 1, .terms = shortest(design)}, {.cases = measured_cases, .terms = shortest(design)}};
}

std::vector<Drill> long_runs(const Design& design, const Pace& pace, const PacingOptions& options) {
  constexpr std::uint64_t most_cases = 1 << 20, most_results = 1 << 22, margin = 64;
  constexpr std::uint64_t most_cycles = 10'000'000, most_products = 700'000'000;
  const std::uint64_t lanes = design.contract.lanes();
  const std::uint64_t cycles =
      std::min(most_cycles, most_products / products_per_cycle(design)) / (options.brief ? 8 : 1);
  const auto length_within = [&](std::uint64_t allowed) {
    const std::uint64_t usual = std::min<std::uint64_t>(lanes <= 64 ? 1 << 16 : 1 << 12, allowed / pace.period);
    const std::uint64_t length = std::min({std::max(usual, options.least_run), most_cases, most_results / lanes});
    return std::bit_floor(std::max<std::uint64_t>(length, 8));
  };
  // A cycle of one multiplier with one stream costs a quarter of the others'.
  const bool scalar = products_per_cycle(design) == 1 && design.binding.inputs.size() == 1;
  const std::uint64_t length = length_within(scalar ? 4 * cycles : cycles);
  std::vector<Drill> runs{drill_of(design, length + std::min(length / 2, margin), shortest(design))};

  const std::uint32_t outputs = options.may_stall ? possible_stalls(design.binding) & stall::outputs : 0;
  if (outputs == 0 || !comes_to_rest(design.binding, outputs)) return runs;
  const std::uint64_t filled = length_within(cycles / 2);
  Timing timing;
  for (std::uint64_t count = 1; count <= filled; count *= 2)
    timing.pauses.push_back({.signals = outputs, .cases = count - 1, .cycles = rest_for(pace, 1)});
  runs.push_back(drill_of(design, filled + filled / 4 + margin, shortest(design), std::move(timing)));
  return runs;
}

std::vector<Drill> pacing_drills(const Design& design, const Pace& pace, const PacingOptions& options, Random& random) {
  return DrillWriter(design, pace, options, random).write();
}

}  // namespace bitexact
