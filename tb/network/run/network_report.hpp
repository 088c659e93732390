// The verdict on a network, as result.json and as text.
#pragma once

#include "tb/network/run/network_run.hpp"

namespace bitexact {

struct NetworkReport {
  Verdict verdict;
  Value value;
  std::string summary;
};

// `outputs_file` is where the RTL's outputs were written.
[[nodiscard]] NetworkReport report_network(const NetworkResult& result, const NetworkOptions& options,
                                           const std::string& outputs_file);

// Why a model has nothing to check.
[[nodiscard]] std::string why_no_layers(const Provenance& provenance);
// The operators that were not captured, as `not_checked` of a result and as lines of a summary.
[[nodiscard]] Value unchecked_value(const Provenance& provenance);
[[nodiscard]] std::string unchecked_lines(const Provenance& provenance);
// Columns that are as wide as their widest cell; the first is set left and the others right.
[[nodiscard]] std::string table_text(const std::vector<std::vector<std::string>>& rows);

}  // namespace bitexact
