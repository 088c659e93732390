#include "tb/formal/campaign.hpp"

#include "tb/explain/investigate.hpp"
#include "tb/formal/equivalence.hpp"
#include "tb/sim/workers.hpp"

namespace bitexact::formal {
namespace {

std::string inputs_of(const Contract& contract, const Case& tile) {
  std::vector<std::string> inputs;
  for (const InputId input : contract.inputs()) {
    std::vector<std::string> values;
    for (std::size_t i = 0; i < tile.count(contract, input); ++i)
      values.push_back(contract.value_text(input, tile.get(contract, input, i)));
    if (varies(contract.domains[input]))
      inputs.push_back(fmt::format("{} = {}", contract.name(input), join(values, "/")));
  }
  return join(inputs);
}

// In words, the first of the prover's scenarios that fails on this build.
std::optional<std::string> shown_by(const Design& design, const ModelLibrary& library, const Conclusion& conclusion) {
  for (const Scenario& scenario : conclusion.scenarios) {
    if (!replay(design, library, scenario).finding) continue;
    const Segment& segment = scenario.segments.front();
    if (segment.timing.stalls.empty()) return "wrong for " + inputs_of(design.contract, segment.cases.front());
    return fmt::format("wrong after a sequence of {} in {}", counted(segment.cases.size(), "case"),
                       counted(segment.timing.stalls.size(), "cycle"));
  }
  return std::nullopt;
}

std::string note_without_witness(const Design& design, const Conclusion& conclusion) {
  if (conclusion.wrong == Answer::unknown) return "not decided: " + conclusion.reason;
  if (!conclusion.reason.empty()) return "its handshakes can differ from the original's, which the contract may allow";
  return !is_provable(design.contract)
             ? "its results can differ, though perhaps only for beats that the contract rules out"
             : "its results can differ, with the right values in idle inputs or at power-up";
}

Fate fate_of(const Design& design, const ModelLibrary& library, RunOptions options,
             const std::function<Conclusion()>& try_proof) {
  options.jobs = 1;
  options.stop_at_first = true;
  // The whole stimulus starts with these cases, and an equivalent mutant need not go through the rest.
  RunOptions start = options;
  if (!options.uniform) start.cases = 0;
  if (run_stimulus(design, library, start).finding) return {.kind = Fate::Kind::killed};
  const Conclusion conclusion = try_proof();
  if (conclusion.wrong == Answer::impossible) return {.kind = Fate::Kind::equivalent};
  if (!options.uniform && run_stimulus(design, library, options).finding) return {.kind = Fate::Kind::killed};
  std::optional<std::string> witness = shown_by(design, library, conclusion);
  // The prover's cases for a conversion block are lawful, so a build that passes them may be wrong.
  if (!witness && !conclusion.scenarios.empty() && !design.contract.multiplies && library.build == Build::fast) {
    const ModelLibrary conservative = build_model(design, Build::conservative);
    witness = shown_by(design, conservative, conclusion);
    if (witness && run_stimulus(design, conservative, options).finding) return {.kind = Fate::Kind::killed};
  }
  return {.kind = Fate::Kind::survived, .note = witness.value_or(note_without_witness(design, conclusion))};
}

}  // namespace

std::vector<Fate> run_campaign(const MutatedDesign& mutated, const FlatDesign& flat, const ModelLibrary& library,
                               const RunOptions& options, double proof_seconds) {
  std::optional<Circuit> all;
  std::string obstacle;
  try {
    all = read_circuit(flat, mutated.json);
  } catch (const Unsupported& error) {
    obstacle = error.what();
  }
  const auto judge = [&](std::size_t index) -> std::optional<Fate> {
    if (index >= mutated.mutants.size()) return std::nullopt;
    const Design design = mutated.with_mutant(index + 1);
    return fate_of(design, library, options, [&] {
      return all ? tell_apart(design, *all, index + 1, Deadline(proof_seconds)) : Conclusion{.reason = obstacle};
    });
  };
  std::vector<Fate> fates;
  const auto take = [&](std::size_t, const Fate& fate) {
    fates.push_back(fate);
    return true;
  };
  // Only the workers' own children run a model, so no worker dies in one.
  std::ignore = run_jobs(Jobs<Fate>{.start = [&] { return judge; }, .done = take, .workers = options.jobs});
  return fates;
}

}  // namespace bitexact::formal
