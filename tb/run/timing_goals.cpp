#include "tb/run/timing_goals.hpp"

namespace bitexact {
namespace {

using Status = GoalResult::Status;

class TimingGoals {
 public:
  TimingGoals(const Design& design, const RunOptions& options, const RunRecord& record)
      : design_(design),
        binding_(design.binding),
        options_(options),
        activity_(record.activity),
        failed_(record.finding.has_value()),
        stalls_(possible_stalls(binding_)) {}

  std::vector<GoalResult> list() && {
    if (binding_.enable) add_stall("enable low between cycles of work", (activity_.stalls & stall::enable) != 0);
    for (std::size_t i = 0; i < binding_.inputs.size(); ++i) {
      if ((stalls_ & stall::valid(i)) != 0 && !binding_.inputs[i].addresses)
        add_stall("a gap in " + binding_.inputs[i].name, (activity_.stalls & stall::valid(i)) != 0);
    }
    for (std::size_t i = 0; i < binding_.outputs.size(); ++i) {
      if ((stalls_ & stall::ready(i)) != 0 && !binding_.outputs[i].addresses)
        add_output(binding_.outputs[i], stall::ready(i));
    }
    if (binding_.reset) add("a reset with work in flight", activity_.resets_in_flight > 0);
    const bool one_at_a_time = !std::ranges::all_of(binding_.inputs, &Channel::overlap);
    add("cases back to back", activity_.back_to_back, one_at_a_time ? "overlap is false" : "");
    if (has_junk_lanes()) add("junk in the lanes past terms", activity_.junk_padding);
    if (has_drills(design_, options_)) add_rests();
    if (has_drills(design_, options_) && binding_.bus) add_bus(*binding_.bus);
    return std::move(goals_);
  }

 private:
  // `obstacle` is why the goal cannot be hit, if it cannot.
  void add(std::string name, bool hit, std::string obstacle = {}) {
    const Status status = hit ? Status::hit : obstacle.empty() ? Status::missed : Status::unreachable;
    goals_.push_back({.name = std::move(name), .status = status, .reason = hit ? "" : std::move(obstacle)});
  }

  void add_stall(std::string name, bool hit, std::string obstacle = {}) {
    add(std::move(name), hit, options_.stalls == 0 ? "--stalls is 0" : std::move(obstacle));
  }

  void add_output(const Channel& output, std::uint32_t bit) {
    const std::string obstacle = (possible_waits(binding_) & bit) == 0 ? "waits_for_ready is true" : "";
    add_stall("a result that waits on " + output.name, (activity_.stalls & bit) != 0, obstacle);
    if (!has_drills(design_, options_)) return;
    add_stall("a receiver that waits for valid on " + output.name, (activity_.waits & bit) != 0, obstacle);
    add_stall("a stall of " + output.name + " until the design is full", (activity_.pushed_back & bit) != 0,
              why_never_full());
  }

  [[nodiscard]] std::string why_never_full() const {
    if (!comes_to_rest(binding_, stall::outputs)) return "an input has no ready, so the design cannot push back";
    return activity_.pushed_back == 0 && !failed_ ? "the design has room for every case of the longest stall" : "";
  }

  void add_bus(const Bus& bus) {
    for (const Bus::Wait& wait : bus.waits) {
      if (wait.goal.empty()) continue;
      add_stall(fmt::format("on the bus, {}", wait.goal), (activity_.stalls & stall::of(wait.kind)) != 0);
    }
  }

  void add_rests() {
    if (binding_.reset && (stalls_ & stall::outputs) != 0)
      add_stall("a reset when the design is full", activity_.reset_when_full, why_never_full());
    const std::uint32_t inputs = stalls_ & stall::inputs;
    if (inputs == 0) return;
    const std::string obstacle = comes_to_rest(binding_, inputs) ? "" : "an input has neither valid nor ready";
    const std::string rest = fmt::format("{} idle cycles", grouped(long_gap));
    add_stall(rest + " between cases", activity_.longest_gap_between_cases >= long_gap, obstacle);
    const bool has_inside = std::ranges::any_of(binding_.inputs, [&](const Channel& input) {
      return input.valid && input.pacing.stalls &&
             beats_per_case(design_.contract, input, design_.contract.max_terms()) > 1;
    });
    if (has_inside) add_stall(rest + " inside a case", activity_.longest_gap_inside_case >= long_gap, obstacle);
  }

  [[nodiscard]] bool has_junk_lanes() const {
    return std::ranges::any_of(binding_.inputs, [&](const Channel& input) {
      return input.pad == Pad::junk && std::ranges::any_of(input.fields, [&](const Field& field) {
               return can_be_short(field, design_.contract);
             });
    });
  }

  const Design& design_;
  const Binding& binding_;
  const RunOptions& options_;
  const Activity& activity_;
  const bool failed_;
  const std::uint32_t stalls_;
  std::vector<GoalResult> goals_;
};

}  // namespace

std::vector<GoalResult> timing_goals(const Design& design, const RunOptions& options, const RunRecord& record) {
  return TimingGoals(design, options, record).list();
}

}  // namespace bitexact
