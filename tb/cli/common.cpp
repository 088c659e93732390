#include "tb/cli/common.hpp"

#include "tb/cli/earlier_results.hpp"
#include "tb/dut/elaborate.hpp"
#include "tb/explain/diagnose.hpp"
#include "tb/network/run/engine.hpp"
#include "tb/report/reports.hpp"
#include "tb/report/summary.hpp"
#include "tb/support/process.hpp"
#include "tb/support/progress.hpp"

namespace bitexact {
namespace {

constexpr int most_jobs = 1024;
constexpr std::size_t most_warnings = 5;

void show_warnings(const std::string& warnings) {
  std::size_t count = 0;
  for (const std::string& line : split(warnings, "\n")) {
    if (line.starts_with('%') && ++count <= most_warnings) fmt::print(stderr, "{}\n", line.substr(0, 300));
  }
  if (count > most_warnings)
    fmt::print(stderr, "... and {} more; `verilator --lint-only` shows them all\n", count - most_warnings);
}

void declare_seed(Options& options, RunOptions& run) {
  options.integer("--seed", "N", run.seed, 0, INT64_MAX, "Seed of the stimulus (default 1)");
}

void declare_jobs(Options& options, RunOptions& run) {
  run.jobs = processor_count();
  options.value(
      "--jobs", "N",
      [&run](const Value& given) {
        run.jobs = static_cast<int>(given.integer(1, most_jobs));
        limit_jobs(run.jobs);
      },
      "Workers or compilers at a time (default: one for each processor)");
}

}  // namespace

void declare_overrides(Options& options, Overrides& overrides) {
  options.list("-P", "NAME=VALUE", overrides.parameters, "Override a parameter of the RTL");
  options.list("--set", "KEY=VALUE", overrides.contract, "Override a key of the contract");
  options.list("--tie", "PORT=VALUE", overrides.ties, "Override the constant on a tied input");
}

void declare_seed_and_jobs(Options& options, RunOptions& run) {
  declare_seed(options, run);
  declare_jobs(options, run);
}

void declare_stimulus(Options& options, RunOptions& run) {
  declare_seed(options, run);
  options.integer("--cases", "N", run.cases, 0, std::int64_t{1} << 50, "Random cases after the directed ones");
  options.integer("--stalls", "PERCENT", run.stalls, 0, 99,
                  "How often valid, ready and enable are withheld (default: full rate and bursts in turn)");
  options.value(
      "--stimulus", "solved|uniform",
      [&run](const Value& given) {
        run.uniform = given.text() == "uniform";
        if (!run.uniform && given.text() != "solved") given.refuse("the stimulus is 'solved' or 'uniform'");
      },
      "uniform: only plain random cases, for comparison");
}

void declare_run_options(Options& options, RunOptions& run) {
  declare_stimulus(options, run);
  options.value(
      "--seconds", "S",
      [&run](const Value& given) {
        run.seconds = given.real();
        if (!(run.seconds > 0 && run.seconds <= 1e9)) given.refuse("the time must be above 0 seconds");
      },
      "Go on with random cases until the run has taken this long");
  declare_jobs(options, run);
}

void Output::declare(Options& options) {
  options_.emplace(options);
  options.text("--out", "DIR", path_, "Where results go (default out/NAME)");
  options.flag("--json", json, "Print result.json instead of the summary");
  options.flag("--no-wave", no_wave,
               "Give no waveform and no suspect lines for a failure, which saves building a traced model");
}

ResultsFolder& Output::open(const std::string& name) {
  if (!folder_) {
    folder_.emplace(path_.empty() ? default_folder(name) : fs::path(path_));
    remove_results(*folder_);
    if (path_.empty() && options_) note_origin(*folder_, options_->command(), options_->subject());
  }
  return *folder_;
}

void Output::open_if_known(const std::string& name) {
  if (!path_.empty() || (!name.empty() && fs::is_directory(default_folder(name)))) open(name);
}

std::string Output::write(const Report& report) {
  std::string text = to_json(result_value(report)) + "\n";
  const std::string name = (report.model ? *report.model + " on " : "") + report.design;
  write_results(folder_.value(), text, name, {judged_by_report(name, report)});
  return text;
}

int Output::finish(const Report& report) {
  const std::string text = write(report);
  folder_.value().remove_stale("case.json");  // After a fix, the last failure is still worth replaying.
  fmt::print("{}", json ? text : summary(report));
  return exit_code_of(report.verdict);
}

Design open_design(const std::string& path, const Overrides& overrides, Output& output, const std::string& suffix) {
  output.open_if_known();
  const fs::path design_path = path.empty() ? built_in_engine() : fs::path(path);
  DesignFile file = read_design_file(design_path, path.empty() ? engine_overrides(overrides) : overrides);
  output.open(file.sources.top + suffix);
  Netlist netlist = elaborate(file.sources);
  Design design = bind(std::move(file), std::move(netlist));
  show_warnings(design.netlist.warnings);
  return design;
}

CaseFile open_case(const std::string& path, const std::string& design, const Overrides& more,
                   const std::string& how_to_name) {
  CaseFile file = read_case_file(path);
  for (const auto list : {&Overrides::parameters, &Overrides::contract, &Overrides::ties})
    (file.overrides.*list).insert((file.overrides.*list).end(), (more.*list).begin(), (more.*list).end());
  if (!design.empty()) {
    file.design = design;
  } else if (!fs::exists(file.design)) {
    throw InputError({path}, fmt::format("its design file '{}' is not there", shown(file.design)), how_to_name);
  }
  return file;
}

void explain_failure(RunResult& result, Output& output, const std::function<Failure()>& explain) {
  const Finding& finding = result.record.finding.value();
  result.failure = plain_failure(result.design, finding);
  result.failure->case_number = finding.case_number;
  output.write(report_of(result));
  const Waiting waiting("checking: the design has failed; looking for the cause");
  try {
    result.failure = explain();
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    result.record.notes.push_back(
        fmt::format("The failure could not be explained, perhaps for lack of memory: {}.", error.what()));
  }
}

int finish_run(const RunResult& result, Output& output) { return output.finish(report_of(result)); }

}  // namespace bitexact
