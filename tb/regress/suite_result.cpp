#include "tb/regress/suite_result.hpp"

#include <map>

#include "tb/report/reports.hpp"
#include "tb/support/folded_json.hpp"

namespace bitexact {
namespace {

constexpr std::string_view suite_format = "bitexact-suite-result";
constexpr int suite_format_version = 1;

// The result.json of a suite.
struct StoredSuite {
  std::string format;
  int version = 0;
  Verdict verdict = Verdict::inconclusive;
  std::string name, digest, shard;
  std::vector<std::string> plan, sources;
  std::vector<JudgedRun> runs;
  BITEXACT_MEMBERS(format, version, verdict, name, digest, shard, plan, sources, runs)
};

// Holds each shard's sources against those of the shards before it.
class SourceComparison {
 public:
  void add(const SuiteResult& part, const fs::path& path) {
    for (std::size_t i = 0; i < std::min(part.sources.size(), part.plan.size()); ++i)
      compare(planned_, part.plan[i], {part.sources[i], path});
    // What Verilator really read can be compared between runs that differ in their stimulus alone.
    for (const JudgedRun& run : part.runs) {
      std::vector<std::string> labels = split(run.name, " ");
      std::erase_if(labels,
                    [](std::string_view label) { return label.starts_with("seed=") || label.starts_with("stalls="); });
      compare(built_, join(labels, " "), {run.report ? run.report->sources : "", path});
    }
  }

 private:
  struct Seen {
    std::string digest;
    fs::path shard;
  };

  static void compare(std::map<std::string, Seen>& earlier, const std::string& run, const Seen& seen) {
    if (seen.digest.empty()) return;
    const Seen& first = earlier.emplace(run, seen).first->second;
    if (first.digest == seen.digest) return;
    throw InputError({seen.shard},
                     fmt::format("this shard had other sources for '{}' than '{}' had", run, shown(first.shard)),
                     "check out the same commit on every machine, and run the shards again");
  }

  std::map<std::string, Seen> planned_;
  std::map<std::string, Seen> built_;
};

}  // namespace

Shard Shard::parse(const std::string& text) {
  const std::size_t slash = text.find('/');
  const auto number = Wide::parse(text.substr(0, slash));
  const auto count = slash == std::string::npos ? std::nullopt : Wide::parse(text.substr(slash + 1));
  if (!number || !count || *number < 1 || *number > *count || *count > Wide{most_runs}) {
    throw InputError({"--shard " + text}, "this is not a shard",
                     fmt::format("write I/N, such as 2/3, with I from 1 to N and N at most {}", most_runs));
  }
  return {static_cast<std::size_t>(*number), static_cast<std::size_t>(*count)};
}

void write_suite_result(ResultsFolder& folder, const SuiteResult& result) {
  const ExitCode code = result.exit_code();
  const std::string shard = fmt::format("{}/{}", result.shard.number, result.shard.count);
  const StoredSuite stored{.format = std::string(suite_format),
                           .version = suite_format_version,
                           .verdict = code == exit_pass           ? Verdict::pass
                                      : code == exit_wrong_design ? Verdict::fail
                                                                  : Verdict::inconclusive,
                           .name = result.name,
                           .digest = result.digest,
                           .shard = shard,
                           .plan = result.plan,
                           .sources = result.sources,
                           .runs = result.runs};
  write_results(folder, unfolded_json(to_value(stored), "result", 2) + "\n",
                result.shard.count > 1 ? fmt::format("{}, shard {}", result.name, shard) : result.name, result.runs);
}

SuiteResult read_suite_result(const fs::path& path) {
  const fs::path file = fs::is_directory(path) ? path / "result.json" : path;
  const Value stored = read_folded_json(file, "result");
  const Value* format = stored.is(Value::Kind::table) ? stored.find("format") : nullptr;
  if (format == nullptr || !format->is(Value::Kind::text) || format->text() != suite_format) {
    stored.refuse("this is not the result of a suite", "name the folders that `bitexact regress --shard` wrote");
  }
  if (stored.at("version").integer() != suite_format_version) {
    stored.refuse("another version of bitexact wrote this", "merge with the version that ran the shards");
  }
  for (const char* needed : {"name", "digest", "shard", "plan", "runs"}) std::ignore = stored.at(needed);
  auto suite = from_value<StoredSuite>(stored);
  if (suite.plan.empty()) stored.refuse("the plan has no runs");
  for (JudgedRun& run : suite.runs) {
    if (!run.result.is(Value::Kind::nothing)) run.report = read_report(parse_json(run.result.text(), file));
  }
  return {.name = suite.name,
          .digest = suite.digest,
          .shard = Shard::parse(suite.shard),
          .plan = std::move(suite.plan),
          .runs = std::move(suite.runs),
          .sources = std::move(suite.sources)};
}

SuiteResult merge_shards(const std::vector<fs::path>& paths) {
  SuiteResult whole;
  std::size_t count = 0;
  std::map<std::size_t, fs::path> found;
  std::map<std::string, JudgedRun> finished;
  SourceComparison sources;
  for (const fs::path& path : paths) {
    SuiteResult part = read_suite_result(path);
    if (found.empty()) {
      whole = {part.name, part.digest, {}, part.plan};
      count = part.shard.count;
    } else if (part.digest != whole.digest || part.shard.count != count) {
      throw InputError({path}, fmt::format("this is not a shard of the same run as '{}'", shown(paths.front())),
                       "give every shard the same suite, corpus, filter, number of shards and version of bitexact");
    }
    if (const auto [earlier, fresh] = found.emplace(part.shard.number, path); !fresh) {
      throw InputError({path},
                       fmt::format("shard {}/{} is also in '{}'", part.shard.number, count, shown(earlier->second)),
                       "name each shard once");
    }
    sources.add(part, path);
    for (JudgedRun& run : part.runs) finished[run.name] = std::move(run);
  }
  for (std::size_t index = 0; index < whole.plan.size(); ++index) {
    const std::string& name = whole.plan[index];
    const JudgedRun missing{.name = name, .message = fmt::format("Shard {}/{} is missing.", index % count + 1, count)};
    whole.runs.push_back(finished.contains(name) ? finished[name] : missing);
  }
  return whole;
}

std::string suite_summary(const SuiteResult& result, const fs::path& folder) {
  constexpr int most_listed = 20;
  std::string text;
  std::map<std::string, std::size_t> not_run;
  int listed = 0;
  for (const JudgedRun& run : result.runs) {
    if (run.outcome == RunOutcome::not_run) ++not_run[run.message];
    if (run.outcome <= RunOutcome::not_run || ++listed > most_listed) continue;
    text += fmt::format("{}: {}\n  {}\n", name_of(run.outcome), run.name, replace_all(run.message, "\n", "\n  "));
    const std::string replay = run.failure() != nullptr ? run.failure()->replay : "";
    text += replay.empty() ? fmt::format("  run again: {}\n", run.command) : fmt::format("  replay: {}\n", replay);
  }
  if (listed > most_listed) text += fmt::format("... and {} more in the report.\n", listed - most_listed);
  for (const auto& [reason, runs] : not_run) text += fmt::format("not run: {}. {}\n", counted(runs, "run"), reason);
  return text + fmt::format("{}: {}\nreports: {}  {}\n", result.name, tally(result.runs), shown(folder / "report.html"),
                            shown(folder / "junit.xml"));
}

}  // namespace bitexact
