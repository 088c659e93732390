// Experiments that show what a failure needs. Each gives a sentence, or nothing if it shows nothing.
#pragma once

#include "tb/explain/exhibit.hpp"

namespace bitexact {

// Whether it changes with the value of an x, while the registers power up the same.
[[nodiscard]] std::string unknowns_sentence(const Design& design, const ModelInterface& model,
                                            const Scenario& scenario);

// Whether both scenarios pass with gaps between their beats.
[[nodiscard]] std::string pace_sentence(const Exhibit& exhibit, const Scenario& unshrunk);

// Whether it needs the junk that idle inputs carry.
[[nodiscard]] std::string junk_sentence(const Exhibit& exhibit);

// These are of a wrong value.
// Whether it needs other cases before it, or needs to be the first after a reset.
[[nodiscard]] std::string company_sentence(const Exhibit& exhibit);
// Whether it needs one number of terms.
[[nodiscard]] std::string length_sentence(const Exhibit& exhibit);
// Whether the one term that it needs must be at some k.
[[nodiscard]] std::string term_sentence(const Exhibit& exhibit);

}  // namespace bitexact
