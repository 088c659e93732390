// Writes the two reports that every command leaves beside its result.json: junit.xml and report.html.
#pragma once

#include "tb/report/html.hpp"
#include "tb/report/junit.hpp"
#include "tb/support/results_folder.hpp"

namespace bitexact {

inline void write_reports(ResultsFolder& folder, std::string_view title, const std::vector<JudgedRun>& runs) {
  folder.write("junit.xml", junit_xml(title, runs));
  folder.write("report.html", html_page(title, runs));
}

// Takes away the last run's verdict in every form, so that no error leaves a pass behind.
inline void remove_results(ResultsFolder& folder) {
  folder.remove("result.json");
  folder.remove("junit.xml");
  folder.remove("report.html");
}

}  // namespace bitexact
