// bitexact regress
#include "tb/cli/commands.hpp"
#include "tb/formal/yosys_program.hpp"
#include "tb/regress/corpus.hpp"
#include "tb/regress/runner.hpp"
#include "tb/report/reports.hpp"
#include "tb/support/process.hpp"

namespace bitexact {
namespace {

// The first use of Yosys may install and compile it, which must not count against the timeout of a run.
void prepare_yosys(const Suite& suite, const Shard& shard) {
  for (std::size_t i = 0; i < suite.runs.size(); ++i) {
    if (!shard.takes(i) || suite.runs[i].words.front() != "prove") continue;
    try {
      std::ignore = formal::yosys();
    } catch (const InputError&) {
      // Each proof reports that for itself, and the other runs go on.
    }
    return;
  }
}

class Regress : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("suite", "SUITE.toml", path_, "The suite file", true);
    options.list("--filter", "TEXT", filters_, "Only the runs with this in their name; * stands for any text");
    options.text("--shard", "I/N", shard_, "Only the I-th of N shares of the runs; `merge` joins them");
    options.flag("--list", list_, "Print the names of the runs, and run nothing");
    options.flag("--keep-failures", keep_failures_, "Add each new failing case to the suite's corpus");
    options.integer("--jobs", "N", jobs_, 1, 1024, "Runs at a time (default: one for each processor)");
    options.text("--out", "DIR", out_, "Where results go (default out/NAME, or out/NAME-I-of-N)");
    options.flag("--json", json_, "Print result.json instead of the summary");
  }

  int run() override {
    std::optional<ResultsFolder> folder;
    if (!out_.empty() && !list_) remove_results(folder.emplace(out_));
    const Shard shard = Shard::parse(shard_);
    const std::string share = shard.count > 1 ? fmt::format("-{}-of-{}", shard.number, shard.count) : "";
    const fs::path usual = default_folder(fs::path(path_).stem().string() + share);
    if (!folder && !list_ && fs::is_directory(usual)) remove_results(folder.emplace(usual));
    Suite suite = read_suite(path_);
    keep_matching(suite, filters_);
    if (list_) {
      for (std::size_t i = 0; i < suite.runs.size(); ++i) {
        if (shard.takes(i)) fmt::print("{}\n", suite.runs[i].name);
      }
      return exit_pass;
    }
    if (keep_failures_ && !suite.corpus) {
      throw InputError({path_}, "--keep-failures needs a corpus",
                       "make a folder, and name it at the top: corpus = \"corpus\"");
    }
    if (keep_failures_ && shard.count > 1) {
      throw InputError("--keep-failures would change the runs of the other shards",
                       "run the failures again with --filter");
    }

    if (!folder) folder.emplace(usual);
    prepare_yosys(suite, shard);
    const auto progress = [](const std::string& line) { fmt::print(stderr, "{}\n", line); };
    const SuiteResult result = run_suite(suite, {program_path(), BITEXACT_VERSION, shard, jobs_, progress}, *folder);
    if (keep_failures_) {
      for (const fs::path& kept : keep_failures(result.runs, *suite.corpus)) progress("kept " + shown(kept));
    }
    fmt::print("{}", json_ ? read_file(folder->path() / "result.json") : suite_summary(result, folder->path()));
    return result.exit_code();
  }

 private:
  std::string path_, shard_ = "1/1", out_;
  std::vector<std::string> filters_;
  int jobs_ = processor_count();
  bool list_ = false, keep_failures_ = false, json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> regress_command() { return std::make_unique<Regress>(); }

}  // namespace bitexact
