// The output that a page shows, against what its command printed.
//
// Lines must be the same but for the number of blanks, with three exceptions. A line "..." stands for any lines. A line
// of times or rates need only have its label. In a summary's lines of tallies, which follow from the solver's version,
// a number stands for any other unless one of them is 0.
#pragma once

#include "tb/manual/page.hpp"

namespace bitexact::manual {

[[nodiscard]] bool is_shown_rightly(const Lines& shown, const Lines& printed);

// What the page should show: the same passages of `printed`, each found by the labels of its first and last line. Times
// and rates stay as they are shown. Nothing, if a passage is no longer printed.
[[nodiscard]] std::optional<Lines> shown_anew(const Lines& shown, const Lines& printed);

}  // namespace bitexact::manual
