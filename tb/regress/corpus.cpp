#include "tb/regress/corpus.hpp"

#include "tb/regress/suite.hpp"
#include "tb/run/case_file.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"

namespace bitexact {

std::vector<fs::path> keep_failures(const std::vector<JudgedRun>& runs, const fs::path& corpus) {
  std::vector<fs::path> kept;
  for (const JudgedRun& run : runs) {
    const std::string saved = run.failure() != nullptr ? run.failure()->case_file : "";
    if (run.expects_failure || saved.empty() || run.name.starts_with(corpus_label)) continue;

    // A corpus is committed, so its cases name their design by a relative path alone.
    CaseFile file = read_case_file(saved);
    Value design = file.document.at("design");
    const std::string path =
        design.find("built_in") != nullptr ? file.design.filename() : fs::relative(file.design, corpus);
    design.set("path", path);
    design.set("relative_path", path);
    file.document.set("design", design);

    const std::string text = case_file_text(file.document);
    const fs::path copy = corpus / fmt::format("{}-{}.json", file_name_for(run.name), digest_of(text).substr(0, 8));
    if (fs::exists(copy)) continue;
    write_file(copy, text);
    kept.push_back(copy);
  }
  return kept;
}

}  // namespace bitexact
