// bitexact check
#include "tb/cli/common.hpp"
#include "tb/dut/lcov.hpp"
#include "tb/explain/confirm.hpp"
#include "tb/explain/investigate.hpp"
#include "tb/explain/waveform.hpp"

namespace bitexact {
namespace {

constexpr std::size_t cases_in_wave = 6;

class Check : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("design", "DESIGN.toml", path_, "The design file (default: the built-in engine)");
    declare_overrides(options, overrides_);
    declare_run_options(options, run_);
    options.text("--vectors", "FILE.csv", vectors_, "Also drive these rows and compare with their 'expected'");
    options.flag("--allow-skipped", allow_skipped_, "Pass although some of those rows cannot be given to the design");
    options.flag("--wave", wave_, "Write a waveform of a passing run too");
    options.flag("--coverage", coverage_, "Write Verilator's line and toggle coverage as an lcov file");
    output_.declare(options);
  }

  int run() override {
    const Design design = open_design(path_, overrides_, output_);
    ResultsFolder& folder = output_.open("");
    if (!vectors_.empty()) need_standard_contract(design, "--vectors");
    if (!vectors_.empty()) run_.vectors = read_vectors(vectors_);
    std::optional<ScratchFolder> counts;
    if (coverage_) run_.coverage_folder = counts.emplace().path();

    const Builds builds{.first = coverage_ ? Build::coverage : Build::fast,
                        .second = output_.no_wave ? Build::conservative : Build::traced};
    Confirmed run = confirmed_check(design, run_, builds);
    RunResult result{*run.design, std::move(run.record), run_.seed, run_.jobs};
    result.allow_skipped_vectors = allow_skipped_;
    if (counts) result.lcov_file = shown(folder.write("coverage.info", lcov_text(design.sources, counts->path())));
    if (result.record.finding) {
      explain_failure(result, output_, [&] {
        return investigate(*run.design, run.library, *result.record.finding, folder,
                           {.wave = !output_.no_wave, .seed = run_.seed, .stalls = run_.stalls});
      });
    } else if (wave_) {
      Plan plan(design, run_);
      const Segment segment = plan.segment({.count = cases_in_wave});
      result.wave_file = write_waveform(design, {1, {{segment.cases}}}, false, folder, "run").file;
    }
    return finish_run(result, output_);
  }

 private:
  std::string path_, vectors_;
  Overrides overrides_;
  RunOptions run_;
  Output output_;
  bool wave_ = false, coverage_ = false, allow_skipped_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> check_command() { return std::make_unique<Check>(); }

}  // namespace bitexact
