// A network's layers as the stimulus of an exported bench.
#pragma once

#include "tb/export/vectors.hpp"
#include "tb/network/layer_file.hpp"
#include "tb/run/plan.hpp"

namespace bitexact {

// A bench has one design, so the built-in engine is set up for all of the layers at once.
[[nodiscard]] Design engine_for_all(const Design& engine, const LayerFile& file);

// Adds each layer's tiles, or `options.cases` of them, evenly spread. Of the other options it uses the seed and the
// stalls. Gives a note on each way in which a pass of the bench says less than that the design gives the runtime's
// outputs.
[[nodiscard]] std::vector<std::string> add_network(Vectors& vectors, const Design& design, const LayerFile& file,
                                                   const RunOptions& options);

}  // namespace bitexact
