#include "tb/explain/timing_faults.hpp"

#include <bit>

#include "tb/explain/exhibit.hpp"

namespace bitexact {
namespace {

bool passes(const Design& design, const ModelInterface& model, const Scenario& scenario) {
  return !Player(design, model).play(scenario).failed();
}

// Of the channels in a stall mask.
std::vector<std::string> names_of(const Binding& binding, std::uint32_t signals) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < binding.inputs.size(); ++i) {
    if ((signals & stall::valid(i)) != 0) names.push_back(binding.inputs[i].name);
  }
  for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
    if ((signals & stall::ready(i)) != 0) names.push_back(binding.outputs[i].name);
  }
  return names;
}

std::string pause_clause(const Design& design, const Segment& segment, const Pause& pause) {
  const std::vector<std::string> names = names_of(design.binding, pause.signals);
  const std::string subject = join(names, " and ") + (names.size() == 1 ? " is" : " are");
  const std::string cycles = counted(pause.cycles, "cycle");
  if ((pause.signals & stall::inputs) == 0)
    return fmt::format("{} not ready until nothing has moved for {}", subject, cycles);
  const int terms = segment.cases[pause.cases % segment.cases.size()].terms();
  bool inside = false;
  for (std::size_t i = 0; i < design.binding.inputs.size(); ++i) {
    inside |= (pause.signals & stall::valid(i)) != 0 && pause.beats > 0 &&
              pause.beats < beats_per_case(design.contract, design.binding.inputs[i], terms);
  }
  return fmt::format("{} idle {} until nothing has moved for {}", subject, inside ? "inside a case" : "before a case",
                     cycles);
}

// It does if it hangs beside receivers that wait, and passes beside others that stall as much but not for ever.
bool valid_waits_for_ready(const Design& design, const ModelInterface& model, const Scenario& scenario) {
  if (!is_a_hang(Player(design, model).play(scenario))) return false;
  return std::ranges::all_of(std::array{2, 3, 16}, [&](int period) {
    Scenario trial = scenario;
    for (Segment& segment : trial.segments) {
      Timing& timing = segment.timing;
      if (timing.waits_for_valid == 0) continue;
      timing.stalls.assign(period, std::exchange(timing.waits_for_valid, 0));
      timing.stalls.back() = 0;
      timing.repeat = true;
    }
    return passes(design, model, trial);
  });
}

}  // namespace

std::string stalls_sentence(const Design& design, const ModelInterface& model, const Scenario& scenario) {
  const Binding& binding = design.binding;
  std::uint32_t stalled = 0, waiting = 0;
  std::vector<std::string> clauses;
  for (const Segment& segment : scenario.segments) {
    const Timing& timing = segment.timing;
    for (const std::uint32_t mask : timing.stalls) stalled |= mask;
    waiting |= timing.waits_for_valid;
    for (const Pause& pause : timing.pauses) {
      if (timing.pauses.size() > 2) {
        stalled |= pause.signals;
      } else {
        clauses.push_back(pause_clause(design, segment, pause));
      }
    }
  }
  if (waiting != 0 && valid_waits_for_ready(design, model, scenario)) {
    return fmt::format(
        "Valid stays low until ready is high, so a receiver that waits for valid on {}, as AXI4-Stream allows, waits "
        "for ever. If no receiver of this design does, write waits_for_ready = true in its [[output]].",
        join(names_of(binding, waiting), " and "));
  }
  if ((stalled & stall::enable) != 0) clauses.emplace_back("enable is low");
  for (const std::string& name : names_of(binding, stalled & stall::inputs)) clauses.push_back(name + " has a gap");
  for (const std::string& name : names_of(binding, stalled & stall::outputs)) clauses.push_back(name + " is not ready");
  for (const Bus::Wait& wait : binding.bus ? binding.bus->waits : std::vector<Bus::Wait>()) {
    if ((stalled & stall::of(wait.kind)) != 0) clauses.emplace_back(wait.clause);
  }
  for (const std::string& name : names_of(binding, waiting))
    clauses.push_back("the receiver of " + name + " waits for valid");
  return fmt::format("At full rate these cases pass; they fail {}.",
                     clauses.empty() ? "under stalls" : "when " + join(clauses, " and "));
}

std::string long_run_sentence(const Design& design, const ModelInterface& model, const Scenario& scenario) {
  const Segment& failing = scenario.segments.back();
  if (scenario.segments.size() > 1 || failing.timing.laps == 1 || failing.timing.reset_after > 0) return {};
  Scenario trial = scenario;
  Segment& shorter = trial.segments.back();
  for (const std::size_t laps : {failing.timing.laps - 1, failing.timing.laps / 2}) {
    shorter.timing.laps = laps;
    if (passes(design, model, trial)) {
      return fmt::format("It takes many cases with no reset: a run of {} fails, and one of {} passes.",
                         grouped(failing.length()), grouped(shorter.length()));
    }
  }
  return {};
}

std::string padding_sentence(const Design& design, const ModelInterface& model, const Scenario& scenario) {
  const std::vector<Channel>& inputs = design.binding.inputs;
  if (std::ranges::count(inputs, Pad::junk, &Channel::pad) == 0) return {};
  Design padded = design;
  for (Channel& input : padded.binding.inputs) input.pad = Pad::zero;
  if (!passes(padded, model, scenario)) return {};
  return R"(The design uses the lanes past terms in a short last beat: with zero products in them, these cases pass. )"
         R"(If its sender always pads so, write pad = "zero" in that [[input]].)";
}

// A longer reset also shifts whatever counts cycles, so one length that passes is no evidence. The next ones must pass
// too, and from several power-ups.
std::string longer_reset_hint(const Design& design, const ModelInterface& model, const Scenario& scenario) {
  constexpr int longest_tried = 1024, power_ups = 8, earliest_resets = 16;
  if (!design.binding.clock) return {};
  Design longer = design;
  Scenario trial = scenario;
  const auto passes_with = [&](int cycles) {
    for (int seed = power_up_ones; seed <= power_ups; ++seed) {
      longer.binding.reset_cycles = cycles + std::max(seed - 1, 0);
      trial.power_up = seed == power_up_zeros ? scenario.power_up : seed;
      if (!passes(longer, model, trial)) return false;
    }
    // Work that has only just come in takes the longest to flush.
    longer.binding.reset_cycles = cycles;
    Scenario sooner = scenario;
    int& reset_after = sooner.segments.back().timing.reset_after;
    for (reset_after = std::min(reset_after, earliest_resets); reset_after > 0; --reset_after) {
      if (!passes(longer, model, sooner)) return false;
    }
    return true;
  };
  const int stated = design.binding.reset_cycles;
  if (stated >= longest_tried || !passes_with(longest_tried)) return {};
  int cycles = static_cast<int>(std::bit_ceil(static_cast<unsigned>(stated) + 1));
  while (!passes_with(cycles)) cycles *= 2;
  return fmt::format(
      "Some state outlasts {} of {}, and these cases pass after {}. If the design may ask for that, write "
      "reset_cycles = {} in [rtl].",
      counted(stated, "cycle"), design.binding.reset ? "reset" : "idling at power-up", cycles, cycles);
}

}  // namespace bitexact
