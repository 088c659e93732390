// The three files that hold a verdict: result.json, junit.xml and report.html. No error leaves a pass in any of them.
#pragma once

#include "tb/report/html.hpp"
#include "tb/report/junit.hpp"
#include "tb/support/results_folder.hpp"

namespace bitexact {

[[nodiscard]] inline std::vector<std::string> verdict_files() { return {"result.json", "junit.xml", "report.html"}; }

inline void remove_results(ResultsFolder& folder) {
  for (const std::string& name : verdict_files()) folder.remove(name);
}

inline void write_results(ResultsFolder& folder, std::string_view json, std::string_view title,
                          const std::vector<JudgedRun>& runs) {
  try {
    folder.write("result.json", json);
    folder.write("junit.xml", junit_xml(title, runs));
    folder.write("report.html", html_page(title, runs));
  } catch (const InputError&) {
    remove_results(folder);
    throw;
  }
}

}  // namespace bitexact
