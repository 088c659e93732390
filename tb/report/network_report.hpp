// The Report of a network.
#pragma once

#include "tb/network/run/sweep.hpp"
#include "tb/report/report.hpp"

namespace bitexact {

// `outputs_file` is where the RTL's outputs were written. With a sweep, the result is that of its chosen point.
[[nodiscard]] Report report_network(const NetworkResult& result, const NetworkOptions& options,
                                    const std::string& outputs_file, const std::optional<DesignSweep>& sweep);

[[nodiscard]] std::vector<reported::Unchecked> unchecked_in(const Provenance& provenance);

}  // namespace bitexact
