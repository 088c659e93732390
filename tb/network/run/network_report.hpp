// The verdict on a network, as result.json and as text.
#pragma once

#include "tb/network/run/sweep.hpp"

namespace bitexact {

struct NetworkReport {
  Verdict verdict;
  Value value;
  std::string summary;
};

// `outputs_file` is where the RTL's outputs were written. With a sweep, the result is that of its chosen point.
[[nodiscard]] NetworkReport report_network(const NetworkResult& result, const NetworkOptions& options,
                                           const std::string& outputs_file, const std::optional<DesignSweep>& sweep);

}  // namespace bitexact
