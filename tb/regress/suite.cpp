#include "tb/regress/suite.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "tb/support/digest.hpp"
#include "tb/support/value.hpp"

namespace bitexact {
namespace {

constexpr double default_timeout = 600;

// One choice along one axis of an entry: what it adds to a run's name and to its arguments.
struct Variant {
  std::vector<std::string> labels, words;
};
using Axis = std::vector<Variant>;

void refuse_past_limit(std::size_t runs, const Value& cause) {
  if (runs <= most_runs) return;
  cause.refuse(fmt::format("the suite has more than the limit of {} runs", grouped(most_runs)),
               "sweep fewer values, or split the suite");
}

// Every pair. The second axis changes slowest, so that neighbouring runs seldom wait for the same build.
Axis cross(const Axis& first, const Axis& second, const Value& cause) {
  refuse_past_limit(first.size() * second.size(), cause);
  Axis pairs;
  for (const Variant& later : second) {
    for (Variant pair : first) {
      pair.labels.insert(pair.labels.end(), later.labels.begin(), later.labels.end());
      pair.words.insert(pair.words.end(), later.words.begin(), later.words.end());
      pairs.push_back(std::move(pair));
    }
  }
  return pairs;
}

std::vector<Value> alternatives(const Value& value) {
  std::vector<Value> items = value.one_or_more();
  if (items.empty()) value.refuse("this list is empty, so nothing would run", "give it a value, or remove the key");
  return items;
}

std::string spelled(const Value& value) { return value.is(Value::Kind::text) ? value.text() : to_toml(value); }

// A table of KEY = VALUE, or a list of such tables, as `option KEY=VALUE`. With `lists_sweep` a list is one run an
// item.
Axis assignments(const Value& tables, const std::string& option, bool lists_sweep) {
  Axis all;
  for (const Value& table : alternatives(tables)) {
    Axis sets(1);
    for (const Value& entry : table.entries()) {
      Axis values;
      for (const Value& value : lists_sweep ? alternatives(entry) : std::vector{entry}) {
        const std::string assignment = entry.key + "=" + spelled(value);
        values.push_back({{replace_all(assignment, " ", "")}, {option, assignment}});
      }
      sets = cross(sets, values, entry);
    }
    all.insert(all.end(), sets.begin(), sets.end());
    refuse_past_limit(all.size(), tables);
  }
  return all;
}

Axis seeds_of(const Value& seeds) {
  Axis axis;
  const auto add = [&](std::int64_t seed) {
    axis.push_back({{fmt::format("seed={}", seed)}, {"--seed", std::to_string(seed)}});
  };
  if (seeds.is(Value::Kind::list)) {
    for (const Value& seed : alternatives(seeds)) add(seed.integer(0, INT64_MAX));
  } else {
    for (std::int64_t seed = 1, count = seeds.integer(1, most_runs); seed <= count; ++seed) add(seed);
  }
  return axis;
}

double seconds_of(const Value& value) {
  constexpr double a_month = 31 * 24 * 3600;
  const double seconds = value.real();
  if (!(seconds > 0 && seconds <= a_month))
    value.refuse("this must be a number of seconds above 0, and at most a month");
  return seconds;
}

std::optional<ExpectedFailure> expectation_of(const Value& expect) {
  if (expect.is(Value::Kind::table)) {
    expect.allow_only({"stage", "kind"});
    const auto word = [&](const char* key) { return expect.find(key) != nullptr ? expect.at(key).text() : ""; };
    return ExpectedFailure{word("stage"), word("kind")};
  }
  if (spelled(expect) == "fail") return ExpectedFailure{};
  if (spelled(expect) == "pass") return std::nullopt;
  expect.refuse("this is not something to expect", R"(write "pass", "fail" or { stage = "raw", kind = "acc_width" })");
}

std::vector<std::string> keys_of(const std::string& command) {
  std::vector<std::string> keys{"name", "design", "parameters", "set", "sweep", "args", "timeout", "expect"};
  if (command != "prove") keys.insert(keys.end(), {"seeds", "stalls"});
  if (command == "check") keys.insert(keys.end(), {"cases", "seconds", "vectors"});
  if (command == "model") keys.insert(keys.end(), {"file", "input"});
  return keys;
}

class SuiteReader {
 public:
  explicit SuiteReader(const fs::path& file) : file_(file), document_(read_toml(file)) {}

  Suite read() && {
    document_.allow_only({"version", "name", "corpus", "defaults", "check", "model", "prove"});
    if (const Value* version = document_.find("version"); version != nullptr && version->integer() != 1) {
      version->refuse("this bitexact reads suites of version 1", "update bitexact");
    }
    suite_.name = document_.find("name") != nullptr ? document_.at("name").text() : file_.stem().string();
    suite_.digest = digest_of(to_toml(document_));
    if (const Value* defaults = document_.find("defaults")) defaults_ = *defaults;
    defaults_.allow_only({"seeds", "cases", "seconds", "stalls", "timeout"});

    if (const Value* corpus = document_.find("corpus")) add_corpus(*corpus);
    for (const std::string command : {"check", "model", "prove"}) {
      if (const Value* entries = document_.find(command)) {
        for (const Value& entry : entries->one_or_more()) add_entry(command, entry);
      }
    }
    if (suite_.runs.empty()) throw InputError({file_}, "the suite has no runs", "add a [[check]] with a design");
    return std::move(suite_);
  }

 private:
  // As a command line can have it: a relative path never starts with a dash.
  [[nodiscard]] std::string existing_path(const Value& value) const {
    const fs::path path = file_.parent_path() / value.text();
    std::error_code unreadable;
    if (!fs::exists(path, unreadable)) {
      value.refuse(fmt::format("there is no '{}'", shown(path)), "paths are relative to the suite file");
    }
    const std::string word =
        shown(fs::canonical(path.parent_path().empty() ? "." : path.parent_path()) / path.filename());
    return word.starts_with('-') ? "./" + word : word;
  }

  // Each file is labelled by its stem, or by its folder where that tells more.
  [[nodiscard]] Axis files(const Value& paths, const std::string& option, bool labelled) const {
    Axis axis;
    for (const Value& path : alternatives(paths)) {
      Variant& variant = axis.emplace_back();
      if (!option.empty()) variant.words.push_back(option);
      variant.words.push_back(existing_path(path));
      const fs::path written = path.text();
      const bool general = written.stem() == "design" || written.stem() == "layers" || written.stem() == "model";
      if (!labelled && !paths.is(Value::Kind::list)) continue;
      variant.labels = {general && written.has_parent_path() ? written.parent_path().filename() : written.stem()};
    }
    return axis;
  }

  [[nodiscard]] static double timeout_in(const Value& table) {
    return table.find("timeout") != nullptr ? seconds_of(table.at("timeout")) : default_timeout;
  }

  void add_run(PlannedRun run, const Value& cause) {
    refuse_past_limit(suite_.runs.size() + 1, cause);
    if (!names_.insert(run.name).second) {
      cause.refuse(fmt::format("two runs are called '{}'", run.name), "give this entry a name of its own: name = ...");
    }
    suite_.runs.push_back(std::move(run));
  }

  void add_corpus(const Value& folder) {
    suite_.corpus = existing_path(folder);
    if (!fs::is_directory(*suite_.corpus)) folder.refuse("the corpus must be a folder of saved cases");
    std::set<fs::path> cases;
    for (const auto& entry : fs::directory_iterator(*suite_.corpus)) {
      if (lower_case(entry.path().extension().string()) == ".json") cases.insert(entry.path());
    }
    for (const fs::path& path : cases) {
      add_run({corpus_label + path.filename().string(), {"replay", path}, timeout_in(defaults_)}, folder);
    }
  }

  // What one key of an entry adds to its runs.
  [[nodiscard]] Axis axis_of(const std::string& command, const Value& value, bool named) const {
    const std::string& key = value.key;
    if (key == "file") return files(value, "", !named);
    if (key == "design") return files(value, command == "model" ? "--design" : "", !named);
    if (key == "vectors" || key == "input") return files(value, "--" + key, !named);
    if (key == "parameters") return assignments(value, "-P", true);
    if (key == "set" || key == "sweep") return assignments(value, "--set", key == "sweep");
    if (key == "seeds") return seeds_of(value);
    if (key == "cases") return {{{}, {"--cases", std::to_string(value.integer(0, INT64_MAX))}}};
    if (key == "seconds") return {{{}, {"--seconds", fmt::format("{}", seconds_of(value))}}};
    Axis axis;
    if (key == "stalls") {
      for (const Value& item : alternatives(value)) {
        const std::string percent = std::to_string(item.integer(0, 99));
        axis.push_back({{"stalls=" + percent}, {"--stalls", percent}});
      }
      return axis;
    }
    axis.resize(1);
    for (const Value& word : value.items()) axis[0].words.push_back(word.text());
    return axis;
  }

  void add_entry(const std::string& command, Value entry) {
    const std::vector<std::string> keys = keys_of(command);
    entry.allow_only(keys);
    for (const Value& value : defaults_.entries()) {
      if (std::ranges::count(keys, value.key) > 0 && entry.find(value.key) == nullptr) entry.set(value.key, value);
    }
    if (command != "check") (void)entry.at(command == "model" ? "file" : "design");

    const Value* name = entry.find("name");
    Axis runs{{{name != nullptr ? name->text() : command}, {command}}};
    for (const char* key : {"file", "design", "input", "vectors", "parameters", "set", "sweep", "stalls", "seeds",
                            "cases", "seconds", "args"}) {
      if (const Value* value = entry.find(key)) runs = cross(runs, axis_of(command, *value, name != nullptr), *value);
    }
    const Value* expect = entry.find("expect");
    for (Variant& run : runs) {
      add_run({join(run.labels, " "), std::move(run.words), timeout_in(entry),
               expect != nullptr ? expectation_of(*expect) : std::nullopt},
              entry);
    }
  }

  fs::path file_;
  Value document_;
  Value defaults_ = Value::table();
  Suite suite_;
  std::set<std::string> names_;
};

bool matches(std::string_view name, const std::string& filter) {
  for (const std::string& piece : split(filter, "*")) {
    const std::size_t at = name.find(piece);
    if (at == std::string_view::npos) return false;
    name.remove_prefix(at + piece.size());
  }
  return true;
}

}  // namespace

Suite read_suite(const fs::path& file) { return SuiteReader(file).read(); }

void keep_matching(Suite& suite, const std::vector<std::string>& filters) {
  if (filters.empty()) return;
  std::erase_if(suite.runs, [&](const PlannedRun& run) {
    return std::ranges::none_of(filters, [&](const std::string& filter) { return matches(run.name, filter); });
  });
  for (const std::string& filter : filters) {
    if (std::ranges::any_of(suite.runs, [&](const PlannedRun& run) { return matches(run.name, filter); })) continue;
    throw InputError({"--filter " + filter}, "no run has this in its name", "--list shows the names");
  }
}

std::string file_name_for(const std::string& name) {
  std::string plain = name.substr(0, 48);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return plain + "-" + digest_of(name).substr(0, 8);
}

}  // namespace bitexact
