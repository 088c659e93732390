// Experiments come before hypotheses, since a wrong value that needs a power-up, a reset or stalls says little about
// the arithmetic. What the failure needs is found out first, and then the scenario is shrunk. The causes are tried in
// turn, and the first that holds is the diagnosis: state, latency, padding, timing, and last the values themselves.
#include "tb/explain/diagnose.hpp"

#include "tb/explain/experiments.hpp"
#include "tb/explain/latencies.hpp"
#include "tb/explain/playback.hpp"
#include "tb/explain/shrink.hpp"
#include "tb/explain/timing_faults.hpp"
#include "tb/explain/worked_example.hpp"
#include "tb/explain/wrong_values.hpp"

namespace bitexact {
namespace {

constexpr int power_ups_tried = 16, alignments_tried = 16;
constexpr std::uint64_t most_power_up_cycles = 100'000;

FaultKind kind_of_break(ProtocolFault::Kind kind) {
  using Kind = ProtocolFault::Kind;
  switch (kind) {
    case Kind::handshake:
    case Kind::missing: return FaultKind::handshake;
    case Kind::assertion:
    case Kind::crash: return FaultKind::assertion;
    case Kind::hang:
    case Kind::loop:
    case Kind::endless: return FaultKind::hang;
  }
  throw std::logic_error("kind_of_break: invalid Kind");
}

Failure::Stage stage_of_value(const Design& design, const Finding& finding) {
  const Contract& contract = design.contract;
  if (finding.wrong_raw && (contract.multiplies || !contract.is_standard())) return Failure::Stage::raw;
  const bool sums_known =
      !contract.multiplies || design.binding.find(Result::raw) != nullptr || !finding.wrong_vector.empty();
  return sums_known ? Failure::Stage::output : Failure::Stage::unobserved;
}

class Diagnoser {
 public:
  Diagnoser(const Design& design, const ModelInterface& model, const Finding& finding, const DiagnosisOptions& options)
      : design_(design),
        model_(model),
        finding_(finding),
        options_(options),
        player_(design, model),
        scenario_(finding.scenario),
        failure_(plain_failure(design, finding)) {}

  Diagnosis run() {
    if (!reproduce()) return {.failure = failure_, .scenario = scenario_};
    failure_ = plain_failure(design_, {.fault = outcome_.fault, .wrong_raw = outcome_.has_wrong_sum()});
    // Before shrinking, which could leave a case so small that it passes by luck.
    needs_power_up_ = passing_power_up().has_value();
    unshrunk_ = scenario_;
    needs_stalls_ = any_timing([](const Timing& timing) { return !timing.is_full_rate(); }) &&
                    passes_with([](Timing& timing) { timing.remove_stalls(); });
    needs_reset_ = any_timing([](const Timing& timing) { return timing.reset_after > 0; }) &&
                   passes_with([](Timing& timing) { timing.reset_after = 0; });
    if (options_.shrink) shrink_scenario();
    outcome_ = player_.play(scenario_);
    const bool is_explained = explain_state() || explain_latency() || explain_padding() || explain_timing();
    if (!is_explained && outcome_.mismatch) explain_values();
    write_text();
    return {.failure = failure_, .scenario = scenario_, .by_stage = accounts_};
  }

 private:
  [[nodiscard]] Exhibit exhibit() const {
    return {.design = design_, .model = model_, .scenario = scenario_, .outcome = outcome_};
  }

  void shrink_scenario() {
    Scenario whole = std::exchange(scenario_, shrink(player_, scenario_, outcome_));
    // A long scenario gets few tries, so the short one suggests a power-up for it.
    outcome_ = player_.play(scenario_);
    if (const auto lucky = needs_power_up_ ? std::nullopt : passing_power_up()) {
      whole.power_up = *lucky;
      needs_power_up_ = !player_.play(whole).failed();
    }
  }

  // Last, since an explanation may choose another example.
  void write_text() {
    outcome_ = player_.play(scenario_);
    if (!outcome_.failed()) return;
    const Exhibit saved = exhibit();
    const Playback playback = play_back(saved);
    failure_.printed = playback.printed;
    std::string example;
    if (outcome_.fault) {
      const std::string& text = outcome_.fault->text;
      example = sentences({text.ends_with('.') ? text : text + ".", moment_sentence(saved, playback)});
    } else {
      const WorkedExample worked = worked_example(design_, player_, outcome_.mismatch.value());
      example = worked.sentence;
      failure_.first_wrong = worked.wrong;
    }
    failure_.text = sentences({before_example_, example, after_example_});
    for (const ValueExplanation& side : by_stage_) {
      accounts_.push_back(
          {.stage = side.stage.value(), .kind = side.kind, .text = sentences({side.before, example, side.after})});
    }
  }

  bool reproduce() {
    outcome_ = player_.play(scenario_);
    if (!outcome_.failed() && finding_.whole_episode) {
      scenario_ = finding_.whole_episode();
      outcome_ = player_.play(scenario_);
    }
    if (!outcome_.failed()) outcome_ = play_until_it_fails(player_, scenario_);
    return outcome_.failed();
  }

  // Zeros, a few seeds and then ones. It notes on the way whether the wrong value varies.
  std::optional<int> passing_power_up() {
    const std::uint64_t last_cycle = player_.bench.activity.cycles + most_power_up_cycles;
    Scenario trial = scenario_;
    for (int turn = 0; turn <= power_ups_tried && player_.bench.activity.cycles < last_cycle; ++turn) {
      trial.power_up = turn < power_ups_tried ? power_up_zeros + turn : power_up_ones;
      const Outcome other = player_.play(trial);
      if (!other.failed()) return trial.power_up;
      varies_with_power_up_ |= other.mismatch && outcome_.mismatch && other.mismatch->got != outcome_.mismatch->got;
    }
    return std::nullopt;
  }

  template <class Test>
  [[nodiscard]] bool any_timing(Test test) const {
    return std::ranges::any_of(scenario_.segments, test, &Segment::timing);
  }

  template <class Change>
  bool passes_with(Change change) {
    Scenario trial = scenario_;
    for (Segment& segment : trial.segments) change(segment.timing);
    return !player_.play(trial).failed();
  }

  // Taking the reset out also moves the stalls against the cases, so other alignments are tried.
  bool fails_with_stalls_alone() {
    if (!passes_with([](Timing& timing) { timing.reset_after = 0; })) return true;
    Scenario trial = finding_.scenario;
    Timing& timing = trial.segments.back().timing;
    timing.reset_after = 0;
    for (int turn = 0; turn < alignments_tried && !timing.stalls.empty(); ++turn) {
      std::ranges::rotate(timing.stalls, timing.stalls.begin() + std::ssize(timing.stalls) / alignments_tried);
      if (player_.play(trial).failed()) return true;
    }
    return false;
  }

  [[nodiscard]] std::string kept_state_sentence() const {
    if (!needs_power_up_)
      return "These cases fail only after a reset with work in flight: some state survives the reset.";
    if (!design_.binding.clock) return "The outcome depends on what a latch holds at power-up.";
    return "The outcome depends on what the registers hold at power-up: some state is not reset.";
  }

  bool explain_state() {
    std::string says;
    if (needs_power_up_ || varies_with_power_up_) says = unknowns_sentence(design_, model_, scenario_);
    const bool keeps_state = needs_power_up_ || (needs_reset_ && !(needs_stalls_ && fails_with_stalls_alone()));
    if (says.empty() && !keeps_state) return false;
    // An x that a longer reset flushes out comes from a register.
    if (const std::string hint = keeps_state ? longer_reset_hint(design_, model_, unshrunk_) : ""; !hint.empty())
      says = hint;
    if (says.empty() && needs_power_up_) says = unknowns_sentence(design_, model_, unshrunk_);
    conclude(FaultKind::uninitialised, says.empty() ? kept_state_sentence() : says);
    return true;
  }

  bool explain_timing() {
    const std::string length = long_run_sentence(design_, model_, scenario_);
    if (needs_stalls_) {
      conclude(outcome_.mismatch ? FaultKind::handshake : failure_.kind,
               sentences({stalls_sentence(design_, model_, scenario_), junk_sentence(exhibit()), length}));
      return true;
    }
    before_example_ = length;
    if (length.empty() && options_.stalls != 0) before_example_ = pace_sentence(exhibit(), unshrunk_);
    return !length.empty();
  }

  void conclude(FaultKind kind, const std::string& says) {
    failure_.kind = kind;
    if (kind == FaultKind::handshake && !idles_on_zeros()) failure_.stage = Failure::Stage::protocol;
    before_example_ = says;
  }

  // Every stall is then a beat of zeros, which the design may add like any other. A wrong value keeps its own stage.
  [[nodiscard]] bool idles_on_zeros() const {
    std::uint32_t others = possible_stalls(design_.binding);
    if (others == 0) return false;
    for (std::size_t i = 0; i < design_.binding.inputs.size(); ++i) {
      if (design_.binding.inputs[i].pacing.idle == Idle::zero) others &= ~stall::valid(i);
    }
    return others == 0;
  }

  bool explain_latency() {
    const auto latencies = passing_latencies(design_, model_, options_.seed, options_.stalls);
    if (!latencies) return false;
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < latencies->size(); ++i) {
      const Channel& output = design_.binding.outputs[i];
      if ((*latencies)[i] == output.latency) continue;
      parts.push_back(
          fmt::format("{} has a latency of {}, not {}", output.name, (*latencies)[i].value(), output.latency.value()));
      if (!failure_.latency) failure_.latency = (*latencies)[i];
    }
    failure_.stage = Failure::Stage::protocol;
    conclude(FaultKind::latency,
             fmt::format("The arithmetic is right, but {}; with that, the design passes.", join(parts, " and ")));
    return true;
  }

  bool explain_padding() {
    const std::string says = padding_sentence(design_, model_, scenario_);
    if (!says.empty()) conclude(FaultKind::padding, says);
    return !says.empty();
  }

  void explain_values() {
    Exhibit chosen = exhibit();
    const ValueExplanation found = explain_wrong_value(chosen, options_);
    // No power-up passes, so a reset need not be what is missing.
    if (found.is_guess && varies_with_power_up_ && !found.outlasts_power_up) {
      return conclude(
          FaultKind::uninitialised,
          "The wrong values depend on what the design holds at power-up: some signal is not reset, is never "
          "written or has no driver.");
    }
    scenario_ = std::move(chosen.scenario);
    if (found.stage) failure_.stage = *found.stage;
    failure_.behaves_as = found.behaves_as;
    by_stage_ = found.by_stage;
    for (ValueExplanation& side : by_stage_) side.before = sentences({before_example_, side.before});
    conclude(found.kind, sentences({before_example_, found.before}));
    after_example_ = found.after;
  }

  const Design& design_;
  const ModelInterface& model_;
  const Finding& finding_;
  const DiagnosisOptions& options_;
  Player player_;
  Scenario scenario_, unshrunk_;
  Outcome outcome_;
  Failure failure_;
  std::string before_example_, after_example_;
  std::vector<ValueExplanation> by_stage_;
  std::vector<StageAccount> accounts_;
  bool needs_power_up_ = false, needs_stalls_ = false, needs_reset_ = false;
  bool varies_with_power_up_ = false;
};

}  // namespace

Failure plain_failure(const Design& design, const Finding& finding) {
  if (finding.fault) return {.kind = kind_of_break(finding.fault->kind), .text = finding.fault->text};
  return {.stage = stage_of_value(design, finding),
          .text = finding.wrong_vector.empty() ? "A value is wrong." : finding.wrong_vector};
}

Diagnosis diagnose(const Design& design, const ModelInterface& model, const Finding& finding,
                   const DiagnosisOptions& options) {
  return Diagnoser(design, model, finding, options).run();
}

}  // namespace bitexact
