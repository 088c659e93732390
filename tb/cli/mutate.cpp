// bitexact mutate
#include <cmath>
#include <map>

#include "tb/cli/common.hpp"
#include "tb/explain/confirm.hpp"
#include "tb/explain/investigate.hpp"
#include "tb/formal/campaign.hpp"

namespace bitexact {
namespace {

using formal::Fate;

constexpr int default_mutants = 300, most_mutants = 5000, default_equivalence_seconds = 10;
constexpr std::size_t most_survivors_shown = 20;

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
          "the "
          "mutants. The fault is in the simulator, not in the design.");
    }
    if (result.record.tally.cases == 0) return finish_run(result, output_);

    const std::vector<Fate> fates = formal::run_campaign(mutated, flat, library, run_, timeout_);
    const auto count = [&](Fate::Kind kind) { return std::ranges::count(fates, kind, &Fate::kind); };
    const auto killed = count(Fate::Kind::killed), equivalent = count(Fate::Kind::equivalent),
               survived = count(Fate::Kind::survived);
    const double score = killed == 0 ? 0 : 100.0 * static_cast<double>(killed) / static_cast<double>(killed + survived);
    if (score < least_score_) result.known_doubt = fmt::format("the score is below {}%", least_score_);
    if (killed == 0) result.known_doubt = "no mutant was killed";

    const Value survivors = survivors_of(mutated.mutants, fates);
    Value value = result_value(result);
    value.set("mutants", Value::table({{"total", fates.size()},
                                       {"killed", killed},
                                       {"equivalent", equivalent},
                                       {"survived", survived},
                                       {"score", score},
                                       {"survivors", survivors}}));
    std::string text = fmt::format("{}: {}\n", design.netlist.top, describe(design.contract));
    text += summary_line("stimulus", fmt::format("{}{}, which the netlist of {} passes without a fault in it",
                                                 counted(result.record.tally.cases, "case"),
                                                 run_.uniform ? " (uniform)" : "", flat.reader));
    text += summary_line("mutants", fmt::format("{} planted: {} killed, {} proved equivalent, {} survived",
                                                fates.size(), killed, equivalent, survived));
    text += summary_line("score", fmt::format("{:.1f}% of those not proved equivalent", std::floor(score * 10) / 10));
    text += survivor_lines(survivors.items());
    for (const std::string& note : result.record.notes) text += summary_line("note", note);
    output_.finish(value, text + verdict_summary(result));
    return exit_code_of(result.verdict());
  }

 private:
  int report_failure(Confirmed rtl) {
    fmt::print(stderr, "The design fails as it is, so no mutant was tried.\n");
    RunResult result{*rtl.design, std::move(rtl.record), run_.seed, run_.jobs};
    result.failure = investigate(*rtl.design, rtl.library, *result.record.finding, output_.open(""),
                                 {.wave = !output_.no_wave, .seed = run_.seed});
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

  static Value survivors_of(const std::vector<formal::Mutant>& mutants, const std::vector<Fate>& fates) {
    std::multimap<std::pair<std::string, int>, std::size_t> by_line;
    for (std::size_t i = 0; i < fates.size(); ++i) {
      if (fates[i].kind == Fate::Kind::survived)
        by_line.emplace(std::pair(mutants[i].place.file, mutants[i].place.line), i);
    }
    Value list = Value::list();
    for (const auto& [place, i] : by_line) {
      list.push_back(Value::table(
          {{"file", place.first}, {"line", place.second}, {"fault", mutants[i].text}, {"note", fates[i].note}}));
    }
    return list;
  }

  static std::string survivor_lines(const std::vector<Value>& survivors) {
    std::string text;
    for (const Value& one : std::span(survivors).first(std::min(survivors.size(), most_survivors_shown))) {
      const std::string& file = one.at("file").text();
      text += summary_line(
          "survivor",
          fmt::format("{}: {}", file.empty() ? "no line" : fmt::format("{}:{}", file, one.at("line").integer()),
                      one.at("fault").text()));
      text += summary_line("", one.at("note").text());
    }
    if (survivors.size() <= most_survivors_shown) return text;
    return text +
           summary_line("", fmt::format("... and {} more in result.json", survivors.size() - most_survivors_shown));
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
