// After an error: takes the earlier verdict out of the folder that the command would have written to.
#pragma once

#include <string>
#include <vector>

#include "tb/support/results_folder.hpp"

namespace bitexact {

// Notes which command on which file writes to the folder. Its name may come from inside that file, which an error can
// make unreadable.
void note_origin(ResultsFolder& folder, const std::string& command, const std::string& subject);

// `words` are the program's arguments, which may be wrong in any way. It throws nothing and needs no free space.
void withdraw_earlier_results(const std::vector<std::string>& words) noexcept;

}  // namespace bitexact
