// Tells other simulators what to compile, and puts the files that the design reads where it will look for them.
#pragma once

#include "tb/design/design.hpp"
#include "tb/support/results_folder.hpp"

namespace bitexact {

// $readmemh opens its file from the folder that the simulator runs in. Copies such files into `folder`. Where the name
// leads out of that, `sources` is changed to name the file by its whole path. Gives a note for each source that had to
// be copied for it.
[[nodiscard]] std::vector<std::string> place_data_files(Sources& sources, ResultsFolder& folder);

// Writes files.f and vivado.prj, which list `bench_files` and then the design's sources where they lie.
void write_file_lists(const Design& design, const std::vector<std::string>& bench_files, ResultsFolder& folder);

// Lists the design's modules that are found by name, so that no simulator has to search for them.
void list_library_modules(Design& design);

}  // namespace bitexact
