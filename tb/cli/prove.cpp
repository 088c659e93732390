// bitexact prove
#include "tb/cli/common.hpp"
#include "tb/explain/confirm.hpp"
#include "tb/explain/investigate.hpp"
#include "tb/formal/statement.hpp"
#include "tb/formal/yosys.hpp"
#include "tb/support/process.hpp"

namespace bitexact {
namespace {

constexpr int default_timeout = 120;

class Prove : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("design", "DESIGN.toml", path_, "The design file of a block with no sum over several terms", true);
    declare_overrides(options, overrides_);
    declare_seed_and_jobs(options, run_);
    options.integer("--timeout", "SECONDS", timeout_, 1, 1000000,
                    fmt::format("Processor time after which the proof is given up (default {})", default_timeout));
    output_.declare(options);
  }

  int run() override {
    const Design design = open_design(path_, overrides_, output_, "-prove");
    if (!formal::is_provable(design.contract)) {
      design.document.at("contract")
          .refuse("`prove` takes no sum, min or max over several terms, and no past(); this contract has one",
                  "write a design file for the block that converts the sums; `check` and `mutate` take this one");
    }
    const formal::FlatDesign flat(design);
    flat.run("write_json flat.json");
    formal::Circuit circuit = formal::read_circuit(flat, flat.folder() / "flat.json");
    const double start = seconds_now();
    const formal::Proof proof = formal::prove(design, circuit, formal::Deadline(timeout_));
    const double seconds = seconds_now() - start;

    // Without a counterexample the verdict of `check` counts too, so that no proof passes what a simulation would not.
    std::optional<Confirmed> counterexample = confirm(design, proof);
    Confirmed run = counterexample ? std::move(*counterexample) : confirmed_check(design, run_, builds(Build::fast));
    RunResult result{*run.design, std::move(run.record), run_.seed, run_.jobs};
    if (result.record.finding) {
      result.failure = investigate(*run.design, run.library, *result.record.finding, output_.open(""),
                                   {.wave = !output_.no_wave, .seed = run_.seed, .stalls = run_.stalls});
    }
    const bool proved = proof.wrong == formal::Answer::impossible;
    if (!proved) result.known_doubt = "nothing is proved: " + doubt(design, proof);
    reported::Proof part{.reader = flat.reader, .seconds = seconds};
    if (result.failure) {
      part.found_by = counterexample ? reported::Proof::Finder::proof : reported::Proof::Finder::simulation;
      part.how_found = counterexample ? "the proof, and confirmed in simulation" : found_by_check(design, proof);
    } else if (proved) {
      part.proved = formal::claims_of(design);
      part.assumed = formal::assumptions_of(design);
      part.method = formal::method_of(design, proof);
      part.cut_at_product = proof.methods.cut;
      part.control_states = proof.states;
    }
    Report report = report_of(result);
    report.proof = std::move(part);
    return output_.finish(report);
  }

 private:
  [[nodiscard]] Builds builds(Build first) const {
    return {.first = first, .second = output_.no_wave ? Build::conservative : Build::traced};
  }

  // The run in which a counterexample fails, if it does. If the fast build denies it, the conservative one decides.
  [[nodiscard]] std::optional<Confirmed> confirm(const Design& design, const formal::Proof& proof) const {
    if (proof.scenarios.empty()) return std::nullopt;
    const auto play = [&](const Design& text, const ModelLibrary& library) {
      RunRecord record;
      for (const Scenario& scenario : proof.scenarios) {
        if (!record.finding) record = replay(text, library, scenario);
      }
      return record;
    };
    for (const Build first : {Build::fast, builds(Build::fast).second}) {
      Confirmed run = confirmed_run(design, play, builds(first));
      if (run.record.finding) return run;
    }
    return std::nullopt;
  }

  static std::string found_by_check(const Design& design, const formal::Proof& proof) {
    switch (proof.wrong) {
      case formal::Answer::impossible:
        return "simulation alone: the proof passed, so an assertion fired, or the RTL simulates and synthesizes "
               "differently";
      case formal::Answer::possible:
        return "simulation; the proof found a fault too, but its own case does not show it";
      case formal::Answer::unknown: break;
    }
    return "simulation, after the proof had ended: " + doubt(design, proof);
  }

  static std::string doubt(const Design& design, const formal::Proof& proof) {
    if (proof.wrong == formal::Answer::possible && !design.sources.c_files.empty())
      return fmt::format("a result can be wrong if the C code may give any value; {}", formal::dpi_is_not_proved);
    if (proof.wrong == formal::Answer::possible) {
      return fmt::format(
          "in the netlist {}, but simulation does not show it; look for an x, a register without a reset, "
          "or a use of idle inputs",
          proof.reason.empty() ? "a result can be wrong" : proof.reason);
    }
    return proof.reason +
           (proof.methods.cut_too_coarse
                ? "; cutting at the product did not help, as when a multiplier is not one `*` of acc and "
                  "the multiplier"
                : "");
  }

  std::string path_;
  Overrides overrides_;
  RunOptions run_;
  Output output_;
  int timeout_ = default_timeout;
};

}  // namespace

std::unique_ptr<Subcommand> prove_command() { return std::make_unique<Prove>(); }

}  // namespace bitexact
