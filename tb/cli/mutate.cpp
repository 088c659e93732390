// bitexact mutate
#include "tb/cli/common.hpp"
#include "tb/explain/confirm.hpp"
#include "tb/explain/investigate.hpp"
#include "tb/formal/campaign.hpp"

namespace bitexact {
namespace {

using formal::Fate;

constexpr int default_mutants = 300;
constexpr int most_mutants = 5000;
constexpr int default_equivalence_seconds = 10;

class Mutate : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("design", "DESIGN.toml", path_, "The design file", true);
    declare_overrides(options, overrides_);
    options.integer("--mutants", "N", count_, 1, most_mutants,
                    fmt::format("Faults to plant (default {})", default_mutants));
    options.integer("--min-score", "PERCENT", least_score_, 0, 100, "Exit 3 if the score is lower");
    options.integer(
        "--timeout", "SECONDS", timeout_, 1, 1000000,
        fmt::format("Processor time for each proof of equivalence (default {})", default_equivalence_seconds));
    declare_run_options(options, run_);
    output_.declare(options);
  }

  int run() override {
    const Design design = open_design(path_, overrides_, output_, "-mutate");
    const formal::FlatDesign flat(design);
    Confirmed rtl = confirmed_check(design, run_, {.second = output_.no_wave ? Build::conservative : Build::traced});
    if (rtl.record.finding) return report_failure(std::move(rtl));

    // Against a netlist that fails by itself, every mutant would count as killed.
    const formal::MutatedDesign mutated(design, flat, count_, run_.seed);
    const Design netlist = mutated.with_mutant(0);
    ModelLibrary library = build_model(netlist);
    RunResult result{design, run_stimulus(netlist, library, run_), run_.seed, run_.jobs};
    if (result.record.finding) {
      library = build_model(netlist, Build::conservative);
      result.record = run_stimulus(netlist, library, run_);
      if (result.record.finding) return report_unusable_netlist(std::move(rtl), flat);
      result.record.notes.emplace_back(
          "The optimised model of the netlist failed where a conservative one does not, so the conservative one ran "
          "the mutants. The fault is in the simulator, not in the design.");
    }
    if (result.record.tally.cases == 0) return finish_run(result, output_);

    const std::vector<Fate> fates = formal::run_campaign(mutated, flat, library, run_, timeout_);
    reported::Mutants mutants = score_of(mutated.mutants, fates);
    mutants.reader = flat.reader;
    mutants.uniform_stimulus = run_.uniform;
    if (mutants.score < least_score_) result.known_doubt = fmt::format("the score is below {}%", least_score_);
    if (mutants.killed == 0) result.known_doubt = "no mutant was killed";
    Report report = report_of(result);
    report.mutants = std::move(mutants);
    return output_.finish(report);
  }

 private:
  int report_failure(Confirmed rtl) {
    fmt::print(stderr, "The design fails as it is, so no mutant was tried.\n");
    RunResult result{*rtl.design, std::move(rtl.record), run_.seed, run_.jobs};
    result.failure = investigate(*rtl.design, rtl.library, *result.record.finding, output_.open(""),
                                 {.wave = !output_.no_wave, .seed = run_.seed, .stalls = run_.stalls});
    return finish_run(result, output_);
  }

  int report_unusable_netlist(Confirmed rtl, const formal::FlatDesign& flat) {
    RunResult result{*rtl.design, std::move(rtl.record), run_.seed, run_.jobs};
    result.known_doubt = fmt::format(
        "no mutant was tried: the RTL passes, but the netlist that {} makes of it fails without any mutant, in two "
        "builds. Either a tool is at fault, or synthesis gives the RTL another meaning, as it may for an x or a race",
        flat.reader);
    return finish_run(result, output_);
  }

  static reported::Mutants score_of(const std::vector<formal::Mutant>& mutants, const std::vector<Fate>& fates) {
    const auto count = [&](Fate::Kind kind) -> std::uint64_t { return std::ranges::count(fates, kind, &Fate::kind); };
    reported::Mutants all{.total = fates.size(),
                          .killed = count(Fate::Kind::killed),
                          .equivalent = count(Fate::Kind::equivalent),
                          .survived = count(Fate::Kind::survived)};
    if (all.killed > 0)
      all.score = 100.0 * static_cast<double>(all.killed) / static_cast<double>(all.killed + all.survived);
    for (std::size_t i = 0; i < fates.size(); ++i) {
      if (fates[i].kind != Fate::Kind::survived) continue;
      const Place& place = mutants[i].place;
      all.survivors.push_back(
          {.file = place.file, .line = place.line, .fault = mutants[i].text, .note = fates[i].note});
    }
    std::ranges::stable_sort(all.survivors, {},
                             [](const reported::Survivor& one) { return std::tie(one.file, one.line); });
    return all;
  }

  std::string path_;
  Overrides overrides_;
  RunOptions run_;
  Output output_;
  int count_ = default_mutants, least_score_ = 0, timeout_ = default_equivalence_seconds;
};

}  // namespace

std::unique_ptr<Subcommand> mutate_command() { return std::make_unique<Mutate>(); }

}  // namespace bitexact
