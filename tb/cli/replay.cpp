// bitexact replay
#include "tb/cli/common.hpp"
#include "tb/explain/confirm.hpp"
#include "tb/explain/investigate.hpp"
#include "tb/explain/waveform.hpp"
#include "tb/run/case_file.hpp"

namespace bitexact {
namespace {

class Replay : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("case", "CASE.json", path_, "A case that a failed run saved", true);
    options.text("--design", "DESIGN.toml", design_path_, "The design file, if it is not where the case says");
    declare_overrides(options, more_);
    output_.declare(options);
  }

  int run() override {
    output_.open_if_known();
    const CaseFile file = open_case(path_, design_path_, more_, "name the design file with --design");
    const Design design = open_design(file.design, file.overrides, output_, "-replay");
    const Scenario scenario = read_scenario(file.document, design.contract);
    ResultsFolder& folder = output_.open("");

    const auto trial = [&](const Design& text, const ModelLibrary& library) { return replay(text, library, scenario); };
    Confirmed run =
        confirmed_run(design, trial, {.second = output_.no_wave ? Build::conservative : Build::traced, .cycles = 0});
    RunResult result{*run.design, std::move(run.record)};
    if (result.record.finding) {
      explain_failure(result, output_, [&] {
        return investigate(*run.design, run.library, *result.record.finding, folder,
                           {.shrink = false, .wave = !output_.no_wave});
      });
    } else if (!output_.no_wave) {
      result.wave_file = write_waveform(design, scenario, false, folder, "case").file;
    }
    return finish_run(result, output_);
  }

 private:
  std::string path_, design_path_;
  Overrides more_;
  Output output_;
};

}  // namespace

std::unique_ptr<Subcommand> replay_command() { return std::make_unique<Replay>(); }

}  // namespace bitexact
