#include "tb/regress/checked_files.hpp"

#include <map>

#include "tb/design/named_files.hpp"
#include "tb/dut/elaborate.hpp"
#include "tb/run/case_file.hpp"
#include "tb/support/digest.hpp"

namespace bitexact {
namespace {

class Digests {
 public:
  std::string of_run(const PlannedRun& run) {
    std::string text;
    fs::path design = built_in_engine();
    for (std::size_t i = 1; i < run.words.size(); ++i) {
      const std::string& before = run.words[i - 1];
      const fs::path path = run.words[i];
      const bool is_subject = i == 1 && !run.words[i].starts_with('-');
      if (before == "--design" || (is_subject && (before == "check" || before == "prove"))) {
        design = path;
      } else if (is_subject || before == "--vectors" || before == "--input") {
        if (before == "replay") design = read_case_file(path).design;
        text += of_file(path);
      }
    }
    return digest_of(text + of_design(design));
  }

 private:
  const std::string& of_file(const fs::path& path) {
    if (!files_.contains(path)) files_.emplace(path, digest_of_file(path));
    return files_.at(path);
  }

  const std::string& of_design(const fs::path& path) {
    if (designs_.contains(path)) return designs_.at(path);
    const DesignFile design = read_design_file(path);
    const Sources& sources = design.sources;
    // The keys that hold paths count by what they lead to.
    Value document = design.document;
    Value rtl = document.at("rtl");
    for (const char* key : {"sources", "include_dirs", "verilator_args"}) rtl.set(key, "");
    document.set("rtl", rtl);
    std::string text = to_toml(document) + join(sources.defines) + join(sources.verilator_args);
    for (const ParameterValue& parameter : sources.parameters) text += parameter.name + "=" + parameter.literal;
    const NamedFiles named = named_files(sources);
    for (const auto* files :
         {&sources.files, &sources.library_files, &sources.c_files, &named.included, &named.modules}) {
      for (const fs::path& file : *files) text += of_file(file);
    }
    for (const DataFile& data : named.data) text += of_file(data.path);
    return designs_[path] = digest_of(text);
  }

  std::map<fs::path, std::string> files_;
  std::map<fs::path, std::string> designs_;
};

}  // namespace

std::vector<std::string> digests_of_checked_files(const Suite& suite) {
  Digests digests;
  std::vector<std::string> all;
  for (const PlannedRun& run : suite.runs) {
    try {
      all.push_back(digests.of_run(run));
    } catch (const InputError&) {
      all.emplace_back();  // The run itself reports it, in the shard that has it.
    }
  }
  return all;
}

}  // namespace bitexact
