#include "tb/explain/diagnose.hpp"

#include "tb/explain/identify.hpp"
#include "tb/explain/pattern.hpp"
#include "tb/explain/shrink.hpp"
#include "tb/explain/timing_faults.hpp"
#include "tb/explain/worked_example.hpp"

namespace bitexact {
namespace {

constexpr int power_ups_tried = 16, most_contract_changes = 4;

std::string sentences(std::initializer_list<std::string> parts) {
  std::vector<std::string> kept(parts);
  std::erase(kept, "");
  return join(kept, " ");
}

// An x is random for each power-up, as a register is, so the experiments cannot tell the one from the other.
std::string places_of_unknowns(const Netlist& netlist) {
  constexpr std::size_t most_places = 4;
  std::vector<std::string> places;
  for (const auto& [file, line] : netlist.unknowns) {
    if (places.size() < most_places) places.push_back(fmt::format("{}:{}", shown(file), line));
  }
  if (places.empty()) return {};
  const std::size_t others = netlist.unknowns.size() - places.size();
  return fmt::format("An x may arise at {}{}.", join(places),
                     others > 0 ? " and on " + counted(others, "more line") : "");
}

class Diagnoser {
 public:
  Diagnoser(const Design& design, const ModelInterface& model, const Finding& finding, std::uint64_t seed)
      : design_(design),
        model_(model),
        finding_(finding),
        seed_(seed),
        player_(design, model),
        scenario_(finding.scenario),
        failure_(plain_failure(design, finding)) {}

  Diagnosis run(bool shrinks) {
    if (!reproduce()) return {failure_, scenario_};
    failure_ = plain_failure(
        design_, {.fault = outcome_.fault, .wrong_raw = outcome_.mismatch && outcome_.mismatch->is_raw_stage});
    // Before shrinking, which could leave a case so small that it passes by luck.
    bool needs_power_up = passing_power_up().has_value();
    const Scenario unshrunk = scenario_;
    const bool needs_stalls = any_timing([](const Timing& timing) { return !timing.is_full_rate(); }) &&
                              passes_with([](Timing& timing) { timing.remove_stalls(); });
    const bool needs_reset = any_timing([](const Timing& timing) { return timing.reset_after > 0; }) &&
                             passes_with([](Timing& timing) { timing.reset_after = 0; });
    if (shrinks) {
      Scenario whole = std::exchange(scenario_, shrink(player_, scenario_, outcome_));
      // A long scenario gets few tries above, so the short one suggests a power-up for it.
      outcome_ = player_.play(scenario_);
      if (const auto lucky = needs_power_up ? std::nullopt : passing_power_up()) {
        whole.power_up = *lucky;
        needs_power_up = !player_.play(whole).failed();
      }
    }
    outcome_ = player_.play(scenario_);
    work_example();
    failure_.text = example_;

    const bool keeps_state = needs_power_up || (needs_reset && !(needs_stalls && fails_with_stalls_alone()));
    if (const std::string hint = keeps_state ? longer_reset_hint(design_, model_, unshrunk) : ""; !hint.empty()) {
      conclude(FaultKind::uninitialised, hint);
    } else if (needs_power_up) {
      conclude(FaultKind::uninitialised, "The outcome depends on " + unknown_values());
    } else if (keeps_state) {
      conclude(FaultKind::uninitialised,
               "This happens only after a reset with work in flight: some state survives the reset.");
    } else if (!explain_latency() && !explain_padding()) {
      const std::string length = long_run_sentence(design_, model_, scenario_);
      if (needs_stalls) {
        conclude(outcome_.mismatch ? FaultKind::handshake : failure_.kind,
                 sentences({stalls_sentence(design_, model_, scenario_), length}));
      } else if (!length.empty()) {
        conclude(failure_.kind, length);
      } else if (outcome_.mismatch) {
        explain_values();
      }
    }
    return {failure_, scenario_};
  }

 private:
  void work_example() {
    if (outcome_.fault) {
      example_ = outcome_.fault->text;
    } else if (design_.contract.is_standard()) {
      example_ = worked_sentence(design_, failing_case(), *outcome_.mismatch, player_.observed);
      failure_.first_wrong = wrong_value(design_, failing_case(), *outcome_.mismatch, player_.observed);
    } else {
      const WorkedExample worked =
          worked_formula(design_, player_.batch, *outcome_.mismatch, player_.observed, player_.checker.expected());
      example_ = worked.sentence;
      failure_.first_wrong = worked.wrong;
    }
  }

  bool reproduce() {
    outcome_ = player_.play(scenario_);
    if (!outcome_.failed() && finding_.whole_episode) outcome_ = player_.play(scenario_ = finding_.whole_episode());
    if (!outcome_.failed()) outcome_ = play_until_it_fails(player_, scenario_);
    return outcome_.failed();
  }

  [[nodiscard]] const Case& failing_case() const {
    return scenario_.segments[outcome_.segment].cases[outcome_.mismatch.value().index];
  }

  std::optional<int> passing_power_up() {
    const int failing = scenario_.power_up;
    const std::uint64_t most_cycles = player_.bench.activity.cycles + 100'000;
    std::optional<int> passes;
    for (scenario_.power_up = power_up_zeros;
         scenario_.power_up < power_ups_tried && !passes && player_.bench.activity.cycles < most_cycles;
         ++scenario_.power_up) {
      const Outcome other = player_.play(scenario_);
      if (!other.failed()) passes = scenario_.power_up;
      varies_with_power_up_ |= other.mismatch && outcome_.mismatch && other.mismatch->got != outcome_.mismatch->got;
    }
    if (!passes && player_.bench.activity.cycles < most_cycles) {
      scenario_.power_up = power_up_ones;
      if (!player_.play(scenario_).failed()) passes = power_up_ones;
    }
    scenario_.power_up = failing;
    return passes;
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
    for (int turn = 0; turn < power_ups_tried && !timing.stalls.empty(); ++turn) {
      std::ranges::rotate(timing.stalls, timing.stalls.begin() + std::ssize(timing.stalls) / power_ups_tried);
      if (player_.play(trial).failed()) return true;
    }
    return false;
  }

  // What a power-up decides.
  [[nodiscard]] std::string unknown_values() const {
    if (!design_.netlist.has_unknowns) return "what the registers hold at power-up: some state is not reset.";
    const std::string state = design_.binding.clock ? "the registers hold at power-up: some state may not be reset."
                                                    : "a latch holds at power-up.";
    return sentences({"the value that an x takes, or on what", state, places_of_unknowns(design_.netlist)});
  }

  void conclude(FaultKind kind, const std::string& says) {
    failure_.kind = kind;
    if (kind == FaultKind::latency || (kind == FaultKind::handshake && !idles_on_zeros()))
      failure_.stage = Failure::Stage::protocol;
    failure_.text = sentences({says, example_});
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
    const auto latencies = passing_latencies(design_, model_, seed_);
    if (!latencies) return false;
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < latencies->size(); ++i) {
      const Channel& output = design_.binding.outputs[i];
      if ((*latencies)[i] == output.latency) continue;
      parts.push_back(
          fmt::format("{} has a latency of {}, not {}", output.name, (*latencies)[i].value(), output.latency.value()));
      if (!failure_.latency) failure_.latency = (*latencies)[i];
    }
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
    // The hypotheses are about the keys.
    if (!design_.contract.is_standard())
      return conclude(FaultKind::unknown, design_.contract.formula->has_history() ? "" : history_note(""));
    std::vector<Case> suspects = scenario_.segments[outcome_.segment].cases;
    if (suspects.size() > 8) suspects = {failing_case()};
    const auto evidence = Evidence::gather(design_, model_, suspects, seed_);
    if (!evidence || evidence->tally.mismatches() == 0)
      return conclude(FaultKind::unknown, history_note("The same cases pass in other company."));
    if (const auto disorder = disorder_in(*evidence)) {
      if (!disorder->shift)
        return conclude(FaultKind::handshake,
                        "The results are right, but they come out in another order than their cases went in.");
      return conclude(FaultKind::latency, fmt::format("The results are right, but each comes {} too {}.",
                                                      counted(std::abs(*disorder->shift), "case"),
                                                      *disorder->shift > 0 ? "late" : "early"));
    }
    // A wrong sum comes first, if there is one among the saved case's own results.
    const bool raw = outcome_.mismatch->result == Result::raw && evidence->tally.raw.mismatches > 0;
    const Scope scope(*evidence, raw || evidence->tally.out.mismatches == 0);
    const bool sums_right = evidence->sees_raw() && evidence->tally.raw.mismatches == 0 && design_.contract.multiplies;
    std::optional<Hypothesis> found = best_hypothesis(*evidence, scope, raw);
    std::string says =
        found ? found->says +
                    (found->keys.entries().empty() || failure_.stage == Failure::Stage::raw ? ""
                                                                                            : contrast(found->kind)) +
                    "."
              : "";
    if (!found || !found->keys.entries().empty()) {
      const Identity identity =
          found ? confirm(*found) : fit_contract(design_, model_, suspects, seed_, most_contract_changes);
      if (identity.passes && !identity.keys.entries().empty()) failure_.behaves_as = identity.keys;
      if (identity.passes && !found && !identity.kinds.empty()) {
        found = {identity.kinds.front()};
        says = join(identity.sentences, ". ") + ".";
      }
    }
    if (!found) {
      const Pattern pattern = pattern_of(*evidence, scope, raw || evidence->tally.out.mismatches == 0);
      found = {pattern.kind};
      says = history_note(pattern.text);
      if (varies_with_power_up_) {
        found->kind = FaultKind::uninitialised;
        says = "The wrong values depend on " + unknown_values();
      }
    }
    conclude(found->kind, sentences({sums_right ? "Sums are right." : "", says}));
    failure_.text = sentences({failure_.text, scope.sentence()});
  }

  // For a kind that is also the name of a choice.
  [[nodiscard]] std::string contrast(FaultKind kind) const {
    const auto key = key_named(name_of(kind));
    const Contract& contract = design_.contract;
    if (!key || !is_choice(*key) || !contract[*key].constant() || !contract.out) return {};
    const bool exact = contract[Key::recipe].allows(static_cast<int>(Recipe::exact));
    const Key named = *key == Key::overflow ? *key : exact ? Key::rounding : Key::recipe;
    return contract[named].constant()
               ? fmt::format("; the contract says {}", words_of(named)[contract[named].choices[0]])
               : "";
  }

  [[nodiscard]] std::string history_note(const std::string& text) const {
    const bool alone = scenario_.segments.size() == 1 && scenario_.segments[0].cases.size() == 1;
    Player player(design_, model_);
    return sentences({text, alone || player.play({scenario_.power_up, {{{failing_case()}}}}).failed()
                                ? ""
                                : "The case passes on its own, so something carries over from other cases."});
  }

  // A contract that fits the evidence may still need a further change for fresh cases, such as a wider sum.
  [[nodiscard]] Identity confirm(const Hypothesis& hypothesis) const {
    const auto changed = with_keys(design_, hypothesis.keys);
    if (!changed) return {};
    Identity identity = fit_contract(*changed, model_, {}, seed_, most_contract_changes - 1);
    Value keys = hypothesis.keys;
    for (const Value& entry : identity.keys.entries()) keys.set(entry.key, entry);
    identity.keys = keys;
    return identity;
  }

  // Other contracts go before other faults, and what holds everywhere before what holds in some lanes or modes.
  // Where the sums are not seen, the stage is settled only if just one side has a hypothesis that fits.
  std::optional<Hypothesis> best_hypothesis(const Evidence& evidence, const Scope& scope, bool raw) {
    const Contract& contract = design_.contract;
    const bool unseen = contract.multiplies && !evidence.sees_raw();
    const auto both = [&](bool wanted, auto contracts, auto faults) {
      Hypotheses list = wanted ? contracts(evidence) : Hypotheses();
      if (wanted) std::ranges::move(faults(evidence), std::back_inserter(list));
      return list;
    };
    Hypotheses sums = both(contract.multiplies && (raw || unseen), other_sum_contracts, sum_faults);
    Hypotheses conversions = both(contract.out && !raw, other_conversion_contracts, conversion_faults);
    for (const bool everywhere : {true, false}) {
      const auto first_fit = [&](Hypotheses& list) {
        const auto found = std::ranges::find_if(list, [&](const Hypothesis& hypothesis) {
          return std::ranges::all_of(evidence.samples, [&](const Sample& sample) {
            return (!everywhere && !scope.contains(sample)) || hypothesis.predicts(sample);
          });
        });
        return found == list.end() ? nullptr : &*found;
      };
      Hypothesis *of_sum = first_fit(sums), *of_conversion = first_fit(conversions);
      if (of_sum == nullptr && of_conversion == nullptr) continue;
      if (unseen && (of_sum == nullptr) != (of_conversion == nullptr))
        failure_.stage = of_sum != nullptr ? Failure::Stage::raw : Failure::Stage::output;
      Hypothesis& best =
          of_sum != nullptr && (of_conversion == nullptr || !of_sum->keys.entries().empty()) ? *of_sum : *of_conversion;
      if (!everywhere) best.keys = Value::table();
      return best;
    }
    return std::nullopt;
  }

  const Design& design_;
  const ModelInterface& model_;
  const Finding& finding_;
  std::uint64_t seed_;
  Player player_;
  Scenario scenario_;
  Outcome outcome_;
  Failure failure_;
  std::string example_;
  bool varies_with_power_up_ = false;
};

}  // namespace

Failure plain_failure(const Design& design, const Finding& finding) {
  if (!finding.fault) {
    const bool sums_known =
        !design.contract.multiplies || design.binding.find(Result::raw) != nullptr || !finding.wrong_vector.empty();
    const bool raw = finding.wrong_raw && (design.contract.multiplies || !design.contract.is_standard());
    return {.stage = raw          ? Failure::Stage::raw
                     : sums_known ? Failure::Stage::output
                                  : Failure::Stage::unobserved,
            .text = finding.wrong_vector.empty() ? "A value is wrong." : finding.wrong_vector};
  }
  using Kind = ProtocolFault::Kind;
  const Kind kind = finding.fault->kind;
  const bool handshake = kind == Kind::handshake || kind == Kind::missing;
  return {.kind = handshake                                        ? FaultKind::handshake
                  : kind == Kind::assertion || kind == Kind::crash ? FaultKind::assertion
                                                                   : FaultKind::hang,
          .text = finding.fault->text};
}

Diagnosis diagnose(const Design& design, const ModelInterface& model, const Finding& finding, bool shrink,
                   std::uint64_t seed) {
  return Diagnoser(design, model, finding, seed).run(shrink);
}

}  // namespace bitexact
