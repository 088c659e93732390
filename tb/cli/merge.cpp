// bitexact merge
#include "tb/cli/commands.hpp"
#include "tb/regress/suite_result.hpp"
#include "tb/report/reports.hpp"

namespace bitexact {
namespace {

class Merge : public Subcommand {
 public:
  void declare(Options& options) override {
    options.list("shards", "DIR", paths_, "The results folder of each `regress --shard`", true);
    options.text("--out", "DIR", out_, "Where results go (default out/merged)");
    options.flag("--json", json_, "Print result.json instead of the summary");
  }

  int run() override {
    for (const std::string& path : paths_) {
      std::error_code absent;
      if (fs::equivalent(path, out_, absent) || fs::equivalent(path, fs::path(out_) / "result.json", absent)) {
        throw InputError({path}, "this is both a shard and the folder for the merged results", "choose another --out");
      }
    }
    ResultsFolder folder(out_);
    remove_results(folder);
    const SuiteResult result = merge_shards({paths_.begin(), paths_.end()});
    write_suite_result(folder, result);
    fmt::print("{}", json_ ? read_file(folder.path() / "result.json") : suite_summary(result, folder.path()));
    return result.exit_code();
  }

 private:
  std::vector<std::string> paths_;
  std::string out_ = default_folder("merged");
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> merge_command() { return std::make_unique<Merge>(); }

}  // namespace bitexact
