// Runs a network through a design until its verdict is confirmed, and explains a failure.
#pragma once

#include "tb/network/layer_file.hpp"
#include "tb/network/run/layer_checker.hpp"
#include "tb/support/results_folder.hpp"

namespace bitexact {

// What a run is doing and, where that can be told, how much of the whole is done.
using ShowProgress = std::function<void(const std::string& what, std::optional<double> share)>;

struct NetworkOptions {
  RunOptions run;
  bool built_in = false;  // The design is the built-in engine, which is set up for each layer.
  bool wave = true;
  bool allow_unchecked = false;  // MAC layers that could not be captured do not stand in the way of a pass.
  ShowProgress progress = [](const std::string&, std::optional<double>) {};
};

// One pass over all of a network's layers and inputs, the same each time that it is called.
using NetworkPass = std::function<NetworkResult(LayerChecker&)>;

// Each captured layer gets the runtime's own input for it.
[[nodiscard]] NetworkResult check_captured(const LayerFile& file, LayerChecker& checker, const ShowProgress& progress);

// Makes the pass, and makes it again where tb/explain/confirm.hpp asks for another build or another text of the RTL.
// Writes a failing case to the folder.
[[nodiscard]] NetworkResult run_network(const NetworkPass& pass, const Design& design, const NetworkOptions& options,
                                        ResultsFolder& folder);

}  // namespace bitexact
